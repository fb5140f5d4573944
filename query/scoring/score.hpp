// The one function that defines results. Leaves score in float and sums are taken in double, in query order,
// as Lucene takes them.
#pragma once

#include "query/scoring/phrase.hpp"
#include "query/scoring/readers.hpp"

namespace warpdex {

template <class Reader>
WARPDEX_PORTABLE float term_score(const Clause& clause, const Reader& reader) {
  const uint32_t frequency = reader.frequency(clause);
  if (frequency == 0) return kNoMatch;
  return clause.weight == 0
             ? 0
             : score_of_product(clause.term.scoring, clause.weight, reader.product(clause.term, frequency));
}

template <class Reader>
WARPDEX_PORTABLE float summed_frequency(const Clause* begin, const Clause* end, const Reader& reader) {
  uint64_t sum = 0;
  for (const Clause* term = begin; term < end; ++term) sum += reader.frequency(*term);
  return static_cast<float>(sum);
}

// Of a kSynonyms or a kPhrase.
template <class Reader>
WARPDEX_PORTABLE float joint_frequency(const Clause& leaf, const Reader& reader) {
  const Clause* begin = &leaf + 1;
  const Clause* end = reader.plan.clauses + leaf.end;
  if (leaf.kind == ClauseKind::kSynonyms) return summed_frequency(begin, end, reader);
  if constexpr (Reader::kExact) {
    return leaf.number == 0 ? exact_phrase_frequency(begin, end, reader.document)
                            : sloppy_phrase_frequency(begin, end, reader.document, leaf.number);
  } else {
    float bound = 0;
    for (const Clause* slot = begin; slot < end; slot = end_of_slot(slot, end)) {
      const float filled = summed_frequency(slot, end_of_slot(slot, end), reader);
      if (filled == 0) return 0;
      if (slot == begin || leaf.number != 0) {
        bound += filled;
      } else if (!leaf.stacked) {
        bound = lesser(bound, filled);
      }
    }
    return bound;
  }
}

template <class Reader>
WARPDEX_PORTABLE float leaf_score(const Clause& leaf, const Reader& reader) {
  if (leaf.kind == ClauseKind::kTerm) return term_score(leaf, reader);
  if (leaf.kind != ClauseKind::kSynonyms && leaf.kind != ClauseKind::kPhrase) {
    return reader.holds(leaf) ? leaf.weight : kNoMatch;
  }
  const float frequency = joint_frequency(leaf, reader);
  return frequency == 0 ? kNoMatch : bm25(leaf.weight, frequency, reader.factor((&leaf + 1)->term));
}

// A group whose clauses are being scored.
struct OpenGroup {
  double sum;  // For kBest, of all but the best.
  float best;
  uint32_t should_matches;
  uint32_t clause;

  WARPDEX_PORTABLE void add(const Clause& group, const Clause& child, float score) {
    should_matches += child.occur == Occur::kShould ? 1 : 0;
    sum += group.kind == ClauseKind::kBest ? lesser(best, score) : score;
    best = greater(best, score);
  }

  [[nodiscard]] WARPDEX_PORTABLE float close(const Clause& group) const {
    if (should_matches < group.number) return kNoMatch;
    if (group.kind == ClauseKind::kConstant) return group.weight;
    return static_cast<float>(group.kind == ClauseKind::kBest ? best + sum * group.weight : sum);
  }
};

template <class Reader>
WARPDEX_PORTABLE_CALL float tree_score(const Reader reader) {
  const Clause* clauses = reader.plan.clauses;
  std::array<OpenGroup, kPlanDepth> outer;  // NOLINT(*-member-init): a stack.
  OpenGroup open{};
  uint32_t depth = 0;
  for (uint32_t at = 0;; at = clauses[at].end) {
    // A bound cannot prove that an exclusion matches, so it passes over them.
    const auto is_skipped = [&] { return !Reader::kExact && clauses[at].occur == Occur::kMustNot; };
    for (; clauses[at].is_group() && !is_skipped(); ++at) {
      outer[depth++] = open;
      open = {0, 0, 0, at};
    }
    float score = is_skipped() ? kNoMatch : leaf_score(clauses[at], reader);
    for (;; open = outer[--depth]) {
      if (depth == 0) return score;
      const Clause& child = clauses[at];
      const Clause& group = clauses[open.clause];
      if (child.occur == (score < 0 ? Occur::kMust : Occur::kMustNot)) {
        score = kNoMatch;
      } else {
        if (score >= 0) open.add(group, child, score);
        if (child.end < group.end) break;
        score = open.close(group);
      }
      at = open.clause;
    }
  }
}

// The document's score, or kNoMatch. With kFlat, which the plan must allow, the tree is known to be one kBool
// of kShould terms, and nothing else is compiled in.
template <bool kFlat, class Reader>
WARPDEX_PORTABLE float score(const Reader& reader) {
  if constexpr (kFlat) {
    double sum = 0;
    uint32_t matches = 0;
    for (uint32_t at = 1; at < reader.plan->clauses; ++at) {
      const float own = term_score(reader.plan.clauses[at], reader);
      if (own < 0) continue;
      sum += own;
      ++matches;
    }
    return matches >= reader.plan.clauses[0].number ? static_cast<float>(sum) : kNoMatch;
  } else {
    return tree_score(reader);
  }
}

}  // namespace warpdex
