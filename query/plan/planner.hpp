// Decides how a query is to be searched in a segment: which terms lead, what bounds the rest, which strategy.
#pragma once

#include <optional>

#include "query/plan/bounds.hpp"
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
  // A term that could be a step.
  struct Bounded {
    Step step;
    bool leads;
    float merit;
  };

  void choose_leads();
  void order_steps();
  [[nodiscard]] bool prefers_exact_sums() const;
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
  Bounds bounds_;
  std::vector<Bounded> bounded_;
  std::vector<TermList> lists_;
  std::vector<ListRun> runs_;
  std::vector<uint32_t> documents_;
};

}  // namespace warpdex
