#include <warpdex/errors.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "datasets/query_reader.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string read_queries(const std::string& name, std::string_view contents) {
  const TemporaryFolder folder;
  std::string queries;
  try {
    QueryReader reader(folder.write(name, contents));
    for (StringBatch ids, texts; reader.read(1, ids, texts);) {
      queries.append(ids[0]).append("=").append(texts[0]).append(";");
    }
  } catch (const InputError& error) {
    return error.what();
  }
  return queries;
}

}  // namespace

TEST_CASE("Queries are the same in every form of file", "[datasets]") {
  for (const auto& [name, contents] : std::vector<std::pair<std::string, std::string>>{
           {"q.tsv", "1\tred fox\n2\tmaps, old\n"},
           {"q.tsv", "\uFEFF1\tred fox\r\n\r\n2\tmaps, old"},
           {"q.tsv", "My topics\nQID\tQuery\n1.0\tred fox\n2.0\tmaps, old\n"},
           {"q.tsv", "1,red fox\n2,\"maps, old\"\n"},
           {"q.tsv", "1;red fox\n2;maps, old\n"},
           {"q.txt", "1\tred fox\n2\tmaps, old\n"},
           {"q.txt", "id,text\n1,red fox\n2,\"maps, old\"\n"},
           {"q.txt", "\nred fox\nmaps, old\n"},
           {"q.csv", "query-id,query,notes\n1,red fox,\n2,\"maps, old\",x\n"},
           {"q.jsonl", "{\"_id\":1,\"text\":\"red fox\"}\n{\"ID\":2.0,\"Query\":\"maps, old\"}"},
           {"q.json", R"([{"qid":"1","text":"red fox"},{"qid":"2","text":"maps, old"}])"}}) {
    CAPTURE(contents);
    CHECK(read_queries(name, contents) == "1=red fox;2=maps, old;");
  }
  CHECK(read_queries("q.tsv", "1\tfox\n2\t\n3\tdog\n") == "1=fox;2=;3=dog;");
  CHECK(read_queries("q.txt", "1,000 miles\n2,000 miles\n") == "0=1,000 miles;1=2,000 miles;");
}

TEST_CASE("A bad query is refused by line and cause", "[datasets]") {
  CHECK_THAT(read_queries("q", "q1\tfox\nno tab\n"), ContainsSubstring("q, line 2: the line has no tab"));
  CHECK_THAT(read_queries("q", "fox\ncaf\xE9\n"), ContainsSubstring("q, line 2: the text is not UTF-8"));
  CHECK_THAT(read_queries("q", "{\"text\":\"a\"}\n{\"words\":\"b\"}"),
             ContainsSubstring("q, line 2: the query has no [text]"));
  CHECK_THAT(read_queries("q", "{\"text\":\"a\",}"),
             ContainsSubstring("q, line 1: the query is not a valid JSON"));
}

}  // namespace warpdex::testing
