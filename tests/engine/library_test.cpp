#include <sys/resource.h>
#include <warpdex/warpdex.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <future>
#include <random>

#include "engine/live/merge_policy.hpp"
#include "engine/storage/document_store.hpp"
#include "engine/storage/index_folder.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Texts = std::vector<std::string>;

struct Animals {
  Animals() {
    index.put("a", R"({"title":"Fox","text":"red fox","legs":4})");
    index.put("b", R"({"title":"Hen","text":"red red hen, afraid of the fox","legs":2})");
  }

  TemporaryFolder folder;
  std::filesystem::path path = folder / "animals";
  Index index = Index::create(path, "{}", {.device = Device::kCpu});
};

// While it lives, no file of this process grows past `bytes`: as good as a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{.rlim_cur = bytes, .rlim_max = before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;

 private:
  rlimit before_{};
  void (*handler_)(int);
};

}  // namespace

TEST_CASE_METHOD(Animals, "A search fills the caller's arrays, padded", "[engine]") {
  std::vector<int64_t> rows(6, 7);
  std::vector<float> scores(6, 7);
  std::vector<uint32_t> counts(2);
  Hits hits({.rows = rows, .scores = scores, .counts = counts});
  index.search(Texts{"red", "hen"}, {.k = 3}, hits);
  CHECK(rows == std::vector<int64_t>{0, 1, -1, 1, -1, -1});
  CHECK(counts == std::vector<uint32_t>{2, 1});
  CHECK((scores[3] == hits.score(1, 0) && scores[4] == 0));
  CHECK(hits.arrays().rows.data() == rows.data());
  CHECK_THROWS_AS(hits.id(1, 1), std::out_of_range);
  CHECK_THROWS_AS(index.search(Texts{"red", "hen"}, {.k = 4}, hits), InputError);
}

TEST_CASE_METHOD(Animals, "A large result shows nothing of the one whose memory it has", "[engine]") {
  constexpr size_t kQueries = 2000;
  const Hits kept = index.search(std::vector<std::string>(kQueries, "red"), {.k = 1000});
  const std::vector<int64_t> rows(std::from_range, kept.arrays().rows);
  const void* memory =
      index.search(std::vector<std::string>(kQueries, "red"), {.k = 1000}).arrays().rows.data();
  const Hits none = index.search(std::vector<std::string>(kQueries, "absent"), {.k = 1000});
  CHECK(none.arrays().rows.data() == memory);
  CHECK(std::ranges::count(none.arrays().rows, -1) == kQueries * 1000);
  CHECK(std::ranges::count(none.arrays().scores, 0.0F) == kQueries * 1000);
  CHECK(std::ranges::equal(kept.arrays().rows, rows));
}

TEST_CASE_METHOD(Animals, "Search options choose fields, filter and rescore", "[engine]") {
  CHECK(index.search("fox", {.fields = {"title"}}).count(0) == 1);
  CHECK(index.search("fox").score(0, 0) > index.search("fox", {.fields = {"text"}}).score(0, 0));
  CHECK(index.search("fox", {.filter = R"({"term":{"legs":2}})"}).id(0, 0) == "b");
  CHECK(index.search("red", {.b = 0.0F}).id(0, 0) == "b");
  CHECK(index.search("red").id(0, 0) == "a");
  CHECK_THROWS_WITH(index.search("fox", {.fields = {"legs"}}), ContainsSubstring("[legs]"));
  CHECK_THROWS_AS(index.search("fox", {.k1 = -1.0F}), InputError);
}

TEST_CASE_METHOD(Animals, "Hits keep their documents until they go, and then the space is freed",
                 "[engine]") {
  const IndexFolder before = IndexFolder::open(path, Access::kReadOnly);
  const SourceAddress address = before.snapshot->segments()[0].segment->sources()[0];
  std::optional<Hits> hits = index.search("fox");
  CHECK(index.remove("a"));
  CHECK_FALSE(index.remove("a"));
  index.merge();
  CHECK_FALSE(index.document("a"));
  CHECK_THAT(hits->document(0, 0), ContainsSubstring("red fox"));

  hits.reset();
  index.merge();
  CHECK_THROWS_AS(read_source(*IndexFolder::open(path, Access::kReadOnly).database, address),
                  CorruptIndexError);
  CHECK(std::ranges::distance(std::filesystem::directory_iterator(path)) == 2);  // The store and one segment.
}

TEST_CASE_METHOD(Animals, "Detached hits keep their arrays and have no ids", "[engine]") {
  Hits hits = index.search(Texts{"hen"});
  const float score = hits.score(0, 0);
  hits.detach();
  CHECK(hits.arrays().rows[0] == 1);
  CHECK(hits.score(0, 0) == score);
  CHECK_THROWS_AS(hits.id(0, 0), InputError);
}

