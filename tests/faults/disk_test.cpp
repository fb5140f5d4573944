// One day in the life of a folder of indexes, with the power lost at every sync and every call failed in
// turn.
#include <warpdex/warpdex.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <nlohmann/json.hpp>
#include <set>

#include "engine/storage/index_folder.hpp"
#include "http/catalog.hpp"
#include "http/transport/message.hpp"
#include "tests/faults/disk.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

namespace fs = std::filesystem;

// Every step can be repeated after it has failed.
class Day {
 public:
  explicit Day(const fs::path& root) : served_(root / "var/indexes"), root_(root) {}

  [[nodiscard]] static size_t steps() { return 16; }

  void take(size_t step) {
    if (!catalog_) catalog_.emplace(served_, LiveOptions{.writable = true});
    switch (step) {
      case 0:
        notes();
        break;
      case 1:
        put(0, 20, "red");
        break;
      case 2:
        put(10, 11, "blue");
        break;
      case 3:
        notes()->write(std::array{Write{.action = Write::Action::kDelete, .id = "3"}});
        break;
      case 4:
        notes()->merge_all();
        break;
      case 5:
        put(15, 400, "green");
        break;
      case 6:
        restart();
        break;
      case 7:
        put(1, 2, "grey");
        break;
      case 8:
        if (!IndexFolder::exists(root_ / "backups/today/notes"))
          notes()->back_up(root_ / "backups/today/notes");
        break;
      case 9:
        build(root_ / "built/by/hand", "old");
        break;
      case 10:
        build(root_ / "built/by/hand", "new");
        break;
      case 11:
        build(served_ / "fresh", "served");
        break;
      case 12:
        catalog_->change_aliases(std::array{AliasAction{.index = "fresh", .alias = "latest"}});
        break;
      case 13:
        notes()->merge_all();
        break;
      case 14:
        put(0, 3, "black");
        break;
      default:
        if (IndexFolder::exists(served_ / "notes")) catalog_->remove("notes");
    }
  }

  void restart() { catalog_.reset(); }

 private:
  std::shared_ptr<LiveIndex> notes() { return catalog_->find_or_create("notes").index; }

  void put(int first, int end, const std::string& word) {
    std::vector<std::pair<std::string, std::string>> documents;
    for (int id = first; id < end; ++id)
      documents.emplace_back(std::to_string(id),
                             R"({"text":"fox )" + word + std::to_string(id) + R"( fox"})");
    std::vector<Write> writes;
    writes.reserve(documents.size());
    for (const auto& [id, source] : documents) writes.push_back({.id = id, .document = source});
    notes()->write(writes);
  }

  void build(const fs::path& path, const std::string& word) const {
    build_index({inputs_.write("in.tsv", "a\tfox " + word + "\nb\tfox\n")}, path,
                {.replace = true, .memory = size_t{64} << 20, .threads = 1});
  }

  TemporaryFolder inputs_;
  fs::path served_;
  fs::path root_;
  std::optional<Catalog> catalog_;
};

// All that a user could find there. Each index must pass its check.
std::string contents_under(const fs::path& root, bool writable) {
  std::string seen = read_file(root / "var/indexes/_aliases.json");
  for (const char* name :
       {"var/indexes/notes", "var/indexes/fresh", "backups/today/notes", "built/by/hand"}) {
    if (!fs::exists(root / name)) continue;
    check_index(IndexFolder::open(root / name, Access::kReadOnly));
    const Index index = Index::open(root / name, {.device = {.device = Device::kCpu}, .writable = writable});
    const Hits hits = index.search("fox", {.k = 1000});
    seen += name;
    for (size_t rank = 0; rank < hits.count(0); ++rank)
      seen += std::string(hits.id(0, rank)) + hits.document(0, rank) + std::to_string(hits.score(0, rank));
  }
  return seen;
}

// Before each step, and after the last.
std::vector<std::string> undisturbed_contents() {
  const TemporaryFolder folder;
  std::vector<std::string> contents{""};
  Day day(folder.path());
  for (size_t step = 0; step < Day::steps(); ++step) {
    day.take(step);
    contents.push_back(contents_under(folder.path(), false));
  }
  REQUIRE(std::set(contents.begin(), contents.end()).size() == contents.size() - 3);
  return contents;
}

std::string contents_of(const DiskImage& image) {
  const TemporaryFolder folder;
  image.write_to(folder.path());
  return contents_under(folder.path(), true);
}

}  // namespace

TEST_CASE("A loss of power at any sync loses nothing that was acknowledged", "[faults][disk]") {
  const std::vector<std::string> expected = undisturbed_contents();
  const auto loss = GENERATE(Disk::Loss::kDropped, Disk::Loss::kNamesKept, Disk::Loss::kGarbled);
  std::vector<std::pair<size_t, DiskImage>> moments;
  {
    const TemporaryFolder folder;
    std::atomic<size_t> step = 0;
    Disk disk(folder.path());
    disk.before_sync = [&] {
      for (int draw = loss == Disk::Loss::kGarbled ? 2 : 1; draw > 0; --draw)
        moments.emplace_back(step, disk.after(loss));
    };
    for (Day day(folder.path()); step < Day::steps(); ++step) day.take(step);
    disk.before_sync();
  }
  CHECK(moments.size() > 100);
  for (const auto& [step, image] : moments) {
    CAPTURE(loss, step);
    const std::string found = contents_of(image);
    const bool is_before_or_after =
        found == expected[step] || found == expected[std::min(step + 1, Day::steps())];
    REQUIRE(is_before_or_after);
  }
}

TEST_CASE("A full disk or a failed call loses nothing that was acknowledged", "[faults][disk]") {
  const std::vector<std::string> expected = undisturbed_contents();
  const auto fault = GENERATE(Disk::Fault::kOnce, Disk::Fault::kFull);
  const size_t stride = std::getenv("WARPDEX_THOROUGH") != nullptr ? 1 : 29;
  for (size_t spared = 0;; spared += stride) {
    CAPTURE(fault, spared);
    const TemporaryFolder folder;
    std::vector<std::pair<size_t, DiskImage>> after_failures;
    DiskImage at_the_end;
    bool has_struck = false;
    {
      Disk disk(folder.path());
      disk.fail(fault, spared);
      Day day(folder.path());
      for (size_t step = 0, failures = 0; step < Day::steps(); disk.heal()) {
        try {
          day.take(step);
          ++step;
        } catch (const std::exception& error) {
          INFO("step " << step << ": " << error.what());
          REQUIRE((disk.has_struck() && ++failures <= 2));
          after_failures.emplace_back(step, disk.after(Disk::Loss::kGarbled));
          disk.heal();
          if (failures == 2) day.restart();
        }
      }
      has_struck = disk.has_struck();
      at_the_end = disk.after(Disk::Loss::kNamesKept);
    }
    for (const auto& [step, image] : after_failures) {
      CAPTURE(step);
      const std::string found = contents_of(image);
      const bool is_before_or_after = found == expected[step] || found == expected[step + 1];
      REQUIRE(is_before_or_after);
    }
    const bool is_whole = contents_of(at_the_end) == expected.back();
    REQUIRE(is_whole);
    if (!has_struck) {
      CHECK(spared > 200);
      return;
    }
  }
}

}  // namespace warpdex::testing
