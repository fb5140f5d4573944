// Decides how a query is to be searched in a segment: which terms lead, what bounds the rest, which strategy.
#pragma once

#include <optional>

#include "query/plan/clause_writer.hpp"

namespace warpdex {

// Keep one for each driver. Once it has grown, it allocates nothing.
class Planner {
 public:
  // Plans use `preferred` wherever it can do the job; for tests and benchmarks.
  explicit Planner(std::optional<Strategy> preferred = std::nullopt) : preferred_(preferred) {}

  // Forgets the pool. Plans made until the next call must be for one snapshot.
  void reset() {
    pool_.clear();
    factors_.clear();
  }

  [[nodiscard]] Pool& pool() { return pool_; }

  // Null if nothing in the segment can match. The draft lasts until the next call.
  const Draft* plan(const Snapshot& snapshot, const WeightedQuery& query, const Target& target,
                    const Goal& goal);

  // Roughly the most documents of the segment that can match.
  uint64_t most_matches(const Snapshot& snapshot, const WeightedQuery& query, const Target& target) {
    return write_clauses(snapshot, query, target, factors_, pool_, draft_) ? draft_.notes[0].matches : 0;
  }

 private:
  // What a clause inherits from the groups above it.
  struct Context {
    float flat = 0;          // Constant scores that depend on it.
    bool required = true;    // Every match of the query matches it.
    bool sufficient = true;  // Each of its matches matches the query, and scores at least as much there.
  };

  // A term that could be a step.
  struct Bounded {
    Step step;
    bool covers;
    bool leads;
    float merit;
  };

  void add_cover(uint32_t at);
  [[nodiscard]] std::pair<uint32_t, uint32_t> rarest_slot(uint32_t phrase) const;
  [[nodiscard]] bool is_union(uint32_t at) const;
  [[nodiscard]] std::optional<float> uniform_score() const;

  void add_bounds(uint32_t at, Context context);
  void add_term_bounds(uint32_t at, Context context);
  void add_phrase_bounds(uint32_t at, Context context);

  void choose_leads();
  void order_steps();
  [[nodiscard]] bool prefers_tiles() const;
  void add_ceilings();
  [[nodiscard]] float ceiling(uint32_t rank) const;

  void plan_sweep(bool with_terms);
  void plan_sets();
  ListUnion pool_union(std::span<const uint32_t> leaves);

  std::optional<Strategy> preferred_;
  Pool pool_;
  FactorTables factors_;
  const Target* target_ = nullptr;
  Draft draft_;
  std::vector<uint32_t> cover_;  // Leaves of which every match has at least one.
  std::vector<uint32_t> required_leaves_;
  std::vector<Bounded> bounded_;
  std::vector<TermList> lists_;
  std::vector<uint32_t> documents_;
  float total_weight_ = 0;
};

}  // namespace warpdex
