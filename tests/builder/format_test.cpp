#include <rocksdb/write_batch.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <cmath>

#include "engine/storage/index_folder.hpp"
#include "index/segment_format.hpp"
#include "tests/builder/building.hpp"

namespace warpdex::testing {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::MessageMatches;

// Each folder there is an index that `write_sample` made when its version was the newest.
const fs::path kReleased = "tests/builder/released";

constexpr std::string_view kSampleDocuments =
    R"({"_id":"a","text":"The red fox jumps","tags":["wild","small"],"legs":4,"kilos":6.5,"seen":"2024-03-15","tame":false}
{"_id":"b","text":"A red red dog","tags":"pet","legs":4,"kilos":30,"seen":"2023-01-02","tame":true}
{"_id":"c","text":"Blue cats jumping at a fox, red with rage","tags":["pet","small"],"legs":3}
{"_id":"d","text":"A dodo","legs":2}
{"_id":"e","text":"An eel","legs":0}
)";

// It has whole blocks of postings, two segments, deletions, a replaced document, and a write in its log.
void write_sample(const fs::path& path) {
  const BuildSite site;
  std::string lines(kSampleDocuments);
  for (int ant = 0; ant < 130; ++ant) {
    lines += R"({"_id":)" + std::to_string(ant) +
             (ant == 77 ? R"(,"text":"ant ant hill"})" : R"(,"text":"ant"})") + "\n";
  }
  site.build(lines, {.mapping = R"({"properties":{"tags":{"type":"keyword"}}})", .analyzer = "english"});
  {
    Index index = open_on_cpu(site.index, true);
    index.remove("d");
    index.put("e", R"({"text":"An electric eel","legs":0})");
  }
  Index index = open_on_cpu(site.index, true);
  index.put("f", R"({"text":"A green frog","legs":4})");
  fs::copy(site.index, path, fs::copy_options::recursive);
}

// What a user can see of a sample.
std::string describe(const Index& index) {
  std::string seen = std::to_string(index.size()) + " | " + index.document("e").value_or("none");
  for (const std::string query :
       {R"({"match":{"text":"jumped"}})", R"({"match_phrase":{"text":"red fox"}})",
        R"({"match_phrase":{"text":"ant hill"}})", R"({"match":{"text":"dodo electric frog"}})",
        R"({"term":{"tags":"small"}})", R"({"term":{"tame":true}})", R"({"range":{"legs":{"lt":4}}})",
        R"({"range":{"seen":{"gte":"2024"}}})"}) {
    seen += " | " + ids_found(index, R"({"query":)" + query + "}");
  }
  return seen + " | " + ids_found(index, R"({"sort":{"kilos":"desc"},"size":2})") +
         index.document("b").value_or("none");
}

void check_sample(const fs::path& path) {
  check_index(IndexFolder::open(path, Access::kReadOnly));
  Index index = open_on_cpu(path, true);
  CHECK(
      describe(index) ==
      R"(135 | {"text":"An electric eel","legs":0} | a c  | a  | 77  | e f  | a c  | b  | c e  | a  | b a )"
      R"({"_id":"b","text":"A red red dog","tags":"pet","legs":4,"kilos":30,"seen":"2023-01-02","tame":true})");

  // BM25 over the live documents: 135, with 148 tokens.
  const double idf = std::log(1 + (135 - 130 + 0.5) / (130 + 0.5));
  const Hits ants = index.search("ants");
  CHECK(ants.id(0, 0) == "0");
  CHECK_THAT(ants.score(0, 0), Catch::Matchers::WithinRel(idf / (1 + 1.2 * (0.25 + 0.75 * 135 / 148)), 1e-6));

  CHECK(index.write(std::array{Write{.id = "e", .document = "{}"}}).at(0).version == 3);
  CHECK(index.remove("a"));
  index.merge();
  CHECK(ids_found(index, R"({"query":{"match":{"text":"fox"}}})") == "c ");
}

void flip_byte(const fs::path& file, size_t offset) {
  std::string bytes = read_file(file);
  bytes[offset] ^= 0x10;
  std::ofstream(file, std::ios::binary) << bytes;
}

}  // namespace

