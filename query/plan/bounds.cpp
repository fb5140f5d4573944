#include "query/plan/bounds.hpp"

#include <algorithm>

#include "query/plan/cover.hpp"

namespace warpdex {

void Bounds::assign(Draft& draft, const Pool& pool) {
  clear();
  draft_ = &draft;
  pool_ = &pool;
  draft.plan.base = draft.plan.goal.offset;
  add(0, {});
  if (!(total_weight_ < 1e37F))
    throw InputError("the query's weights and the documents' multiply to more than 1e37");
  // Strategies add bounds in float and in their own order, and each rounding can lose 2^-24 of the whole.
  draft.plan.base += (total_weight_ + draft.plan.base) * static_cast<float>(steps_.size() + 8) * 0x1p-22F;
}

void Bounds::add(uint32_t at, Context context) {
  const Clause& clause = draft_->clauses[at];
  if (clause.kind == ClauseKind::kTerm) {
    add_term(at, context);
    return;
  }
  if (clause.kind == ClauseKind::kPhrase) {
    add_phrase(at, context);
    return;
  }
  if (clause.end == at + 1) {
    draft_->plan.base += clause.weight + context.flat;
    if (context.required) required_leaves_.push_back(at);
    return;
  }

  uint32_t optional = 0;
  uint32_t children = 0;
  draft_->for_each_child(at, [&](uint32_t child) {
    ++children;
    optional += draft_->clauses[child].occur == Occur::kShould ? 1 : 0;
  });
  const bool is_synonyms = clause.kind == ClauseKind::kSynonyms;
  const uint32_t least = is_synonyms ? 1 : clause.number;
  draft_->for_each_child(at, [&](uint32_t child) {
    const Occur occur = draft_->clauses[child].occur;
    if (occur == Occur::kMustNot) return;
    // BM25 is concave, so synonyms score at most the sum of what each would score alone.
    if (is_synonyms) draft_->clauses[child].weight = clause.weight;
    add(child, {.flat = context.flat + (clause.kind == ClauseKind::kConstant ? clause.weight : 0),
                .required = context.required && (occur == Occur::kMust || optional == least),
                .sufficient = context.sufficient && (children == 1 || (optional == children && least == 1))});
  });
}

// An exact phrase occurs no more often than any of its slots is filled, so one slot carries its bound.
void Bounds::add_phrase(uint32_t at, Context context) {
  const Clause& phrase = draft_->clauses[at];
  const Clause* clauses = draft_->clauses.data();
  const uint32_t carrier = clauses[phrase.stacked ? at + 1 : rarest_slot(*draft_, at).first].number;
  for (uint32_t term = at + 1; term < phrase.end; ++term) {
    const uint32_t position = clauses[term].number;
    const bool alone = (term == at + 1 || clauses[term - 1].number != position) &&
                       (term + 1 == phrase.end || clauses[term + 1].number != position);
    const bool carries = position == carrier;
    if (carries && phrase.number == 0) draft_->clauses[term].weight = phrase.weight;
    const float flat = context.flat + (phrase.number == 0 ? 0 : phrase.weight);
    add_term(term, {.flat = carries ? flat : 0, .required = context.required && alone, .sufficient = false});
  }
}

void Bounds::add_term(uint32_t at, Context context) {
  const Clause& clause = draft_->clauses[at];
  const ClauseNote& note = draft_->notes[at];
  Step& step = steps_.emplace_back();
  step.list = clause.term.list;
  step.flat = context.flat;
  step.clause = at;
  step.bounds[0] = context.required ? -std::numeric_limits<float>::infinity() : 0;
  for (uint32_t each = 0; each < kTopClass; ++each) {
    step.bounds[each + 1] =
        context.flat + score_of_product(clause.term.scoring, clause.weight, note.highest_products[each]);
  }
  total_weight_ += std::max(clause.weight + context.flat, step.bounds.back());

  Plan& plan = draft_->plan;
  if (context.sufficient && note.summary != nullptr && plan.goal.kind == GoalKind::kBestScores &&
      plan.goal.below == Goal().below && !plan.goal.is_verified) {
    const uint64_t depth = uint64_t{plan.goal.size} + note.deleted;
    const uint32_t code = note.summary->code_reached_by(depth);
    const float product =
        code != 0 ? vector_product(clause.term.scoring, code)
                  : note.summary->product_reached_by(depth, pool_->at<float>(clause.term.factors));
    plan.seed = std::max(plan.seed, score_of_product(clause.term.scoring, clause.weight, product));
  }
}

}  // namespace warpdex
