// Seeded histories of writes, merges and reopenings, against a list of documents in memory.
#include <warpdex/warpdex.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cmath>
#include <deque>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/support/gpu.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Json = nlohmann::json;
using enum Write::Action;
using enum WriteResult::Outcome;

constexpr unsigned kWords = 30;
constexpr unsigned kIds = 300;

struct ModelDocument {
  std::string id;
  Json source;
  uint64_t version = 1;

  [[nodiscard]] std::string text() const { return source.value("text", ""); }
  [[nodiscard]] double length() const { return static_cast<double>(std::ranges::count(text(), ' ')); }
  [[nodiscard]] double frequency(const std::string& word) const {
    const std::string words = text();
    double count = 0;
    for (size_t at = 0; (at = words.find(word, at)) != std::string::npos; ++at) ++count;
    return count;
  }
};

// In the order of their last writes.
class Model {
 public:
  WriteResult::Outcome apply(const Write& write, uint64_t& version) {
    const auto old = std::ranges::find(documents_, write.id, &ModelDocument::id);
    const bool exists = old != documents_.end();
    if (write.action == kCreate && exists) return kConflict;
    if (!exists && (write.action == kDelete || (write.action == kUpdate && write.upsert.empty())))
      return kMissing;
    version = exists ? old->version + 1 : 1;
    if (write.action == kDelete) {
      documents_.erase(old);
      return kDeleted;
    }
    Json source = exists && write.action == kUpdate ? old->source : Json::object();
    source.update(Json::parse(write.document));
    if (source.contains("n") && !source["n"].is_number()) return kInvalid;
    if (exists && write.action == kUpdate && source == old->source) return kUnchanged;
    if (exists) documents_.erase(old);
    documents_.push_back({.id = std::string(write.id), .source = source, .version = version});
    return exists ? kUpdated : kCreated;
  }

  // BM25 in doubles. Texts are short enough for their norms to be exact.
  [[nodiscard]] std::map<std::string, double> scores(const std::string& word) const {
    double with_text = 0;
    double with_word = 0;
    double tokens = 0;
    for (const ModelDocument& document : documents_) {
      with_text += document.length() > 0 ? 1 : 0;
      with_word += document.frequency(word) > 0 ? 1 : 0;
      tokens += document.length();
    }
    std::map<std::string, double> scores;
    for (const ModelDocument& document : documents_) {
      const double frequency = document.frequency(word);
      if (frequency == 0) continue;
      scores[document.id] = std::log(1 + (with_text - with_word + 0.5) / (with_word + 0.5)) * frequency /
                            (frequency + 1.2 * (0.25 + 0.75 * document.length() * with_text / tokens));
    }
    return scores;
  }

  [[nodiscard]] const std::vector<ModelDocument>& documents() const { return documents_; }

 private:
  std::vector<ModelDocument> documents_;
};

class History {
 public:
  History(unsigned seed, Device device) : random_(seed), device_{.device = device} {
    index_ = Index::create(folder_ / "live", kDefinition, device_);
  }

  void step() {
    const unsigned choice = pick(20);
    if (choice == 0) {
      index_->merge();
    } else if (choice == 1) {
      index_.reset();
      index_ = Index::open(folder_ / "live", {.device = device_, .writable = true});
    } else if (choice == 2) {  // It sees what a restart after a crash would.
      compare(Index::open(folder_ / "live", {.device = device_}));
    } else {
      write(choice < 6 ? 150 : 4);
    }
    compare(*index_);
  }

