// Vectors, exclusions and given pairs through the library, the command line and HTTP.
#include <warpdex/warpdex.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <sstream>

#include "tests/support/data.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/server.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using nlohmann::json;
using Ids = std::vector<std::string>;

// A run as "query:document=score ...", with the nudges that keep ties in order rounded away.
std::string short_run(const Outcome& outcome) {
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  std::istringstream lines(outcome.out);
  std::ostringstream text;
  text.precision(4);
  std::string query;
  std::string document;
  std::string other;
  for (double score = 0; lines >> query >> other >> document >> other >> score >> other;) {
    text << query << ':' << document << '=' << (score > 0 ? score : 0) << ' ';
  }
  return text.str();
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

struct SpladeIndex {
  SpladeIndex() {
    REQUIRE(run_program({"index",
                         folder.write("docs.jsonl",
                                      R"({"id":"a","contents":"red fox","n":1,"vector":{".":"2","u.s":1}}
{"id":"b","contents":"red red dog","n":2,"vector":{"u.s":0.5,"dog":65535,"none":0}}
{"id":"c","contents":"blue cat","n":3,"vector":{}})"),
                         "-o", path})
                .status == 0);
  }

  TemporaryFolder folder;
  std::string path = folder / "splade";
};

void check_genie(const char* device) {
  const json expected = json::parse(read_file(data_path("genie/expected.json")));
  for (const auto& [name, format] : {std::pair("sift_20", "rows"), {"tweets_20", "sets"}}) {
    const TemporaryFolder folder;
    const std::string file = data_path(std::string("genie/") + name + ".csv");
    REQUIRE(run_program({"index", file, "--format", format, "-o", folder / "index"}).status == 0);
    std::string wanted;
    for (size_t query = 0; query < 3; ++query) {
      for (const json& hit : expected[name]["top5_as_row_and_count"][query]) {
        wanted += std::to_string(query) + ':' + hit[0].dump() + '=' + hit[1].dump() + ' ';
      }
    }
    CHECK(
        short_run(run_program({"search", folder / "index", "--queries", file, "-k", "5", "--device", device}))
            .substr(0, wanted.size()) == wanted);
  }
}

TEST_CASE("GENIE's rows and sets give the counts of brute force", "[vectors][cli]") { check_genie("cpu"); }

TEST_CASE("GENIE's rows and sets give those counts on the GPU", "[vectors][cli][gpu]") {
  require_gpu();
  check_genie("gpu");
}

TEST_CASE("rows are read as they are saved, and a radius widens them", "[vectors][cli]") {
  const TemporaryFolder folder;
  const std::string index = folder / "index";
  const std::string rows = folder.write("rows.csv",
                                        "\xEF\xBB\xBF"
                                        "1,5,-9,\r\n\r\n2.0e+00; 5; 0\r\n4 7  -9");
  REQUIRE(run_program({"index", rows, "--format", "rows", "-o", index}).status == 0);
  CHECK(short_run(run_program({"search", index, "--queries", rows, "--skip-self"})) ==
        "0:1=1 0:2=1 1:0=1 2:0=1 ");
  CHECK(short_run(run_program({"search", index, "--queries", "-", "--radius", "2"}, "3,5,-8\n")) ==
        "0:0=3 0:2=3 0:1=2 ");
  CHECK_THAT(run_program({"search", index, "--queries", "-"}, "3,5\n").err,
             ContainsSubstring("has 2 dimensions, and field [row] has 3"));
  const auto refusal = [&](std::string_view text) {
    return run_program({"index", "-", "--format", "rows", "-o", folder / "bad"}, text).err;
  };
  CHECK_THAT(refusal("x,y\n1,2\n"), ContainsSubstring("line 1: [x] is not a 64-bit integer"));
  CHECK_THAT(refusal("1,2\n1,2,3\n"), ContainsSubstring("line 2: the row has 3 values and the first has 2"));
}

TEST_CASE("a .csr file is indexed and asked for as it is", "[vectors][cli]") {
  const TemporaryFolder folder;
  const auto matrix = [](float last) {
    return bytes_of<int64_t>({3, 9, 3, 0, 2, 2, 3}) + bytes_of<int32_t>({1, 8, 8}) +
           bytes_of<float>({0.5, 2, last});
  };
  const std::string file = folder.write("m.csr", matrix(3));
  REQUIRE(run_program({"index", file, "-o", folder / "index"}).status == 0);
  CHECK(short_run(run_program({"search", folder / "index", "--queries", file})) ==
        "0:2=6 0:0=4.25 2:2=9 2:0=6 ");
  const auto refusal = [&](const std::string& bytes) {
    return run_program({"index", folder.write("bad.csr", bytes), "-o", folder / "bad"}).err;
  };
  CHECK_THAT(refusal(matrix(-1)),
             ContainsSubstring("line 3: the weight of [8] in field [vector] is negative"));
  CHECK_THAT(refusal(matrix(INFINITY)),
             ContainsSubstring("the weight of [8] in field [vector] is not a finite number"));
  CHECK_THAT(refusal(matrix(3).substr(0, 70)), ContainsSubstring("cut short"));
}

TEST_CASE_METHOD(SpladeIndex, "a file of queries may have vectors, exclusions and pairs", "[vectors][cli]") {
  const std::string queries = folder.write("q.jsonl", R"({"_id":"dot","vector":{".":3,"u.s":2}}
{"_id":"b","text":"red"})");
  const auto search = [&](Ids more) {
    more.insert(more.begin(), {"search", path, "--queries", queries});
    return short_run(run_program(more));
  };
  CHECK(search({}) == "dot:a=8 dot:b=1 b:b=0.2719 b:a=0.2269 ");
  CHECK(search({"-k", "1", "--skip-self", "--exclude", folder.write("qrels", "dot 0 a 1\nb 0 a 0\n")}) ==
        "dot:b=1 b:a=0.2269 ");
  CHECK(
      search({"--pairs", folder.write("pairs", "dot Q0 c 1 2 tag\ndot Q0 b 2 1 tag\nb Q0 a 1 9.5 tag\n")}) ==
      "dot:b=1 dot:c=0 b:a=0.2269 ");
}

TEST_CASE_METHOD(SpladeIndex, "the library searches vectors, excludes, scores pairs and keeps vectors live",
                 "[vectors]") {
  Index index = Index::open(path, {.writable = true});
  const std::vector<VectorQuery> queries{{.tokens = {"u.s", "dog"}, .weights = {4, 1}},
                                         {.tokens = {"."}, .weights = {-1}}};
  const Hits hits = index.search(queries);
  REQUIRE(hits.count(0) == 2);
  CHECK(hits.score(0, 0) == 65'537);
  CHECK_THAT(std::string(hits.failure(1)), ContainsSubstring("[.] in field [vector] is negative"));
  const std::vector<Ids> lists{{"b", "gone"}, {}};
  CHECK(index.search(queries, {.k = 1, .exclude = lists}).id(0, 0) == "a");

  const Index::Scores scores = index.score(Ids{"fox", "red"}, std::vector<Ids>{{"c", "a", "gone"}, {"b"}});
  CHECK(scores[0][0] == 0);
  CHECK(scores[0][1] == index.search("fox").score(0, 0));
  CHECK(std::isnan(scores[0][2]));
  CHECK(scores[1] == std::vector{index.search("red").score(0, 0)});

  CHECK_THROWS_WITH(index.put("d", R"({"vector":{"x":1e39}})"),
                    ContainsSubstring("[x] in field [vector] is too great"));
  CHECK_THROWS_WITH(index.put("d", R"({"vector":{"x":Infinity}})"), ContainsSubstring("[vector.x]"));
  index.put("d", R"({"vector":{"dog":7}})");
  index.remove("b");
  for (const bool is_merged : {false, true}) {
    if (is_merged) index.merge();
    CHECK(index.score(std::span(queries).first(1), std::vector<Ids>{{"d", "a"}}) == Index::Scores{{7, 4}});
    CHECK(index.search(queries).count(0) == 2);
  }
  CHECK(run_program({"check", path}).status == 0);
}

TEST_CASE("a match count does not overflow", "[vectors]") {
  const TemporaryFolder folder;
  Index index =
      Index::create(folder / "index", R"({"mappings":{"properties":{"r":{"type":"integer_row"}}}})");
  index.put("a", json{{"r", std::vector(65'536, 7)}}.dump());
  for (const size_t matching : {300, 65'536}) {
    VectorQuery query{.ranges = {matching, {7, 7}}};
    query.ranges.resize(65'536);
    CHECK(index.search(std::span(&query, 1)).score(0, 0) == static_cast<float>(matching));
  }
  CHECK_THROWS_WITH(index.put("b", json{{"r", std::vector(65'537, 7)}}.dump()),
                    ContainsSubstring("limit of 65536 dimensions"));
}

TEST_CASE_METHOD(SpladeIndex, "vectors work over HTTP, alone, in batches and fused with text",
                 "[vectors][http]") {
  const ServerProcess server(path);
  const auto search = [&](std::string_view body) { return server.call("POST /splade/_search", body); };
  CHECK(search(R"({"query":{"sparse_vector":{"field":"vector","query_vector":{".":3}}},"explain":true})")
            .at("/hits/hits/0/_explanation/value") == 6);
  CHECK(search(R"({"query":{"neural_sparse":{"vector":{"query_tokens":{"u.s":2},"boost":2}}}})")
            .at("/hits/max_score") == 4);
  CHECK(search(R"({"query":{"rank_feature":{"field":"vector.u.s","linear":{}}}})").ids() == Ids{"a", "b"});
  CHECK(search(R"({"query":{"exists":{"field":"vector"}}})").ids() == Ids{"a", "b"});
  CHECK_THAT(
      search(R"({"query":{"sparse_vector":{"field":"vector","inference_id":"m","query":"x"}}})").error(),
      ContainsSubstring("send the weights"));
  CHECK_THAT(search(R"({"query":{"match_count":{"field":"n","values":[1]}}})").error(),
             ContainsSubstring("does not support [match_count]"));
  CHECK_THAT(search(R"({"sort":"vector"})").error(), ContainsSubstring("cannot be sorted"));

  const Reply fused = search(R"({"size":2,"retriever":{"rrf":{"rank_constant":1,"retrievers":[
    {"standard":{"query":{"match":{"contents":"red cat"}}}},
    {"standard":{"query":{"sparse_vector":{"field":"vector","query_vector":{"u.s":1}}},"filter":{"term":{"n":2}}}}]}}})");
  CHECK(fused.ids() == Ids{"b", "c"});
  CHECK(fused.at("/hits/hits/0/_score").get<float>() == static_cast<float>(1.0 / 3 + 1.0 / 2));
  CHECK(fused.at("/hits/total/value") == 3);

  const Reply batch = server.call(
      "POST /splade/_batch", R"({"queries":["red",{"u.s":2},[1],{"u.s":-1}],"exclude":[["b"],[],[],[]]})");
  CHECK(batch.at("/ids") == json::parse(R"([["a"],["a","b"],[],[]])"));
  CHECK(batch.at("/errors").size() == 2);
  const Reply pairs =
      server.call("POST /splade/_batch", R"({"queries":[{"u.s":2}],"documents":[["c","b"]]})");
  CHECK(pairs.json() == json::parse(R"({"ids":[["b","c"]],"scores":[[1,0]]})"));
}

}  // namespace
}  // namespace warpdex::testing