TEST_CASE_METHOD(BuildSite, "An index of each released format can be searched and written to", "[builder]") {
  for (uint32_t version = 1; version <= Manifest::kVersion; ++version) {
    const fs::path copy = folder / std::to_string(version);
    fs::copy(kReleased / std::to_string(version), copy, fs::copy_options::recursive);
    check_sample(copy);
  }
}

TEST_CASE("Adds an index of the newest format to the released ones", "[.release]") {
  const fs::path path = kReleased / std::to_string(Manifest::kVersion);
  REQUIRE(fs::create_directories(path));
  write_sample(path);
}

TEST_CASE_METHOD(BuildSite, "An index of a newer format is refused as such", "[builder]") {
  const auto asks_to_upgrade = MessageMatches(
      ContainsSubstring("this release reads up to " + std::to_string(Manifest::kVersion) + ": upgrade"));
  build(kSampleDocuments);
  flip_byte(segment_path(index, 1), offsetof(SegmentHeader, version));
  CHECK_THROWS_MATCHES(open_on_cpu(index), IndexTooNewError, asks_to_upgrade);

  build(kSampleDocuments);
  rocksdb::WriteBatch batch;
  batch.Put("m", nlohmann::json{{"version", Manifest::kVersion + 1}}.dump());
  Database(index, Access::kReadWrite).write(batch);
  CHECK_THROWS_MATCHES(open_on_cpu(index), IndexTooNewError, asks_to_upgrade);
  CHECK_THROWS_MATCHES(open_on_cpu(index, true), IndexTooNewError, asks_to_upgrade);
}

TEST_CASE_METHOD(BuildSite,
                 "Damage to any file of an index is an error that names it, or makes no difference",
                 "[builder][faults][disk]") {
  const fs::path sample = folder / "sample";
  if (GENERATE(true, false)) {
    write_sample(sample);
  } else {
    build(kSampleDocuments);
    fs::rename(index, sample);
  }
  const std::string sound = describe(open_on_cpu(sample));
  size_t errors = 0;
  const auto try_damage = [&](const fs::path& name, const std::function<void(const fs::path&)>& damage) {
    fs::remove_all(index);
    fs::copy(sample, index, fs::copy_options::recursive);
    damage(index / name);
    const auto is_refused = [&](const std::function<void()>& use) {
      try {
        use();
        return false;
      } catch (const Error& error) {
        // A log that has gone leaves no name behind.
        CHECK_THAT(error.what(), ContainsSubstring(fs::exists(index / name) || name.extension() != ".log"
                                                       ? name.filename()
                                                       : name.extension()));
        return true;
      }
    };
    const bool is_found = is_refused([&] { check_index(IndexFolder::open(index, Access::kReadOnly)); });
    for (const bool writable : {false, true}) {
      std::string seen = sound;
      const bool fails = is_refused([&] { seen = describe(open_on_cpu(index, writable)); });
      CHECK(seen == sound);
      CHECK((is_found || !fails));
    }
    errors += is_found ? 1 : 0;
  };

  const size_t places = std::getenv("WARPDEX_THOROUGH") != nullptr ? 1000 : 12;
  for (const auto& entry : fs::recursive_directory_iterator(sample)) {
    if (!entry.is_regular_file()) continue;
    const fs::path name = entry.path().lexically_relative(sample);
    CAPTURE(name);
    try_damage(name, [](const fs::path& file) { fs::remove(file); });
    const std::string unchecked = "global_seqno";  // RocksDB's checksums leave out what follows this.
    if (const size_t at = read_file(entry.path()).find(unchecked); at != std::string::npos)
      try_damage(name, [&](const fs::path& file) { flip_byte(file, at + unchecked.size()); });
    for (size_t offset = 0; offset < entry.file_size(); offset += entry.file_size() / places + 1) {
      CAPTURE(offset);
      try_damage(name, [&](const fs::path& file) { flip_byte(file, offset); });
      try_damage(name, [&](const fs::path& file) { fs::resize_file(file, offset); });
    }
  }
  CHECK(errors > 60);
}

}  // namespace warpdex::testing
