// Scores that come from the documents themselves, for joins. The plan's clauses then only bound them.
#pragma once

#include "query/expansion/edit_distance.hpp"
#include "query/plan/plan.hpp"
#include "query/scoring/levenshtein.hpp"

namespace warpdex {

// Its columns rise.
struct SparseRow {
  const uint32_t* columns;
  const double* values;
  uint32_t size;
};

// Calls visit(place in a, place in b) for each column that both rows have, in order.
template <class Visit>
WARPDEX_PORTABLE void for_each_shared(const SparseRow& a, const SparseRow& b, Visit visit) {
  for (uint32_t in_a = 0, in_b = 0; in_a < a.size && in_b < b.size;) {
    const uint32_t column_a = load(a.columns + in_a);
    const uint32_t column_b = load(b.columns + in_b);
    if (column_a == column_b) visit(in_a, in_b);
    in_a += column_a <= column_b ? 1 : 0;
    in_b += column_b <= column_a ? 1 : 0;
  }
}

WARPDEX_PORTABLE uint32_t count_shared(const SparseRow& a, const SparseRow& b) {
  uint32_t shared = 0;
  for_each_shared(a, b, [&](uint32_t /*in_a*/, uint32_t /*in_b*/) { ++shared; });
  return shared;
}

// What rules most strings out unread.
struct StringSketch {
  uint64_t signature;
  uint32_t length;

  WARPDEX_PORTABLE static StringSketch of(std::string_view text) {
    return {term_signature(text), CodePoints(text).left()};
  }

  // No more characters than this can go unedited from one string to the other.
  [[nodiscard]] WARPDEX_PORTABLE uint32_t most_kept(const StringSketch& other) const {
    return lesser(length - count_ones(signature & ~other.signature),
                  other.length - count_ones(other.signature & ~signature));
  }
};

struct Verifier {
  enum class Kind : uint8_t {
    kDotProduct,
    kDice,  // It ranks as Jaccard does, and has a closer bound that is a sum.
    kEdit,  // 1 - distance / the longer length.
  };
  Kind kind;

  // By row of the snapshot: a matrix or, for kEdit, strings.
  const uint64_t* starts;
  const uint32_t* columns;
  const double* values;
  const char* bytes;
  const StringSketch* sketches;

  // The query, in the pool.
  uint32_t size;
  uint32_t own_columns;
  uint32_t own_values;
  LevenshteinPattern pattern;
  StringSketch sketch;
};

WARPDEX_PORTABLE float verified_bound(const PlanView& plan, uint32_t document) {
  const Verifier& verifier = *plan.pooled<Verifier>(plan->goal.details);
  if (verifier.kind != Verifier::Kind::kEdit) return plan->ceiling;
  const StringSketch other = verifier.sketches[plan->first_row + document];
  return static_cast<float>(verifier.sketch.most_kept(other)) /
         static_cast<float>(greater(other.length, verifier.sketch.length));
}

WARPDEX_PORTABLE_CALL float verified_score(const PlanView plan, uint32_t document) {
  const Verifier& verifier = *plan.pooled<Verifier>(plan->goal.details);
  const uint64_t start = load(verifier.starts + plan->first_row + document);
  const auto size = static_cast<uint32_t>(load(verifier.starts + plan->first_row + document + 1) - start);
  if (verifier.kind == Verifier::Kind::kEdit) {
    const CodePoints text({verifier.bytes + start, size});
    const auto longer = static_cast<float>(greater(text.left(), verifier.pattern.length));
    return (longer - static_cast<float>(verifier.pattern.distance(plan.pool, text))) / longer;
  }
  const SparseRow query{plan.pooled<uint32_t>(verifier.own_columns), plan.pooled<double>(verifier.own_values),
                        verifier.size};
  const SparseRow row{verifier.columns + start, verifier.values + start, size};
  if (verifier.kind == Verifier::Kind::kDice) {
    return static_cast<float>(2 * count_shared(query, row)) / static_cast<float>(query.size + row.size);
  }
  double sum = 0;
  for_each_shared(query, row, [&](uint32_t own, uint32_t other) {
    sum += load(query.values + own) * load(row.values + other);
  });
  return static_cast<float>(sum);
}

}  // namespace warpdex
