#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "device/runtime.hpp"
#include "tests/support/program.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

struct SmallIndex {
  SmallIndex() {
    const std::string documents = folder.write("in.jsonl", R"({"_id":"a","text":"red fox"}
{"_id":"b","text":"red red dog"}
{"_id":"c d\u001b[2J","text":"blue\u001b[2J\ncat"})");
    REQUIRE(run_program({"index", documents, "-o", index}).status == 0);
  }

  [[nodiscard]] Outcome search(std::vector<std::string> arguments, std::string_view input = {}) const {
    arguments.insert(arguments.begin(), {"search", index});
    return run_program(arguments, input);
  }

  // The query and document of each line of a run.
  [[nodiscard]] std::string pairs(std::string_view queries, std::vector<std::string> options = {}) const {
    options.insert(options.end(), {"--queries", folder.write("queries", queries)});
    const Outcome outcome = search(options);
    if (outcome.status != 0) return outcome.err;
    std::istringstream run(outcome.out);
    std::string found;
    for (std::string query, id, word; run >> query >> word >> id >> word >> word >> word;) {
      found.append(query).append(":").append(id).append(" ");
    }
    return found;
  }

  TemporaryFolder folder;
  std::string index = folder / "small";
};

}  // namespace

TEST_CASE("analyze prints a term on each line", "[cli]") {
  CHECK(run_program({"analyze", "東京タワー"}).out == "東\n京\nタワー\n");
  CHECK(run_program({"analyze", "--analyzer", "english", "--positions", "The fox's analogies"}).out ==
        "fox\t1\t4\t9\nanalog\t2\t10\t19\n");
  const Outcome unknown = run_program({"analyze", "--analyzer", "klingon", "text"});
  CHECK(unknown.status == 2);
  CHECK_THAT(unknown.err, ContainsSubstring("klingon") && ContainsSubstring("english"));
}

TEST_CASE_METHOD(SmallIndex, "search prints ranked hits with snippets, and its summary apart", "[cli]") {
  const Outcome red = search({"red", "--device", "cpu"});
  CHECK_THAT(red.out, StartsWith("  1. ") && ContainsSubstring("  b\n     red red dog\n  2. "));
  CHECK_THAT(red.err, StartsWith("2 of 2 matches") && ContainsSubstring("on the CPU"));
  CHECK_THAT(search({"cat"}).out, ContainsSubstring("cat") && !ContainsSubstring("\x1B"));
  CHECK(search({"zebra"}).status == 0);
}

TEST_CASE_METHOD(SmallIndex, "search takes a body, and other BM25 parameters", "[cli]") {
  const auto hits_of = [](const Outcome& outcome) {
    return nlohmann::json::parse(outcome.out).at("hits").at("hits");
  };
  const auto by_body = hits_of(
      search({"--body", folder.write("body", "\xEF\xBB\xBF{\"query\":{\"match\":{\"text\":\"red\"}}}\r\n")}));
  CHECK(by_body == hits_of(search({"red", "--json"})));
  CHECK(by_body.at(0).at("_index") == "small");
  const auto without_frequencies = hits_of(search({"red", "--json", "--k1", "0"}));
  CHECK(without_frequencies.at(0).at("_score") == without_frequencies.at(1).at("_score"));
  CHECK_THAT(search({"--body", folder.write("bad.json", "{")}).err, ContainsSubstring("bad.json"));
}

TEST_CASE_METHOD(SmallIndex, "Query files are read as people save them", "[cli]") {
  for (const char* file :
       {"q1\tfox\nq2\tdog\n", "\xEF\xBB\xBFq1\tfox\r\n\r\nq2\tdog", "qid\tquery\nq1\tfox\nq2\tdog\n",
        "\n{\"_id\":\"q1\",\"text\":\"fox\"}\r\n{\"id\":\"q2\",\"query\":\"dog\",\"more\":{}}"}) {
    CHECK(pairs(file) == "q1:a q2:b ");
  }
  CHECK(pairs("fox\n\ndog") == "0:a 2:b ");
  CHECK(pairs(R"({"_id":7,"text":"fox"})") == "7:a ");
  CHECK(pairs("").empty());
  CHECK(pairs("my query\tcat") == "my%20query:c%20d%1B[2J ");
  CHECK_THAT(pairs("q1\tfox\nno tab\n"), ContainsSubstring("queries, line 2"));
  CHECK_THAT(pairs("{\"text\":\"fox\"}\n{\"words\":\"dog\"}\n"), ContainsSubstring("queries, line 2"));
  CHECK_THAT(pairs("fox\ncaf\xE9\n"), ContainsSubstring("queries, line 2") && ContainsSubstring("UTF-8"));
}

