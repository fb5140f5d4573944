// The two tests that a proposed document goes through on either device, the cheap one first. `rank` is that
// of the lead that proposed it. A collector has may_admit(document, bound), and admits(document, score).
#pragma once

#include "query/scoring/score.hpp"
#include "query/scoring/verifier.hpp"

namespace warpdex {

WARPDEX_PORTABLE bool is_live(const PlanView& plan, uint32_t document) {
  return plan->deleted == nullptr || !test_bit(plan->deleted, document);
}

// Reads filters, norms and columns, but no postings.
template <bool kFlat, class Collector>
WARPDEX_PORTABLE bool is_promising(const PlanView& plan, uint32_t document, uint32_t rank,
                                   const Collector& collector) {
  if (!is_live(plan, document)) return false;
  if (!kFlat && plan->goal.is_verified) return collector.may_admit(document, verified_bound(plan, document));
  const float bound = score<kFlat>(BoundReader{{plan, document, rank}});
  return bound >= plan->goal.minimum_score && collector.may_admit(document, bound);
}

// Whether the collector is to have a live document that scores this.
template <class Collector>
WARPDEX_PORTABLE bool is_hit(const PlanView& plan, uint32_t document, uint32_t rank, float exact,
                             const Collector& collector) {
  if (exact < plan->goal.minimum_score || !collector.admits(document, exact)) return false;
  for (uint32_t earlier = 0; earlier < rank; ++earlier) {
    if (plan.steps[earlier].list.find(document).index != kNotFound) return false;
  }
  return true;
}

// The score of a live document that the collector is to have, or else kNoMatch.
template <bool kFlat, class Collector>
WARPDEX_PORTABLE float confirm(const PlanView& plan, uint32_t document, uint32_t rank,
                               const Collector& collector) {
  const float exact = !kFlat && plan->goal.is_verified ? verified_score(plan, document)
                                                       : score<kFlat>(ExactReader{{plan, document, rank}});
  return is_hit(plan, document, rank, exact, collector) ? exact : kNoMatch;
}

// Whether every live document that is swept matches, so that a tally needs no test at all.
WARPDEX_PORTABLE bool sweep_is_exact(const PlanView& plan) {
  return plan.clauses[0].kind == ClauseKind::kAll && plan.clauses[0].weight >= plan->goal.minimum_score;
}

}  // namespace warpdex
