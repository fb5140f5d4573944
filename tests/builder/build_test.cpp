#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <map>

#include "engine/storage/index_folder.hpp"
#include "tests/builder/building.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr size_t kSmallMemory = size_t{64} << 20;

std::string numbered_lines(size_t count, std::string_view rest) {
  std::string lines;
  for (size_t id = 0; id < count; ++id)
    lines.append("{\"_id\":" + std::to_string(id) + ",").append(rest).append("}\n");
  return lines;
}

// Many distinct words, which fill a segment soon. Ids come again after `distinct` documents.
std::string wordy_lines(size_t count, size_t distinct) {
  std::string lines;
  for (size_t number = 0; number < count; ++number) {
    lines +=
        "{\"_id\":" + std::to_string(number % distinct) + R"(,"text":"all w)" + std::to_string(number % 7);
    for (size_t word = 0; word < 30; ++word) lines += " x" + std::to_string(number * 30 + word);
    lines += "\"}\n";
  }
  return lines;
}

std::map<std::string, size_t> segment_hashes(const std::filesystem::path& index) {
  std::map<std::string, size_t> hashes;
  for (const auto& entry : std::filesystem::directory_iterator(index)) {
    if (entry.is_regular_file()) hashes[entry.path().filename()] = std::hash<std::string>()(read_file(entry));
  }
  return hashes;
}

}  // namespace

TEST_CASE_METHOD(BuildSite, "The last line counts without its newline", "[builder]") {
  std::string lines = numbered_lines(501, R"("text":"a")");
  lines.pop_back();
  CHECK(build(lines).documents == 501);
  CHECK(open_on_cpu(index).document("500") == R"({"_id":500,"text":"a"})");
}

TEST_CASE_METHOD(BuildSite, "An id is the _id, id or docno, or else the position", "[builder]") {
  const BuildReport report = build(
      "\uFEFF{\"id\":\"x\",\"_id\":\"a\",\"text\":\"t\"}\r\n"
      R"({"ID":12.0}
{"docno":" c "}
{"_id":null}
{"_id":{"$oid":"5f"}})");
  CHECK(found("{}") == "a 12 c 3 5f ");
  CHECK_THAT(joined_notes(report), ContainsSubstring("1 document(s) have no _id"));
  build("SKU,text\r\n007,t\r\n", {.id_field = "sku"}, "in.csv");
  CHECK(found("{}") == "007 ");
}

TEST_CASE_METHOD(BuildSite, "The last document with an id wins, and the others are counted", "[builder]") {
  const BuildReport report = build("a\told\nb\tother\na\tnew\n", {}, "in.tsv");
  CHECK(report.documents == 2);
  CHECK(report.duplicates == 1);
  CHECK(found(R"({"query":{"match":{"text":"old new"}}})") == "a ");
  CHECK(found(R"({"query":{"match":{"text":"old"}}})").empty());
}

TEST_CASE_METHOD(BuildSite, "Bad input names its line and cause, and leaves nothing behind", "[builder]") {
  const std::string good = "{\"text\":\"a\"}\n\n";
  for (const auto& [lines, error] : std::vector<std::pair<std::string, std::string>>{
           {good + R"({"text":"a",})", "in.jsonl, line 3: the document is not valid JSON: a comma"},
           {good + R"({"text":"a)", "line 3: the document is not valid JSON: a string has no closing quote"},
           {good + "[1]", "line 3: a document must be a JSON object"},
           {good + R"({"text":{"a":1}})", "line 3: field [text] holds values"},
           {good + R"({"_id":""})", "line 3: an id cannot be empty"},
           {good + R"({"_id":[1,2]})", "line 3: the id [_id] has several values"},
           {good + R"({"_id":")" + std::string(513, 'x') + "\"}", "past the limit of 512 bytes"},
           {good + "{\"a\":" + std::string(70, '[') + std::string(70, ']') + "}",
            "past the limit of 64 levels"},
           {good + R"({"_id":0})", "the document at position 0 has no id"},
           {numbered_lines(9000, R"("text":"a")") + "{", "in.jsonl, line 9001:"},
           {"\n", "the input has no documents"}}) {
    CHECK_THROWS_WITH(build(lines, {.memory = kSmallMemory}), ContainsSubstring(error));
    CHECK(entries() == std::set<std::string>{"in.jsonl"});
  }
  CHECK_THROWS_WITH(build(R"({"words":"a"})", {.preset = "anserini"}),
                    ContainsSubstring("[title], [text] or [contents]"));
  CHECK_THROWS_WITH(build(good, {.memory = 1000}), ContainsSubstring("at least 64M"));
}

TEST_CASE_METHOD(BuildSite, "Skipped records are counted and reported", "[builder]") {
  std::string lines = "{\"_id\":\"a\",\"text\":\"one\"}\n\xE9\n";
  for (int bad = 0; bad < 11; ++bad) lines += "{\n";
  const BuildReport report = build(lines + R"({"_id":"b","text":"two"})", {.skip_bad_records = true});
  CHECK(report.documents == 2);
  CHECK(report.skipped == 12);
  CHECK_THAT(joined_notes(report),
             ContainsSubstring("line 2: the text is not UTF-8") && ContainsSubstring("skipped 2 more"));
  CHECK(open_on_cpu(index).document("b") == R"({"_id":"b","text":"two"})");
  CHECK_THROWS_WITH(build("1\n2\n", {.skip_bad_records = true}), ContainsSubstring("every record is bad"));
}