TEST_CASE_METHOD(SmallIndex, "A run can leave out the query itself and judged documents", "[cli]") {
  CHECK(pairs("b\tred\nq\tred\n", {"-k", "1", "--skip-self"}) == "b:a q:b ");
  using namespace std::string_literals;
  const std::string in_utf16 = "\xFF\xFEq\0\t\0b\0\r\0\n\0"s;
  for (const std::string& qrels : {"q 0 b 1\nr 0 b 0\n"s, "query-id\tcorpus-id\tscore\r\nq\tb\t2\r\n"s,
                                   "\xEF\xBB\xBFq 0 b 1\rr 0 b 0"s, "\"q\"\t\"b\"\t1\n"s, in_utf16}) {
    CHECK(pairs("q\tred\nr\tred\n", {"-k", "1", "--exclude", folder.write("qrels", qrels)}) == "q:a r:b ");
  }
  CHECK_THAT(pairs("q\tred\n", {"--exclude", folder.write("qrels", "q\tb\t1\nq\ta\tabout 1\n")}),
             ContainsSubstring("qrels:2: 4 columns"));
  CHECK_THAT(pairs("q1\tred\n", {"--exclude", folder.write("qrels", "q1\tb\tn/a\nq1\ta\t1\n")}),
             ContainsSubstring("qrels:1: not `query"));
}

TEST_CASE_METHOD(SmallIndex, "Misuse and failure of search end differently", "[cli]") {
  const std::string queries = folder.write("queries", "red\n");
  for (const std::vector<std::string>& misuse :
       std::vector<std::vector<std::string>>{{},
                                             {"red", "--queries", queries},
                                             {"red", "--run", "run"},
                                             {"red", "--device", "tpu"},
                                             {"red", "--b", "2"},
                                             {"red", "--gpu-memory", "lots"},
                                             {"red", "--threads", "0"},
                                             {"--queries", queries, "--run", queries}}) {
    CHECK(search(misuse).status == 2);
  }
  CHECK(search({"red", "--gpu-memory", "1.5GiB", "--threads", "1"}).status == 0);
  CHECK(search({"--queries", queries, "--run", "/dev/full"}).status == 1);
  CHECK(search({"red", "--device", "gpu"}).status == (gpu_count() > 0 ? 0 : 1));
  const Outcome absent = run_program({"search", folder / "absent", "red"});
  CHECK(absent.status == 1);
  CHECK_THAT(absent.err, ContainsSubstring("absent"));
}

TEST_CASE("A run streams: three times the queries take no more memory", "[cli]") {
#ifdef __SANITIZE_ADDRESS__
  SKIP("ASan holds freed memory back");
#endif
  const TemporaryFolder folder;
  const auto lines = [](std::string_view line, size_t count) {
    std::string text;
    while (count-- > 0) text += line;
    return text;
  };
  REQUIRE(run_program(
              {"index", folder.write("in.jsonl", lines("{\"text\":\"x\"}\n", 1000)), "-o", folder / "index"})
              .status == 0);
  const auto peak_for = [&](size_t queries) {
    const Outcome outcome =
        run_program({"search", folder / "index", "--queries", "-", "--run", "/dev/null", "--device", "cpu"},
                    lines("q\tx\n", queries));
    CHECK_THAT(outcome.err, ContainsSubstring(std::to_string(queries * 1000) + " hits"));
    return outcome.peak_memory;
  };
  CHECK(peak_for(24'000) < peak_for(8'000) * 5 / 4);
}

}  // namespace warpdex::testing
