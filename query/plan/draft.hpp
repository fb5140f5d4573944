// A plan in the making, in host memory, with what the planner knows about it and the devices need not.
#pragma once

#include <vector>

#include "index/snapshot.hpp"
#include "index/term_summary.hpp"
#include "query/plan/plan.hpp"
#include "query/plan/pool.hpp"
#include "query/plan/residence.hpp"

namespace warpdex {

struct ClauseNote {
  uint64_t matches = 0;  // At most this many documents match; for a range or a set, roughly.

  // Of a term.
  const TermSummary* summary = nullptr;
  uint32_t deleted = 0;
  // For each class from 1 up, the most that its product comes to in that class or a lower one.
  std::array<float, kTopClass> highest_products{};

  // Of a range or a set: the terms [lower, upper) of `field`, or those places in Draft::members.
  enum class Members : uint8_t { kOrdinalRange, kOrdinals, kDocuments };
  Members members = Members::kOrdinalRange;
  FieldId field = 0;
  uint32_t lower = 0;
  uint32_t upper = 0;
};

struct Draft {
  Plan plan;
  std::vector<Clause> clauses;
  std::vector<Step> steps;
  std::vector<SetJob> sets;  // Their words are numbered from 0, as the clauses have them.
  uint32_t set_words = 0;

  std::vector<ClauseNote> notes;  // For each clause.
  std::vector<uint32_t> members;

  [[nodiscard]] PlanView view(const Pool& pool, const uint32_t* set_bits = nullptr) const {
    return {&plan, clauses.data(), steps.data(), pool.bytes().data(), set_bits};
  }

  // The ordinal or document at a place in a note's [lower, upper).
  [[nodiscard]] uint32_t member(const ClauseNote& note, uint32_t place) const {
    return note.members == ClauseNote::Members::kOrdinalRange ? place : members[place];
  }

  // Calls visit(index) for each clause directly under `parent`.
  template <class Visit>
  void for_each_child(uint32_t parent, Visit visit) const {
    for (uint32_t child = parent + 1; child < clauses[parent].end; child = clauses[child].end) visit(child);
  }
};

// One segment of a snapshot, on the device that is to search it.
struct Target {
  const LiveSegment* live = nullptr;
  size_t index = 0;
  const Residence* residence = nullptr;
  const uint32_t* deleted = nullptr;

  static Target of(const Snapshot& snapshot, size_t index, const Residence& residence) {
    const LiveSegment& live = snapshot.segments()[index];
    return {&live, index, &residence, Residence::deleted(live, residence.place())};
  }
  static Target on_host(const Snapshot& snapshot, size_t index) {
    return of(snapshot, index, Residence::on_host(*snapshot.segments()[index].segment));
  }

  [[nodiscard]] const Segment& segment() const { return *live->segment; }
};

}  // namespace warpdex
