#include <zlib.h>
#include <zstd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/datasets/reading.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

struct SavedFile {
  std::string name;
  std::string contents;
};

const std::string kTwoDocuments = R"({"_id":"7","text":"red fox"}
{"_id":"8","text":"café"}
)";

const std::vector<SavedFile> kCleanFiles = {
    {"a.jsonl", kTwoDocuments},
    {"a.json", kTwoDocuments},
    {"a.json", "[\n{\"_id\":\"7\",\"text\":\"red fox\"},\n{\"_id\":\"8\",\"text\":\"café\"}\n]\n"},
    {"a.csv", "_id,text\n7,red fox\n8,café\n"},
    {"a.tsv", "_id\ttext\n7\tred fox\n8\tcafé\n"},
    {"a.tsv", "7\tred fox\n8\tcafé\n"}};

std::string replaced(std::string text, std::string_view old, std::string_view replacement) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size()) {
    text.replace(at, old.size(), replacement);
  }
  return text;
}

std::string gzipped(const std::string& text) {
  const TemporaryFolder folder;
  gzFile file = gzopen((folder / "gz").c_str(), "w");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return read_file(folder / "gz");
}

std::string zstd_frame(const std::string& text) {
  std::string frame(ZSTD_compressBound(text.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), text.data(), text.size(), 1));
  return frame;
}

std::string as_latin1(const std::string& text) { return replaced(text, "é", "\xE9"); }

std::string as_utf16(const std::string& text) {
  std::string wide;
  for (const char byte : as_latin1(text)) wide += {byte, '\0'};
  return wide;
}

void check_two_documents(const SavedFile& file, const InputOptions& options = {}) {
  CAPTURE(file.name, file.contents);
  const ReadOutcome outcome = read_saved(file.name, file.contents, options);
  CHECK(outcome.errors + outcome.records == kTwoDocuments);
}

}  // namespace

TEST_CASE("Every format gives the same records however it is saved", "[datasets]") {
  for (const auto& [name, clean] : kCleanFiles) {
    const std::string first_half = clean.substr(0, clean.size() / 2);
    const std::string second_half = clean.substr(clean.size() / 2);
    for (const std::string& contents :
         {clean, "\uFEFF" + clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
          "\n" + replaced(clean, "\n", "\n \n\n"), clean.substr(0, clean.size() - 1),
          "\xFF\xFE" + as_utf16(replaced(clean, "\n", "\r\n")), gzipped("\uFEFF" + clean), zstd_frame(clean),
          gzipped(first_half) + gzipped(second_half), zstd_frame(first_half) + zstd_frame(second_half)}) {
      check_two_documents({name, contents});
    }
    check_two_documents({name + ".gz", gzipped(clean)});
    check_two_documents({name + ".zst", zstd_frame(clean)});
    check_two_documents({"no-extension", clean});
    check_two_documents({name, as_latin1(clean)}, {.encoding = "windows-1252"});
    check_two_documents({name, as_utf16(clean)}, {.encoding = "utf-16le"});
  }
}

TEST_CASE("Tables give the same records however they are typed", "[datasets]") {
  for (const SavedFile& file :
       std::vector<SavedFile>{{"a.csv", "_id;text\n7;red fox\n8;café\n"},
                              {"a.csv", "_id|text\n7|red fox\n8|café\n"},
                              {"a.csv", "_id\ttext\n7\tred fox\n8\tcafé\n"},
                              {"a.csv", "sep=;\n_id;text\n7;red fox\n8;café\n"},
                              {"a.csv", "sep=;\n7;red fox\n8;café\n"},
                              {"a.csv", "\"_id\",\"text\"\n\"7\",\"red fox\"\n\"8\",\"café\"\n"},
                              {"a.csv", " _ID , Text \n 7, \"red fox\" \n8\u00A0,café\n"},
                              {"a.csv", "Animals, by number\n\n_id,text\n7,red fox\n8,café\n"},
                              {"a.csv", "Exported,2024-03-15\n_id,text\n7,red fox\n8,café\n"},
                              {"a.csv", "_id,text,,\n---,---,,\n7,red fox,,\n,,,\n8,café,,\n"},
                              {"a.csv", "_id,text\n7,red fox\n\uFEFF_id,text\n8,café\n"},
                              {"a.csv", "_id,text\n7.0,red fox\n8.0,café\n"},
                              {"a.csv", "7,red fox\n8,café\n"},
                              {"a.tsv", "pid\tpassage\n7\tred fox\n8\tcafé\n"},
                              {"a.tsv", "My passages\t\n\t\n7\tred fox\n8\tcafé\n"},
                              {"a.tsv", "7.0\tred fox\n8.0\tcafé\n"},
                              {"a.tsv", "7,red fox\n8,café\n"},
                              {"a.tsv", "7;red fox\n8;café\n"}}) {
    check_two_documents(file);
  }
}