TEST_CASE_METHOD(Animals, "One writer at a time, and readers cannot write", "[engine]") {
  CHECK_THROWS_WITH(Index::open(path, {.writable = true}), ContainsSubstring("already open"));
  CHECK_THROWS_AS(Index::create(path), InputError);
  CHECK_THROWS_WITH(Index::open(path).put("c", "{}"), ContainsSubstring("read-only"));
  CHECK_THROWS_AS(index.put("c", "[]"), InputError);
  CHECK(Index::open(path).size() == 2);
}

TEST_CASE_METHOD(Animals, "A write that the disk refuses leaves no trace", "[engine]") {
  std::mt19937 random(1);
  std::string noise;
  while (noise.size() < 200'000) noise += std::to_string(random()) + ' ';
  bool failed = false;
  try {
    const FileSizeLimit full(50'000);
    index.put("c", R"({"text":")" + noise + "\"}");
  } catch (const IoError&) {
    failed = true;
  }
  CHECK(failed);
  CHECK(index.size() == 2);
  {
    const Index closing = std::move(index);
  }
  Index reopened = Index::open(path, {.writable = true});
  reopened.put("d", "{}");
  CHECK((reopened.size() == 3 && !reopened.document("c")));
}

// Each writer keeps two documents equal, so a search or a backup that saw half of a write would show it.
TEST_CASE_METHOD(Animals, "Searches and backups see whole writes while merges run", "[engine]") {
  const auto keep_pair_equal = [&](const std::string& name) {
    bool saw_own_writes = true;
    for (int round = 0; round < 80; ++round) {
      const std::string word = name + std::to_string(round);
      const std::string source = R"({"text":"pair )" + word + "\"}";
      const std::string twin = name + "-twin";
      index.write(std::array{Write{.id = name, .document = source}, Write{.id = twin, .document = source},
                             Write{.document = R"({"text":"filler"})"}});
      saw_own_writes &= index.search(word).count(0) == 2;
    }
    return saw_own_writes;
  };
  const auto pairs_are_equal = [](const Index& searched) {
    const Hits hits = searched.search("pair");
    std::map<std::string, int> copies;
    for (size_t rank = 0; rank < hits.count(0); ++rank) ++copies[hits.document(0, rank)];
    return std::ranges::all_of(copies, [](const auto& entry) { return entry.second == 2; });
  };
  std::vector<std::future<bool>> writers;
  for (const char* name : {"p", "q", "r", "s"})
    writers.push_back(std::async(std::launch::async, keep_pair_equal, name));
  for (int round = 0; round < 6; ++round) {
    const std::filesystem::path backup = folder / ("backup" + std::to_string(round));
    index.back_up(backup);
    check_index(IndexFolder::open(backup, Access::kReadOnly));
    CHECK(pairs_are_equal(Index::open(backup)));
    CHECK(pairs_are_equal(index));
    if (round % 2 == 0) index.merge();
  }
  for (auto& writer : writers) CHECK(writer.get());
  CHECK(index.size() == 2 + 4 * (2 + 80));
  CHECK(pairs_are_equal(index));
}

TEST_CASE("Merging keeps segments few and rewrites each document seldom", "[engine]") {
  for (const uint32_t commit_size : {1U, 100U, 5000U}) {
    std::vector<MergeCandidate> segments{{.live = 8'000'000}};
    uint64_t rewritten = 0;
    size_t most_segments = 0;
    const auto merge_for = [&](MergeGoal goal) {
      while (const auto range = choose_merge(segments, goal)) {
        const auto first = segments.begin() + static_cast<ptrdiff_t>(range->first);
        const auto last = first + static_cast<ptrdiff_t>(range->count);
        for (auto next = first + 1; next != last; ++next) first->live += next->live;
        rewritten += first->live;
        segments.erase(first + 1, last);
      }
    };
    constexpr uint32_t kCommits = 2000;
    for (uint32_t commit = 0; commit < kCommits; ++commit) {
      segments.push_back({.live = commit_size});
      merge_for(MergeGoal::kKeepUp);
      most_segments = std::max(most_segments, segments.size());
    }
    INFO("commits of " << commit_size);
    CHECK(most_segments <= 10);
    CHECK(rewritten / kCommits <= 10 * commit_size + 64);
    merge_for(MergeGoal::kSettle);
    CHECK(segments.size() <= 4);
  }
  const auto merges_pair = [](uint32_t first, uint32_t second) {
    return choose_merge(std::array{MergeCandidate{.live = first}, MergeCandidate{.live = second}},
                        MergeGoal::kKeepUp)
        .has_value();
  };
  CHECK(merges_pair(20'000, 10'000));
  CHECK_FALSE(merges_pair(200'000, 100'000));
  CHECK(choose_merge(std::array{MergeCandidate{.live = 1000, .deleted = 600}}, MergeGoal::kKeepUp));
  CHECK_FALSE(choose_merge(std::array{MergeCandidate{.live = 1}, MergeCandidate{.live = 1, .busy = true},
                                      MergeCandidate{.live = 1}},
                           MergeGoal::kComplete));
}

}  // namespace warpdex::testing
