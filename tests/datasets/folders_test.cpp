#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/datasets/reading.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

// Each file holds one record, {"in": its name}.
ReadOutcome read_folder(const std::vector<std::string>& names, InputFormat format = InputFormat::kAuto) {
  const TemporaryFolder folder;
  for (const std::string& name : names) {
    folder.write("set/" + name, name.ends_with(".tsv")             ? "in\ttext\n" + name + "\t\n"
                                : name.find(".json") < name.size() ? R"({"in":")" + name + "\"}"
                                                                   : "");
  }
  return read_inputs(folder, {"set"}, {.format = format});
}

}  // namespace

TEST_CASE("A data set's folder stands for all of its corpus and nothing else", "[datasets]") {
  const ReadOutcome beir = read_folder({"corpus.jsonl", "queries.jsonl", "qrels/test.tsv", "README.md"});
  CHECK(beir.records == "{\"in\":\"corpus.jsonl\"}\n");
  CHECK(beir.notes == "passed over 2 file(s) beside the documents, such as set/qrels/test.tsv\n");

  const std::string shards = "{\"in\":\"corpus.0.jsonl\"}\n{\"in\":\"corpus.1.jsonl\"}\n";
  CHECK(read_folder({"corpus.1.jsonl", "corpus.0.jsonl"}).records == shards);
  CHECK(read_folder({"corpus.1.jsonl", "corpus.0.jsonl", "queries.jsonl"}).records == shards);
  CHECK(read_folder({"collection.jsonl", "queries.dev.tsv"}).records == "{\"in\":\"collection.jsonl\"}\n");
  CHECK(read_folder({"a/docs0.json", "corpus.jsonl", "LICENSE", ".git/x.json"}).records ==
        "{\"in\":\"a/docs0.json\"}\n{\"in\":\"corpus.jsonl\"}\n");
}

TEST_CASE("A folder of records and other files needs a format", "[datasets]") {
  const std::vector<std::string> names = {"a.jsonl", "get.sh"};
  CHECK_THAT(read_folder(names).errors,
             ContainsSubstring("such as a.jsonl, and others, such as get.sh: give --format"));
  CHECK(read_folder(names, InputFormat::kJsonLines).records == "{\"in\":\"a.jsonl\"}\n");
  CHECK_THAT(read_folder(names, InputFormat::kText).records,
             ContainsSubstring(R"({"_id":"get.sh","text":""})"));
}

TEST_CASE("In a folder of texts each file is a document", "[datasets]") {
  const TemporaryFolder folder;
  folder.write("notes/b/two.md", "\uFEFFone\r\ntwo");
  folder.write("notes/a.json", "{}");
  folder.write("notes/picture.png", std::string(9, '\0'));
  folder.write("notes/.hidden", "secret");
  CHECK(read_inputs(folder, {"notes"}).records == R"({"_id":"a.json","text":"{}"}
{"_id":"b/two.md","text":"one\ntwo"}
)");
  folder.write("notes/old.txt", "caf\xE9");
  CHECK_THAT(read_inputs(folder, {"notes"}).errors,
             ContainsSubstring("notes/old.txt: the text is not UTF-8"));
}

TEST_CASE("Inputs are read in order, each with its own format and lines", "[datasets]") {
  const TemporaryFolder folder;
  folder.write("z.csv", "id,text\n1,a\n");
  folder.write("a.tsv", "2\tb\nbad\n");
  folder.write("page.md", "c");
  const ReadOutcome outcome = read_inputs(folder, {"z.csv", "page.md", "a.tsv"});
  CHECK(outcome.records == R"({"id":"1","text":"a"}
{"_id":"page.md","text":"c"}
{"_id":"2","text":"b"}
)");
  CHECK_THAT(outcome.errors, ContainsSubstring("a.tsv, line 2:"));
  CHECK_THAT(read_inputs(folder, {"z.csv", "absent"}).errors, ContainsSubstring("cannot open absent"));
}

}  // namespace warpdex::testing
