// What runs plans on one device, for one thread. Open results, add their plans, run, read, clear.
#pragma once

#include <span>

#include "query/plan/planner.hpp"
#include "query/scoring/ranking.hpp"

namespace warpdex {

struct ScanBatch;

inline uint32_t key_words(GoalKind kind) { return kind == GoalKind::kSorted ? ByFields::kKeyWords : 1; }

class Driver {
 public:
  using Ticket = uint32_t;

  Driver(Place place, std::optional<Strategy> preferred) : place_(place), planner_(preferred) {}
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  [[nodiscard]] Place place() const { return place_; }
  [[nodiscard]] Planner& planner() { return planner_; }

  // Starts a result. Its `size` is not 0.
  virtual Ticket open(const Goal& goal) = 0;

  // Adds a plan from planner() to the newest result. Only kBestScores can have more than one.
  virtual void add(const Draft& draft) = 0;

  // Whether enough is waiting that it should run before more is opened.
  [[nodiscard]] virtual bool is_full() const = 0;

  // `batch_share` is the part of the device's present work that this is, which decides how finely to cut it.
  virtual void run(double batch_share) = 0;

  // After run(): the words that GoalKind describes, or perhaps none if no plan was added.
  [[nodiscard]] virtual std::span<const uint64_t> result(Ticket ticket) const = 0;

  virtual void clear() = 0;

  // Finds the terms of a vocabulary that match patterns. No results may be open.
  virtual void scan(ScanBatch& batch) = 0;

  // Takes the memory that usual work needs, and gives back any more that has lain unused since the last call.
  // No results may be open.
  virtual void settle() {}

 private:
  Place place_;
  Planner planner_;
};

}  // namespace warpdex