  void compare_with_fresh_build() {
    Index fresh = Index::create(folder_ / "fresh", kDefinition, device_);
    std::deque<std::string> sources;
    std::vector<Write> writes;
    for (const ModelDocument& document : model_.documents()) {
      writes.push_back({.id = document.id, .document = sources.emplace_back(document.source.dump())});
    }
    fresh.write(writes);
    for (int query = 0; query < 20; ++query) {
      const char* kind = query % 2 == 0 ? "match" : "match_phrase";
      const std::string body = Json{{"query", {{kind, {{"text", word() + word()}}}}},
                                    {"aggs", {{"n", {{"stats", {{"field", "n"}}}}}}}}
                                   .dump();
      const auto answer_of = [&](const Index& index) {
        Json answer = Json::parse(index.search_json(body));
        for (Json& hit : answer["hits"]["hits"]) hit.erase("_index");
        return Json{answer["hits"], answer["aggregations"]};
      };
      REQUIRE(answer_of(*index_) == answer_of(fresh));
    }
  }

 private:
  static constexpr std::string_view kDefinition =
      R"({"mappings":{"properties":{"n":{"type":"long"},"text":{"type":"text"}}}})";

  unsigned pick(unsigned count) { return random_() % count; }
  std::string word() { return 'w' + std::to_string(pick(1 + pick(kWords))) + ' '; }

  std::string random_source() {
    Json source = Json::object();
    if (pick(5) > 0) {
      std::string text;
      for (unsigned words = pick(12); words > 0; --words) text += word();
      source["text"] = text;
    }
    if (pick(2) == 0) source["n"] = pick(30) == 0 ? Json("many") : Json(pick(3));
    if (pick(40) == 0) source["new" + std::to_string(pick(20))] = true;
    return source.dump();
  }

  void write(unsigned most) {
    constexpr std::array kActions{kIndex, kIndex, kIndex, kCreate, kUpdate, kDelete};
    std::deque<std::string> texts;
    std::vector<Write> writes(1 + pick(most));
    for (Write& write : writes) {
      write.action = kActions[pick(kActions.size())];
      write.id = texts.emplace_back(std::to_string(pick(1 + pick(kIds))));
      write.document = texts.emplace_back(random_source());
      if (write.action == kUpdate && pick(2) == 0) write.upsert = write.document;
    }
    const std::vector<WriteResult> results = index_->write(writes);
    for (size_t place = 0; place < writes.size(); ++place) {
      uint64_t version = 0;
      const WriteResult::Outcome outcome = model_.apply(writes[place], version);
      REQUIRE(results.at(place).outcome == outcome);
      if (outcome <= kDeleted) REQUIRE(results[place].version == version);
    }
  }

  void compare(const Index& index) {
    Json listed = Json::array();
    for (const ModelDocument& document : model_.documents()) listed.push_back({document.id, document.source});
    Json stored = Json::array();
    const Json all = Json::parse(index.search_json(R"({"size":1000})"));
    for (const Json& hit : all["hits"]["hits"]) stored.push_back({hit["_id"], hit["_source"]});
    REQUIRE(stored == listed);

    const std::string query = word();
    std::map<std::string, double> wanted = model_.scores(query);
    const Hits hits = index.search(query, {.k = kIds});
    REQUIRE(hits.count(0) == wanted.size());
    double worst = 0;
    for (size_t rank = 0; rank < hits.count(0); ++rank) {
      worst = std::max(worst, std::abs(hits.score(0, rank) / wanted.at(std::string(hits.id(0, rank))) - 1));
    }
    REQUIRE(worst < 1e-5);
  }

  std::mt19937 random_;
  DeviceOptions device_;
  TemporaryFolder folder_;
  std::optional<Index> index_;
  Model model_;
};

void check_history(unsigned seed, Device device) {
  History history(seed, device);
  for (int step = 0; step < 120; ++step) {
    INFO("seed " << seed << ", step " << step);
    history.step();
  }
  history.compare_with_fresh_build();
}

}  // namespace

TEST_CASE("After any history an index answers as a fresh build of its documents", "[engine]") {
  check_history(GENERATE(range(1U, 4U)), Device::kCpu);
}

TEST_CASE("The same holds on the GPU", "[engine][gpu]") {
  require_gpu();
  check_history(GENERATE(range(4U, 7U)), Device::kGpu);
}

}  // namespace warpdex::testing