TEST_CASE("What only looks like markup stays in the record", "[datasets]") {
  struct Case {
    SavedFile file;
    std::string records;
  };
  for (const auto& [file, records] : std::vector<Case>{
           {{"a.csv", "id,text\r\n1,\"a, \"\"b\"\"\r\nc\"\r\n"}, R"({"id":"1","text":"a, \"b\"\nc"})"},
           {{"a.csv", "id,text\n1,a 5\" nail; or two\n"}, R"({"id":"1","text":"a 5\" nail; or two"})"},
           {{"a.csv", "id,text\n1.0,a\n1.1,b\n"}, R"({"id":"1.0","text":"a"}|{"id":"1.1","text":"b"})"},
           {{"a.csv", "Price,ÄRGER,No.,\nx,y,z,\n"}, R"({"price":"x","ärger":"y","no":"z"})"},
           {{"a.csv", ",text\n0,a\n"}, R"({"column_1":0,"text":"a"})"},
           {{"a.tsv", "1\t\"open\n2\tshut\"\n"},
            R"({"_id":"1","text":"\"open"}|{"_id":"2","text":"shut\""})"},
           {{"a.tsv", "1\t\"Hi\" she said\n2\ta\tb\n3\t\n"},
            R"({"_id":"1","text":"\"Hi\" she said"}|{"_id":"2","text":"a\tb"}|{"_id":"3","text":""})"},
           {{"a.tsv", "D1\thttp://a\tT\tB\n"}, R"({"_id":"D1","url":"http://a","title":"T","text":"B"})"},
           {{"a.json", R"([{"a":"]\"},{"},{"a":[{}]}])"}, R"({"a":"]\"},{"}|{"a":[{}]})"},
           {{"a.json", "{\n\"a\":1\n}\n{\n\"a\":2\n}"}, R"({|"a":1|}|{|"a":2|})"},
           {{"a.jsonl", R"({"a":NaN,"b":"NaN"})"}, R"({"a":null,"b":"NaN"})"},
           {{"a.txt", "one\n\ntwo \"2\"\n"}, R"({"text":"one"}|{"text":"two \"2\""})"}}) {
    const ReadOutcome outcome = read_saved(file.name, file.contents);
    CHECK(outcome.errors + outcome.records == replaced(records, "|", "\n") + "\n");
  }
}

TEST_CASE("A file that cannot be read is refused by name, line and cause", "[datasets]") {
  struct Case {
    SavedFile file;
    std::string error;
  };
  const std::string tar = "a.jsonl" + std::string(250, '\0') + "ustar";
  for (const auto& [file, error] : std::vector<Case>{
           {{"a.jsonl", as_latin1(kTwoDocuments)},
            "a.jsonl, line 2: the text is not UTF-8; name its encoding"},
           {{"a.jsonl", as_utf16(kTwoDocuments)},
            "a.jsonl is not UTF-8 text; if it is UTF-16, give --encoding"},
           {{"a.jsonl.gz", gzipped(kTwoDocuments).substr(0, 30)},
            "a.jsonl.gz: cannot decompress it: it is cut short"},
           {{"a.jsonl.zst", zstd_frame(kTwoDocuments).substr(0, 30)},
            "a.jsonl.zst: cannot decompress it: it is cut short"},
           {{"a.jsonl.zst", "\x28\xB5\x2F\xFD\0\xA8\0\0\0\0"s}, "zstd -dc --long"},
           {{"a.json", "[{},\n{}"}, "a.json, line 2: the array has no closing bracket"},
           {{"a.ndjson", "{ \"index\": {\"_id\": \"1\"} }\n{}\n"}, "a.ndjson is the body of a _bulk request"},
           {{"a.csv", "id,text\n1,\"a\nb\"\n2,c,d\n3,e\n"},
            "a.csv, line 4: the row has 3 cell(s) and the table 2"},
           {{"a.csv", "id,text\n1,\"a\n2,\"b\"\n"}, "a.csv, line 2: a quoted cell does not end with a quote"},
           {{"a.csv", "id,Name,name\n1,a,b\n"}, "a.csv: the header on line 1 has two columns named [name]"},
           {{"a.csv", "1,a,b\n2,c,d\n"}, "a.csv: the table has 3 columns and no header"},
           {{"a.tsv", "1\ta\n2 b\n"}, "a.tsv, line 2: the line has no tab"},
           {{"a.csv", "PK\3\4"}, "a.csv is not text"},
           {{"a.tar.gz", gzipped(tar)}, "a.tar.gz is not text: unpack it"},
           {{"a.dat", "some words\n"}, "cannot tell the format of a.dat: give --format"}}) {
    CHECK_THAT(read_saved(file.name, file.contents).errors, ContainsSubstring(error));
  }
  CHECK_THAT(read_saved("a.csv", "", {.encoding = "klingon"}).errors,
             ContainsSubstring("[klingon] is unknown"));
}

TEST_CASE("Whatever is guessed about a table is told", "[datasets]") {
  CHECK(read_saved("a.csv", "id,text\n1,a\n").notes.empty());
  CHECK_THAT(read_saved("a.csv", "Title\nid,text\n1,a\n").notes, ContainsSubstring("taken to be line 2"));
  CHECK_THAT(read_saved("a.tsv", "A title\t\n1\ta\n").notes,
             ContainsSubstring("above line 2 is taken for a title"));
  CHECK_THAT(read_saved("a.csv", "a,red fox\nb,blue cat\n").notes,
             ContainsSubstring("line 1, which starts with [a]"));
  CHECK_THAT(read_saved("a.csv", "id,Price\n1,2\n").notes, ContainsSubstring("[Price] becomes [price]"));
}

TEST_CASE("Random cells survive being written as CSV", "[datasets]") {
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    const std::string separator(1, ",;\t"[round % 3]);
    std::string table = "id" + separator + "text\r\n";
    std::string expected;
    for (int row = 0; row < 30; ++row) {
      std::string text = "x";
      for (auto size = random() % 8; size > 0; --size) text += "ab ,;\"\n\\"[random() % 8];
      text += 'y';
      const bool is_quoted = text.find_first_of(separator + "\"\n") != std::string::npos;
      table += std::to_string(row) + separator +
               (is_quoted ? '"' + replaced(text, "\"", "\"\"") + '"' : text) + "\r\n";
      expected += nlohmann::json{{"id", std::to_string(row)}, {"text", text}}.dump() + "\n";
    }
    CHECK(read_saved("a.csv", table).records == expected);
  }
}

}  // namespace warpdex::testing
