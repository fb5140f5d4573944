#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <future>
#include <warpdex/limits.hpp>

#include "tests/support/server.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using Json = nlohmann::json;
using Ids = std::vector<std::string>;

// A server with the index `pets`.
struct Pets {
  Pets() {
    const Reply reply = server.call("POST /pets/_bulk", R"({"index":{"_id":"a"}}
{"text":"red fox","n":1}
{"index":{"_id":"b"}}
{"text":"red red dog","n":2}
{"index":{"_id":"c"}}
{"text":"blue cat","n":3})");
    REQUIRE(reply.at("/errors") == false);
  }

  TemporaryFolder folder;
  ServerProcess server{folder / "data", {"--backup-dir", folder / "backups"}};
};

std::vector<int> statuses_of(const Reply& bulk) {
  std::vector<int> statuses;
  for (const Json& item : bulk.at("/items")) statuses.push_back(item.front()["status"]);
  return statuses;
}

}  // namespace

TEST_CASE_METHOD(Pets, "A bulk request answers each action in order, and a bad one fails alone", "[http]") {
  const Reply reply = server.call("PUT /pets/_bulk?refresh=true",
                                  "\xEF\xBB\xBF"
                                  R"({"index":{"_id":12345678901234567890}})"
                                  "\r\n"
                                  R"({"text":"new"})"
                                  "\r\n\r\n"
                                  R"({"create":{"_id":"a"}}
{"text":"taken"}
{"index":{"_id":"a"}}
{"text":"replaced"}
{"index":{"_id":"b"}}
{"n":"not a number"}
{"index":{"_id":"d"}}
{"cut off
{"delete":{"_id":"c"}}
{"delete":{"_id":"c"}}
{"update":{"_id":"a"}}
{"doc":{"n":7}}
{"update":{"_id":"e"}}
{"doc":{}}
{"update":{"_id":"b"}}
{"script":"ctx"}
{"index":{"_index":"other"}}
{}
)");
  CHECK(statuses_of(reply) == std::vector{201, 409, 200, 400, 400, 200, 404, 200, 404, 400, 201});
  CHECK(reply.at("/errors") == true);
  CHECK(reply.at("/items/1/create/error/type") == "version_conflict_engine_exception");
  CHECK(reply.at("/items/3/index/error/type") == "mapper_parsing_exception");
  CHECK(server.call("GET /pets/_search").ids() == Ids{"b", "12345678901234567890", "a"});
  CHECK(server.call("GET /pets/_source/a").body == R"({"text":"replaced","n":7})");
  CHECK(server.call("GET /other/_doc/" + reply.at("/items/10/index/_id").get<std::string>()).status == 200);

  CHECK_THAT(server.call("POST /pets/_bulk", "{\"delete\":{\"_id\":\"a\"}}\n{\"erase\":{}}\n").error(),
             ContainsSubstring("line 2"));
  CHECK_THAT(server.call("POST /pets/_bulk", "{\"index\":{\"pipeline\":\"p\"}}\n{}\n").error(),
             ContainsSubstring("pipeline"));
  CHECK(server.call("GET /_count").at("/count") == 4);
}

TEST_CASE_METHOD(Pets, "Documents are read, updated and deleted by id", "[http]") {
  CHECK(server.call("PUT /pets/_doc/x%2Fy+z", R"({"size":{"legs":4,"kg":1.50},"big":9007199254740993})")
            .at("/_id") == "x/y+z");
  CHECK(server.call("POST /pets/_update/x%2Fy+z", R"({"doc":{"size":{"legs":3}}})").at("/_version") == 2);
  CHECK(server.call("POST /pets/_update/x%2Fy+z", R"({"doc":{"size":{"legs":3}}})").at("/result") == "noop");
  CHECK(server.call("GET /pets/_source/x%2Fy+z?pretty").body ==
        "{\n  \"size\": {\n    \"legs\": 3,\n    \"kg\": 1.50\n  },\n  \"big\": 9007199254740993\n}\n");
  CHECK(server.call("POST /pets/_update/u", R"({"doc":{"n":1},"doc_as_upsert":true})").status == 201);
  CHECK(server.call("GET /pets/_doc/a?_source_includes=n").at("/_source") == Json{{"n", 1}});
  CHECK(server.call("GET /pets/_doc/zebra").at("/found") == false);
  CHECK(server.call("HEAD /pets/_doc/zebra").status == 404);
  CHECK_THAT(server.call("PUT /pets/_doc/" + std::string(513, 'i'), "{}").error(), ContainsSubstring("512"));

  const Reply many =
      server.call("GET /_mget", R"({"docs":[{"_index":"pets","_id":"b"},{"_index":"no","_id":1}]})");
  CHECK(many.at("/docs/0/_source/n") == 2);
  CHECK(many.at("/docs/1/error/type") == "index_not_found_exception");

  const std::string unchanged =
      "?if_primary_term=1&if_seq_no=" + server.call("GET /pets/_doc/a").at("/_seq_no").dump();
  CHECK(server.call("POST /pets/_forcemerge").status == 200);
  CHECK(server.call("PUT /pets/_doc/a" + unchanged, "{}").status == 200);
  CHECK(server.call("DELETE /pets/_doc/a" + unchanged).status == 409);
  CHECK(server.call("DELETE /pets/_doc/a").at("/_version") == 3);
}

TEST_CASE_METHOD(Pets, "Deletion by query takes what matches, and needs a query", "[http]") {
  CHECK(server.call("POST /pets/_delete_by_query", "{}").status == 400);
  CHECK(server.call("POST /pets/_delete_by_query", R"({"query":{"match_all":{}},"size":1})").status == 400);
  CHECK(server.call("POST /pets/_delete_by_query?q=red&max_docs=1").at("/deleted") == 1);
  CHECK(server.call("POST /pets/_delete_by_query", R"({"query":{"match":{"text":"red"}}})").at("/deleted") ==
        1);
  CHECK(server.call("GET /pets/_search").ids() == Ids{"c"});
}

TEST_CASE_METHOD(Pets, "Whatever is unsupported is named", "[http]") {
  CHECK(server.call("GET /absent/_search").error() == "index_not_found_exception: no such index [absent]");
  CHECK_THAT(server.call("GET /pets/_search", R"({"query":{"geo_shape":{}}})").error(),
             StartsWith("parsing_exception") && ContainsSubstring("geo_shape"));
  CHECK_THAT(server.call("GET /pets/_search?colour=red").error(), ContainsSubstring("[colour]"));
  CHECK_THAT(server.call("PUT /pets/_doc/a?version=5", "{}").error(), ContainsSubstring("[version]"));
  CHECK_THAT(server.call("GET /pets/_search?from=9999&size=2").error(), ContainsSubstring("10000"));
  CHECK_THAT(server.call("PUT /pets").error(), StartsWith("resource_already_exists_exception"));
  CHECK_THAT(server.call("PUT /pets/_settings", R"({"index":{"similarity":{"default":{"b":0}}}})").error(),
             ContainsSubstring("similarity"));
  CHECK_THAT(server.call("PUT /pets/_alias/reds", R"({"filter":{}})").error(), ContainsSubstring("filter"));
  CHECK(server.call("DELETE /pets/_search").status == 405);
  CHECK(server.call("GET /_nodes/stats").status == 400);
  CHECK(server.call("PUT /more").status == 200);
  CHECK_THAT(server.call("GET /_search").error(), ContainsSubstring("2 indexes"));
}

TEST_CASE_METHOD(Pets, "A failed search of an _msearch or a _batch fails alone", "[http]") {
  const Reply many = server.call("POST /pets/_msearch", R"(
{"query":{"match":{"text":"fox"}}}
{"index":"absent"}
{}
{}
{"query":{"nonsense":{}}}
{"index":["pets"],"search_type":"dfs_query_then_fetch"}
{"query":{"match":{"text":"cat"}}}
)");
  CHECK(many.at("/responses/0/hits/hits/0/_id") == "a");
  CHECK(many.at("/responses/1/status") == 404);
  CHECK(many.at("/responses/2/error/type") == "parsing_exception");
  CHECK(many.at("/responses/3/hits/hits/0/_id") == "c");

  const Reply batch =
      server.call("POST /pets/_batch",
                  R"({"queries":["red",7,"cat"],"field":"text","filter":{"range":{"n":{"gte":2}}}})");
  CHECK(batch.at("/ids") == Json::parse(R"([["b"],[],["c"]])"));
  CHECK(batch.at("/errors/0/query") == 1);
  CHECK_THAT(server.call("POST /pets/_batch", R"({"queries":[],"field":"n"})").error(),
             ContainsSubstring("[n]"));
  CHECK(server.call("POST /pets/_batch", R"({"queries":["red"})").status == 400);
}

TEST_CASE_METHOD(Pets, "Concurrent clients each get their own answer", "[http]") {
  const auto ask = [&](const std::string& word, const std::string& id) {
    HttpClient client(server.port());
    int right = 0;
    for (int round = 0; round < 20; ++round)
      right += client.call("GET /pets/_search?q=text:" + word).ids() == Ids{id} ? 1 : 0;
    return right;
  };
  std::vector<std::future<int>> clients;
  for (int pair = 0; pair < 32; ++pair) {
    clients.push_back(std::async(std::launch::async, ask, "fox", "a"));
    clients.push_back(std::async(std::launch::async, ask, "cat", "c"));
  }
  for (auto& client : clients) CHECK(client.get() == 20);
}

TEST_CASE_METHOD(Pets, "Overload is a 429 that says when to retry, and passes", "[http]") {
  HttpClient client(server.port());
  for (size_t scroll = 0; scroll < limits::kScrolls; ++scroll) {
    REQUIRE(client.call("GET /pets/_search?scroll=1m&size=1").status == 200);
  }
  const Reply refused = client.call("GET /pets/_search?scroll=1m");
  CHECK(refused.status == 429);
  CHECK_THAT(refused.head, ContainsSubstring("Retry-After: 1"));
  CHECK(client.call("DELETE /_search/scroll/_all").at("/num_freed") == limits::kScrolls);
  CHECK(client.call("GET /pets/_search?scroll=1m").status == 200);
}

TEST_CASE_METHOD(Pets, "A total is exact up to 10,000, and never overstated", "[http]") {
  std::string body;
  for (int added = 0; added < 9998; ++added) body += "{\"index\":{}}\n{\"text\":\"red\"}\n";
  REQUIRE(server.call("POST /pets/_bulk", body).at("/errors") == false);
  const auto total_of = [&](const std::string& options) {
    return server.call("GET /pets/_search" + options).at("/hits/total").dump();
  };
  CHECK(total_of("?q=red") == R"({"relation":"eq","value":10000})");
  CHECK(total_of("") == R"({"relation":"gte","value":10000})");
  CHECK(total_of("?track_total_hits=true") == R"({"relation":"eq","value":10001})");
  REQUIRE(server.call("DELETE /pets/_doc/a").status == 200);
  CHECK(total_of("?q=red") == R"({"relation":"eq","value":9999})");
}

TEST_CASE_METHOD(Pets, "A scroll reads the index as it was, whatever happens to it", "[http]") {
  const Reply first = server.call("POST /pets/_search?scroll=1m", R"({"size":2,"sort":"_doc"})");
  const std::string next = Json{{"scroll_id", first.at("/_scroll_id")}}.dump();
  CHECK(first.ids() == Ids{"a", "b"});
  CHECK(server.call("POST /pets/_delete_by_query?q=*:*").at("/deleted") == 3);
  CHECK(server.call("POST /pets/_forcemerge").status == 200);
  const Reply second = server.call("POST /_search/scroll", next);
  CHECK(second.at("/hits/hits/0/_source/text") == "blue cat");
  CHECK(second.at("/hits/total/value") == 3);
  CHECK(server.call("POST /_search/scroll", next).ids().empty());
  CHECK(server.call("DELETE /_search/scroll", next).at("/num_freed") == 1);
  CHECK(server.call("POST /_search/scroll", next).status == 404);
  CHECK(server.call("POST /pets/_search?scroll=2d").status == 400);
}

TEST_CASE_METHOD(Pets, "Mappings grow, and analysis can be tried", "[http]") {
  CHECK(server.call("PUT /pets/_mapping", R"({"properties":{"note":{"type":"text","analyzer":"english"}}})")
            .status == 200);
  CHECK(server.call("PUT /pets/_mapping", R"({"properties":{"n":{"type":"text"}}})").status == 400);
  CHECK(server.call("GET /pets").at("/pets/mappings/properties/text/fields/keyword/type") == "keyword");
  const Reply english = server.call("POST /pets/_analyze", R"({"field":"note","text":"é the foxes"})");
  CHECK(english.at("/tokens/1") ==
        Json::parse(R"({"token":"fox","start_offset":6,"end_offset":11,"type":"word","position":2})"));
  CHECK(
      server
          .call(
              "POST /_analyze",
              R"({"tokenizer":"whitespace","filter":["lowercase",{"type":"stop","stopwords":["a"]}],"text":"A B-c"})")
          .at("/tokens/0/token") == "b-c");
}

TEST_CASE_METHOD(Pets, "An alias swaps at one moment to an index built beside the running server", "[http]") {
  REQUIRE(
      run_program({"index", folder.write("new.tsv", "z\tred hen\n"), "-o", folder / "data/rebuilt"}).status ==
      0);
  REQUIRE(server.call("PUT /pets/_alias/live").status == 200);
  std::atomic<bool> swapped = false;
  auto reader = std::async(std::launch::async, [&] {
    HttpClient client(server.port());
    bool always_one = true;
    while (!swapped) always_one &= client.call("GET /live/_search?q=red").status == 200;
    return always_one;
  });
  for (const char* index : {"rebuilt", "pets", "rebuilt"}) {
    const Json actions{{{"remove", {{"index", "*"}, {"alias", "live"}}}},
                       {{"add", {{"index", index}, {"alias", "live"}}}}};
    CHECK(server.call("POST /_aliases", Json{{"actions", actions}}.dump()).status == 200);
  }
  swapped = true;
  CHECK(reader.get());
  CHECK(
      server
          .call(
              "POST /_aliases",
              R"({"actions":[{"remove":{"index":"*","alias":"live"}},{"add":{"index":"no","alias":"live"}}]})")
          .status == 404);
  CHECK(server.call("DELETE /live").status == 400);

  server.end(SIGKILL);
  const ServerProcess again(folder / "data");
  CHECK(again.call("GET /live/_search?q=red").ids() == Ids{"z"});
  CHECK(again.call("DELETE /rebuilt").status == 200);
  CHECK(again.call("HEAD /_alias/live").status == 404);
  CHECK(again.call("PUT /rebuilt/_doc/1", "{}").at("/_version") == 1);
}

TEST_CASE_METHOD(Pets, "A backup is a whole index, and a read-only server changes nothing", "[http]") {
  CHECK(server.call("POST /pets/_backup/monday").status == 200);
  CHECK(server.call("POST /pets/_backup/monday").status == 400);
  CHECK(server.call("DELETE /pets").status == 200);
  CHECK(run_program({"check", folder / "backups/monday"}).status == 0);

  const ServerProcess restored(folder / "backups/monday/", {"--read-only"});
  CHECK(restored.call("GET /monday/_search?q=dog").at("/hits/hits/0/_source/n") == 2);
  CHECK(restored.call("DELETE /monday/_doc/a").status == 403);
  CHECK(restored.call("DELETE /monday").status == 403);
}

TEST_CASE("An index without documents says it is read-only, and a broken one spoils no other", "[http]") {
  const TemporaryFolder folder;
  const std::string input = folder.write("in.tsv", "a\tred fox\n");
  for (const char* name : {"bare", "broken"}) {
    REQUIRE(run_program({"index", input, "-o", folder / "data" / name, "--no-store"}).status == 0);
  }
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder / "data/broken")) {
    if (file.is_regular_file()) std::filesystem::resize_file(file, file.file_size() / 2);
  }
  const ServerProcess server(folder / "data");
  CHECK_THAT(server.call("PUT /bare/_doc/b", "{}").error(), ContainsSubstring("--no-store"));
  CHECK(server.call("GET /bare/_search?q=fox").ids() == Ids{"a"});
  CHECK(server.call("GET /broken/_search").status == 500);
  CHECK_THAT(server.call("GET /_cluster/health").body,
             ContainsSubstring("red") && ContainsSubstring("[broken]"));
  CHECK(server.call("DELETE /broken").status == 200);
  CHECK(server.call("GET /_health").at("/status") == "green");
}

}  // namespace warpdex::testing
