#include "query/plan/planner.hpp"

#include <algorithm>
#include <cstdlib>

#include "query/scoring/score.hpp"

namespace warpdex {
namespace {

// The constants below were chosen with bench/search.

// Leading with the scoring terms decodes about one in this many of their postings.
constexpr uint64_t kPruningGain = 4;

// Probes grow with the square of a query's length, and tiles in proportion.
const size_t kMostProbedSteps = getenv("MPS") ? atoi(getenv("MPS")) : 32;
const size_t kMostProbedStepsForLargeK = getenv("MPL") ? atoi(getenv("MPL")) : 16;
constexpr uint32_t kLargeK = 100;

// Past this many leads, ceilings come from the steps' sum, as evaluating each would take the square.
constexpr uint32_t kEvaluatedCeilings = 16;

// A range is swept by testing its column once it has one document in this many.
constexpr uint64_t kDenseRange = 16;

// Passing over this many documents costs as much as decoding a posting.
constexpr uint64_t kDocumentsPerPosting = 64;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

bool is_flat(const Draft& draft) {
  return draft.clauses[0].kind == ClauseKind::kBool &&
         std::ranges::all_of(std::span(draft.clauses).subspan(1), [](const Clause& each) {
           return each.kind == ClauseKind::kTerm && each.occur == Occur::kShould;
         });
}

}  // namespace

const Draft* Planner::plan(const Snapshot& snapshot, const WeightedQuery& query, const Target& target,
                           const Goal& goal) {
  const uint32_t skipped = goal.first_row - std::min(goal.first_row, target.live->first_row);
  if (skipped >= target.segment().documents()) return nullptr;
  if (!write_clauses(snapshot, query, target, factors_, pool_, draft_)) return nullptr;
  target_ = &target;
  Plan& plan = draft_.plan;
  plan = {.goal = goal,
          .flat = is_flat(draft_),
          .clauses = static_cast<uint32_t>(draft_.clauses.size()),
          .sweep = {},
          .first_document = skipped / 32 * 32,
          .documents = target.segment().documents(),
          .first_row = target.live->first_row,
          .deleted = target.deleted};
  draft_.steps.clear();
  cover_.clear();
  bounded_.clear();
  required_leaves_.clear();
  total_weight_ = 0;

  add_cover(0);
  std::ranges::sort(cover_);
  plan.ceiling = ceiling(0);
  const std::optional<float> uniform = uniform_score();
  const bool has_only_terms = std::ranges::all_of(
      cover_, [&](uint32_t leaf) { return draft_.clauses[leaf].kind == ClauseKind::kTerm; });
  // A few terms find their best k soonest by probing, which stops after the first k of each.
  const bool probes =
      has_only_terms && cover_.size() <= kMostProbedSteps && goal.kind == GoalKind::kBestScores;
  if (uniform && !(probes && preferred_ != Strategy::kSweep)) {
    plan_sweep(true);
    const auto is_all = [&](uint32_t leaf) { return draft_.clauses[leaf].kind == ClauseKind::kAll; };
    if (!plan.sweeps_everything || std::ranges::any_of(cover_, is_all)) {
      draft_.clauses.assign(1, {.end = 1, .weight = *uniform, .term = {}});
      plan.clauses = 1;
    }
  } else {
    add_bounds(0, {});
    plan.base += (total_weight_ + plan.base) * static_cast<float>(bounded_.size() + 8) * 0x1p-22F;
    choose_leads();
  }
  plan.flat = plan.flat && plan.strategy != Strategy::kSweep;
  plan_sets();
  return &draft_;
}

void Planner::choose_leads() {
  Plan& plan = draft_.plan;
  uint64_t scoring_postings = 0;
  for (const Bounded& term : bounded_)
    scoring_postings += term.step.bounds.back() > 0 ? term.step.list.count : 0;
  const bool prunes = plan.goal.kind == GoalKind::kBestScores;
  const bool leads_by_score = prunes && scoring_postings / kPruningGain < draft_.notes[0].matches;
  size_t covering_terms = 0;
  for (Bounded& term : bounded_) {
    term.leads = term.covers || (leads_by_score && term.step.bounds.back() > 0);
    covering_terms += term.covers ? 1 : 0;
  }
  const bool needs_sweep = covering_terms < cover_.size();
  const bool too_many = std::ranges::count(bounded_, true, &Bounded::leads) >= kNotLeading;

  if (preferred_ == Strategy::kSweep || (too_many && (needs_sweep || !prunes))) {
    plan_sweep(true);
    return;
  }
  order_steps();
  if (prunes && !needs_sweep && (too_many || prefers_tiles())) {
    plan.strategy = Strategy::kTiles;
    plan.cost = plan.documents / kDocumentsPerPosting;
    for (const Step& step : draft_.steps) plan.cost += step.list.count;
    return;
  }
  add_ceilings();
  if (needs_sweep && ceiling(plan.leads) >= plan.seed) plan_sweep(false);
}

void Planner::order_steps() {
  std::erase_if(bounded_, [](const Bounded& term) {
    return !term.leads && term.step.bounds.front() == 0 && term.step.bounds.back() == 0;
  });
  // Leads go by what they can add for each posting. Of the others, the required rule out the most.
  std::ranges::sort(bounded_, {}, [](const Bounded& term) {
    return std::tuple(!term.leads, term.leads ? 0 : term.step.bounds.front(), -term.merit,
                      term.step.list.count, term.step.clause);
  });
  draft_.steps.resize(bounded_.size());
  float later = 0;
  for (size_t index = bounded_.size(); index-- > 0;) {
    draft_.steps[index] = bounded_[index].step;
    draft_.steps[index].later = later;
    later += bounded_[index].step.bounds.back();
  }
  draft_.plan.steps = static_cast<uint32_t>(bounded_.size());
}

bool Planner::prefers_tiles() const {
  if (preferred_) return preferred_ == Strategy::kTiles;
  uint64_t postings = 0;
  for (const Step& step : draft_.steps) postings += step.list.count;
  const bool is_selective =
      draft_.notes[0].matches * kPruningGain < std::min<uint64_t>(postings, draft_.plan.documents);
  return !is_selective && draft_.steps.size() > (draft_.plan.goal.size > kLargeK ? kMostProbedStepsForLargeK
                                                                                 : kMostProbedSteps);
}

void Planner::add_ceilings() {
  Plan& plan = draft_.plan;
  float highest = plan.ceiling;
  for (uint32_t& rank = plan.leads; rank < plan.steps && bounded_[rank].leads; ++rank) {
    Step& step = draft_.steps[rank];
    if (rank > 0) {
      highest = rank < kEvaluatedCeilings ? ceiling(rank)
                                          : std::min(highest, plan.base + step.bounds.back() + step.later);
    }
    if (highest < plan.seed) break;
    step.ceiling = highest;
    draft_.clauses[step.clause].lead = static_cast<uint8_t>(rank);
    plan.cost += step.list.count;
  }
}

float Planner::ceiling(uint32_t rank) const {
  const CeilingReader reader{draft_.view(pool_), rank};
  return draft_.plan.flat ? score<true>(reader) : score<false>(reader);
}

void Planner::plan_sweep(bool with_terms) {
  Plan& plan = draft_.plan;
  if (!with_terms) {
    std::erase_if(cover_, [&](uint32_t leaf) { return draft_.clauses[leaf].kind == ClauseKind::kTerm; });
  }
  plan.strategy = Strategy::kSweep;
  plan.sweep_ceiling = ceiling(plan.leads);
  plan.sweeps_everything = std::ranges::any_of(cover_, [&](uint32_t leaf) {
    const ClauseKind kind = draft_.clauses[leaf].kind;
    return kind == ClauseKind::kAll || kind == ClauseKind::kPresent ||
           (kind == ClauseKind::kRange && draft_.notes[leaf].matches * kDenseRange > plan.documents);
  });
  plan.cost += plan.documents / kDocumentsPerPosting;
  for (const uint32_t leaf : cover_) plan.cost += draft_.notes[leaf].matches;
  if (plan.goal.kind == GoalKind::kBestScores && plan.steps == 0 && total_weight_ == 0) {
    plan.cost = plan.documents / kDocumentsPerPosting;  // Equal scores: it stops at the k-th match.
  }
  if (plan.sweeps_everything) return;
  plan.sweep = pool_union(cover_);

  // Whatever the sweep proposes is in its one source, which then needs no bitmap of its own.
  if (cover_.size() == 1 && plan.leads == 0 && std::ranges::count(required_leaves_, cover_[0]) > 0) {
    draft_.clauses[cover_[0]].kind = ClauseKind::kAll;
  }
}

void Planner::plan_sets() {
  draft_.sets.clear();
  draft_.set_words = 0;
  for (uint32_t at = 0; at < draft_.clauses.size(); ++at) {
    if (draft_.clauses[at].kind != ClauseKind::kSet) continue;
    draft_.clauses[at].number = draft_.set_words;
    draft_.sets.push_back({pool_union({&at, 1}), draft_.plan.documents, draft_.set_words});
    draft_.set_words += divide_up(draft_.plan.documents, 32U);
  }
}

ListUnion Planner::pool_union(std::span<const uint32_t> leaves) {
  lists_.clear();
  documents_.clear();
  for (const uint32_t leaf : leaves) {
    if (draft_.clauses[leaf].kind == ClauseKind::kTerm) {
      lists_.push_back(draft_.clauses[leaf].term.list);
      continue;
    }
    const ClauseNote& note = draft_.notes[leaf];
    for (uint32_t member = note.lower; member < note.upper; ++member) {
      const uint32_t number = draft_.member(note, member);
      if (note.members == ClauseNote::Members::kDocuments) {
        documents_.push_back(number);
      } else {
        lists_.push_back(target_->residence->list(note.field, number).list);
      }
    }
  }
  return {pool_.add<TermList>(lists_), static_cast<uint32_t>(lists_.size()), pool_.add<uint32_t>(documents_),
          static_cast<uint32_t>(documents_.size())};
}

// What follows reads the tree.

void Planner::add_cover(uint32_t at) {
  const Clause& clause = draft_.clauses[at];
  if (clause.kind == ClauseKind::kPhrase) {
    for (auto [term, end] = rarest_slot(at); term < end; ++term) cover_.push_back(term);
    return;
  }
  if (clause.end == at + 1) {
    cover_.push_back(at);
    return;
  }
  uint32_t rarest = 0;
  uint64_t any = 0;
  draft_.for_each_child(at, [&](uint32_t child) {
    const uint64_t matches = draft_.notes[child].matches;
    if (draft_.clauses[child].occur == Occur::kShould) any += matches;
    if (draft_.clauses[child].occur == Occur::kMust &&
        (rarest == 0 || matches < draft_.notes[rarest].matches)) {
      rarest = child;
    }
  });
  if (rarest != 0 && (clause.number == 0 || draft_.notes[rarest].matches <= any)) {
    add_cover(rarest);
    return;
  }
  draft_.for_each_child(at, [&](uint32_t child) {
    if (draft_.clauses[child].occur == Occur::kShould) add_cover(child);
  });
}

std::pair<uint32_t, uint32_t> Planner::rarest_slot(uint32_t phrase) const {
  std::pair<uint32_t, uint32_t> rarest;
  uint64_t least = std::numeric_limits<uint64_t>::max();
  const Clause* clauses = draft_.clauses.data();
  for (uint32_t first = phrase + 1, end = 0; first < clauses[phrase].end; first = end) {
    end = static_cast<uint32_t>(end_of_slot(clauses + first, clauses + clauses[phrase].end) - clauses);
    uint64_t postings = 0;
    for (uint32_t term = first; term < end; ++term) postings += clauses[term].term.list.count;
    if (postings < least) {
      least = postings;
      rarest = {first, end};
    }
  }
  return rarest;
}

// Whether the clause matches exactly the documents in its cover.
bool Planner::is_union(uint32_t at) const {
  const Clause& clause = draft_.clauses[at];
  if (!clause.is_group()) return clause.kind != ClauseKind::kPhrase;
  const bool has_one_child = draft_.clauses[at + 1].end == clause.end;
  bool all = clause.number <= 1;
  draft_.for_each_child(at, [&](uint32_t child) {
    all = all && (has_one_child || draft_.clauses[child].occur == Occur::kShould) && is_union(child);
  });
  return all;
}

// The score that all documents in the cover have, if they all match and there is one.
std::optional<float> Planner::uniform_score() const {
  uint32_t at = 0;
  while (draft_.clauses[at].kind == ClauseKind::kBool && draft_.clauses[at + 1].end == draft_.clauses[at].end)
    ++at;
  const bool is_constant = draft_.clauses[at].kind == ClauseKind::kConstant ||
                           (draft_.clauses[at].kind >= ClauseKind::kAll && !draft_.clauses[at].is_group());
  if ((is_constant || draft_.plan.ceiling == 0) && is_union(0)) return draft_.plan.ceiling;
  return std::nullopt;
}

void Planner::add_bounds(uint32_t at, Context context) {
  const Clause& clause = draft_.clauses[at];
  if (clause.kind == ClauseKind::kTerm) {
    add_term_bounds(at, context);
    return;
  }
  if (clause.kind == ClauseKind::kPhrase) {
    add_phrase_bounds(at, context);
    return;
  }
  if (clause.end == at + 1) {
    draft_.plan.base += clause.weight + context.flat;
    if (context.required) required_leaves_.push_back(at);
    return;
  }

  uint32_t optional = 0;
  uint32_t children = 0;
  draft_.for_each_child(at, [&](uint32_t child) {
    ++children;
    optional += draft_.clauses[child].occur == Occur::kShould ? 1 : 0;
  });
  const bool is_synonyms = clause.kind == ClauseKind::kSynonyms;
  const uint32_t least = is_synonyms ? 1 : clause.number;
  draft_.for_each_child(at, [&](uint32_t child) {
    const Occur occur = draft_.clauses[child].occur;
    if (occur == Occur::kMustNot) return;
    // BM25 is concave, so synonyms score at most the sum of what each would score alone.
    if (is_synonyms) draft_.clauses[child].weight = clause.weight;
    add_bounds(child,
               {.flat = context.flat + (clause.kind == ClauseKind::kConstant ? clause.weight : 0),
                .required = context.required && (occur == Occur::kMust || optional == least),
                .sufficient = context.sufficient && (children == 1 || (optional == children && least == 1))});
  });
}

// An exact phrase occurs no more often than any of its slots is filled, so one slot carries its bound.
void Planner::add_phrase_bounds(uint32_t at, Context context) {
  const Clause& phrase = draft_.clauses[at];
  const Clause* clauses = draft_.clauses.data();
  const uint32_t carrier = clauses[phrase.stacked ? at + 1 : rarest_slot(at).first].number;
  for (uint32_t term = at + 1; term < phrase.end; ++term) {
    const uint32_t position = clauses[term].number;
    const bool alone = (term == at + 1 || clauses[term - 1].number != position) &&
                       (term + 1 == phrase.end || clauses[term + 1].number != position);
    const bool carries = position == carrier;
    if (carries && phrase.number == 0) draft_.clauses[term].weight = phrase.weight;
    const float flat = context.flat + (phrase.number == 0 ? 0 : phrase.weight);
    add_term_bounds(term,
                    {.flat = carries ? flat : 0, .required = context.required && alone, .sufficient = false});
  }
}

void Planner::add_term_bounds(uint32_t at, Context context) {
  const Clause& clause = draft_.clauses[at];
  const ClauseNote& note = draft_.notes[at];
  const auto* factors = pool_.at<float>(clause.term.factors);
  const float highest = clause.term.highest_product;
  const std::array products = note.summary != nullptr
                                  ? note.summary->highest_products(factors)
                                  : std::array{factors[1], std::min(2 * factors[1], highest), highest};
  Step step{.list = clause.term.list, .flat = context.flat, .clause = at};
  step.bounds[0] = context.required ? -kInfinity : 0;
  for (uint32_t each = 0; each < kTopClass; ++each) {
    step.bounds[each + 1] = context.flat + bm25(clause.weight, 1, products[each]);
  }
  total_weight_ += clause.weight + context.flat;
  bounded_.push_back({.step = step,
                      .covers = std::ranges::binary_search(cover_, at),
                      .leads = false,
                      .merit = step.bounds.back() / static_cast<float>(step.list.count)});

  Plan& plan = draft_.plan;
  if (context.sufficient && note.summary != nullptr && plan.goal.kind == GoalKind::kBestScores &&
      plan.goal.below == Goal().below) {
    const float product = note.summary->product_reached_by(uint64_t{plan.goal.size} + note.deleted, factors);
    plan.seed = std::max(plan.seed, bm25(clause.weight, 1, product));
  }
}

}  // namespace warpdex
