// Three ways to answer score()'s questions about a document. Each is cheaper and higher than the one before,
// and because all run through the same arithmetic, the bounds hold to the bit.
//
// Each takes the terms that lead before `rank` as absent: a document that has one belongs to that lead.
#pragma once

#include "index/mapping/similarity.hpp"
#include "query/plan/plan.hpp"

namespace warpdex {

struct DocumentReader {
  PlanView plan;
  uint32_t document;
  uint32_t rank;

  [[nodiscard]] WARPDEX_PORTABLE float factor(const TermLeaf& term) const {
    return load(plan.pooled<float>(term.factors) + (term.norms == nullptr ? 1 : load(term.norms + document)));
  }

  [[nodiscard]] WARPDEX_PORTABLE float own_product(const TermLeaf& term, uint32_t frequency) const {
    return term.scoring == Scoring::kBm25 ? static_cast<float>(frequency) * factor(term)
                                          : vector_product(term.scoring, frequency);
  }

  // For a leaf that scores its weight.
  [[nodiscard]] WARPDEX_PORTABLE bool holds(const Clause& leaf) const {
    switch (leaf.kind) {
      case ClauseKind::kRange:
        return leaf.range.column.has_in(document, leaf.range.lower, leaf.range.upper);
      case ClauseKind::kPresent:
        return test_bit(leaf.present, document);
      case ClauseKind::kSet:
        return test_bit(plan.sets + leaf.number, document);
      default:
        return true;
    }
  }
};

// From the postings.
struct ExactReader : DocumentReader {
  static constexpr bool kExact = true;

  [[nodiscard]] WARPDEX_PORTABLE uint32_t frequency(const Clause& clause) const {
    return clause.lead < rank ? 0 : clause.term.list.frequency(document);
  }

  [[nodiscard]] WARPDEX_PORTABLE float product(const TermLeaf& term, uint32_t frequency) const {
    return own_product(term, frequency);
  }
};

// The same, once they have been looked up.
struct KnownReader : DocumentReader {
  static constexpr bool kExact = true;

  const uint32_t* frequencies;  // By clause.

  [[nodiscard]] WARPDEX_PORTABLE uint32_t frequency(const Clause& clause) const {
    return frequencies[&clause - plan.clauses];
  }

  [[nodiscard]] WARPDEX_PORTABLE float product(const TermLeaf& term, uint32_t frequency) const {
    return own_product(term, frequency);
  }
};

// From the filters.
struct BoundReader : DocumentReader {
  static constexpr bool kExact = false;

  [[nodiscard]] WARPDEX_PORTABLE uint32_t frequency(const Clause& clause) const {
    if (clause.lead < rank) return 0;
    const uint32_t found = clause.term.list.class_bound(document);
    return found == 0 ? 0 : clause.term.limits[found - 1];
  }

  [[nodiscard]] WARPDEX_PORTABLE float product(const TermLeaf& term, uint32_t frequency) const {
    return lesser(own_product(term, frequency), term.highest_product);
  }
};

// For any document at all.
struct CeilingReader {
  static constexpr bool kExact = false;

  PlanView plan;
  uint32_t rank;

  [[nodiscard]] WARPDEX_PORTABLE uint32_t frequency(const Clause& clause) const {
    return clause.lead < rank ? 0 : clause.term.limits.back();
  }
  [[nodiscard]] WARPDEX_PORTABLE static float product(const TermLeaf& term, uint32_t /*frequency*/) {
    return term.highest_product;
  }
  [[nodiscard]] WARPDEX_PORTABLE float factor(const TermLeaf& term) const {
    return load(plan.pooled<float>(term.factors) + 1);
  }
  [[nodiscard]] WARPDEX_PORTABLE static bool holds(const Clause& /*leaf*/) { return true; }
};

}  // namespace warpdex