TEST_CASE_METHOD(BuildSite, "An index is replaced only on request, and only by a whole one", "[builder]") {
  build(R"({"_id":"old","text":"a"})");
  const std::string fresh = R"({"_id":"new","text":"a"})";
  CHECK_THROWS_WITH(build_index({folder.write("in.jsonl", fresh)}, index), ContainsSubstring("--force"));
  CHECK_THROWS_AS(build(fresh + "\n{"), InputError);
  {
    const Index writer = open_on_cpu(index, true);
    CHECK_THROWS_WITH(build(fresh), ContainsSubstring("open for writing"));
  }
  folder.write("index/notes.txt", "mine");
  CHECK_THROWS_WITH(build(fresh), ContainsSubstring("notes.txt is no part of an index"));
  std::filesystem::remove(index / "notes.txt");
  CHECK_THROWS_WITH(build_index({folder / "in.jsonl"}, folder.path(), {.replace = true}),
                    ContainsSubstring("is not an index"));

  // Called off at each report of progress in turn, until there are no more.
  for (int calls = 1;; ++calls) {
    CHECK(found("{}") == "old ");
    CHECK(entries() == std::set<std::string>{"in.jsonl", "index"});
    try {
      build(fresh, {.on_progress = [left = calls](const BuildProgress&) mutable {
              if (--left == 0) throw Error("called off");
            }});
      break;
    } catch (const Error& error) {
      REQUIRE(error.what() == std::string("called off"));
    }
  }
  CHECK(found("{}") == "new ");
  CHECK(entries() == std::set<std::string>{"in.jsonl", "index"});
}

TEST_CASE_METHOD(BuildSite, "Memory and threads make no difference to results", "[builder]") {
  const std::string lines = wordy_lines(16'000, 15'000);
  const auto results = [&] {
    return nlohmann::json::parse(
               open_on_cpu(index).search_json(R"({"query":{"match":{"text":"all w3 x0 x479999"}}})"))
        .at("hits");
  };
  BuildProgress last;
  CHECK(build(lines, {.on_progress = [&](const BuildProgress& progress) { last = progress; }}).segments == 1);
  CHECK(last.documents == 16'000);
  CHECK((last.bytes == lines.size() && last.total_bytes == lines.size()));
  const nlohmann::json expected = results();

  const size_t memory = size_t{128} << 20;
  const BuildReport report = build(lines, {.memory = memory, .threads = 1});
  CHECK(report.segments > 1);
  CHECK(report.duplicates == 1000);
  CHECK(results() == expected);
  check_index(IndexFolder::open(index, Access::kReadOnly));
  const auto hashes = segment_hashes(index);
  build(lines, {.memory = memory, .threads = 3});
  CHECK(segment_hashes(index) == hashes);
}

TEST_CASE_METHOD(BuildSite, "A field's type holds all of its values", "[builder]") {
  struct Case {
    std::vector<std::string> values;
    std::string type;
    std::string note = {};
  };
  for (const auto& [values, type, note] : std::vector<Case>{
           {{"1", "null", "\"\""}, "long"},
           {{"1", "1.5"}, "float"},
           {{"1.5", "0.123456789012"}, "double"},
           {{"1", "\"many\""}, "text", "line 2: field [v] is indexed as a string, because of [many]"},
           {{"1.5", "\"n/a\""}, "float", "line 2: field [v] has no value where it says [n/a]"},
           {{"\"n/a\"", "\"\"", "2"}, "long", "line 1: field [v] has no value where it says [n/a]"},
           {{"\"\"", "2"}, "long"},
           {{"\"none\"", "\"some\""}, "text"},
           {{"\"19.99\""}, "text", "because [19.99] is in quotes"},
           {{"\"2024-03-15\"", "\"2024-03-15 10:30:00\""}, "date"},
           {{"\"2024-03-15\"", "\"soon\""}, "text", "because of [soon]"}}) {
    std::string lines;
    for (const std::string& value : values)
      lines += "{\"_id\":" + std::to_string(lines.size()) + ",\"v\":" + value + "}\n";
    CAPTURE(lines);
    const std::string notes = joined_notes(build(lines));
    CHECK(IndexFolder::open(index, Access::kReadOnly).manifest.mapping->field(0).type_name == type);
    CHECK(notes.empty() == note.empty());
    CHECK_THAT(notes, ContainsSubstring(note));
  }
  build(numbered_lines(9000, R"("v":1)") + R"({"_id":"late","v":1.5})", {.memory = kSmallMemory});
  CHECK(found(R"({"query":{"range":{"v":{"gt":1}}}})") == "late ");
}

TEST_CASE_METHOD(BuildSite, "Dates in JSON are read in their usual spellings", "[builder]") {
  const auto lines = [](const std::string& first, const std::string& second) {
    return R"({"_id":"feb","day":")" + first + "\"}\n" + R"({"_id":"mar","day":")" + second + "\"}";
  };
  const std::string first_of_february =
      R"({"query":{"range":{"day":{"gte":"2024-02-01","lt":"2024-02-02"}}}})";
  for (const auto& [first, second] :
       std::vector<std::pair<std::string, std::string>>{{"01/02/2024", "15/03/2024"},
                                                        {"2/1/2024", "3/15/2024 9:30"},
                                                        {"01.02.2024", "2024-03-15"},
                                                        {"1 Feb 2024", "15 MAR 2024"},
                                                        {"February 1, 2024", "March 15, 2024"},
                                                        {"2024/2/1", "N/A"}}) {
    CAPTURE(first);
    build(lines(first, second));
    CHECK(found(first_of_february) == "feb ");
  }
  const std::string doubtful = lines("02/01/2024", "03/03/2024");
  CHECK_THROWS_WITH(
      build(doubtful),
      ContainsSubstring("line 1: [02/01/2024] in field [day] could have its day or its month first"));
  build(doubtful, {.input = {.date_order = DateOrder::kMonthFirst}});
  CHECK(found(first_of_february) == "feb ");
}

}  // namespace warpdex::testing
