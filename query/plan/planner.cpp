#include "query/plan/planner.hpp"

#include <algorithm>

#include "query/plan/cover.hpp"
#include "query/scoring/score.hpp"

namespace warpdex {
namespace {

// ./run bench shows what a change to the constants below does.

// Leading with the scoring terms decodes about one in this many of their postings.
constexpr uint64_t kPruningGain = 4;

// Probes grow with the square of a query's length, and tiles in proportion.
constexpr size_t kMostProbedSteps = 32;
constexpr size_t kMostProbedStepsForLargeK = 16;
constexpr size_t kMostProbedVectorSteps = 8;  // Weights do not level off as BM25 does, so they prune less.
constexpr uint32_t kLargeK = 100;

// Probing scores many documents before its threshold has risen. In a segment of few tiles, and with fewer
// postings than this for each term and hit, adding them all up costs less.
constexpr uint64_t kCheapPostings = 200;
constexpr uint32_t kFewDocuments = 65'536;

// On the host, pruning scores each hit term by term, and a few more documents beside it. These put that, and
// a pass over the documents' sums, in terms of adding up a posting.
constexpr uint64_t kPostingsPerRescoredTerm = 100;
constexpr uint64_t kDocumentsPerSummedPosting = 8;

// See Plan::skipped_share. More than 0.6 lets too many documents through to the filters.
constexpr float kSkippedShare = 0.48F;

// Past this many leads, ceilings come from the steps' sum, as evaluating each would take the square.
constexpr uint32_t kEvaluatedCeilings = 16;

// A range is swept by testing its column once it has one document in this many.
constexpr uint64_t kDenseRange = 16;

// Passing over this many documents costs as much as decoding a posting.
constexpr uint64_t kDocumentsPerPosting = 64;

// Whether the plan is given a far higher threshold than its segment could seed. Then probing scores little.
bool starts_high(const Plan& plan) {
  return plan.goal.minimum_score > 2 * plan.seed && !plan.goal.is_verified;
}

bool is_flat(const Draft& draft) {
  return draft.clauses[0].kind == ClauseKind::kBool && draft.clauses[0].number > 0 &&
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
  bounds_.clear();
  find_cover(draft_, cover_);
  plan.ceiling = ceiling(0);
  const std::optional<float> uniform = uniform_score(draft_);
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
    bounds_.assign(draft_, pool_);
    choose_leads();
  }
  plan.flat = plan.flat && plan.strategy != Strategy::kSweep && !goal.is_verified;
  plan_sets();
  return &draft_;
}

void Planner::choose_leads() {
  Plan& plan = draft_.plan;
  uint64_t scoring_postings = 0;
  for (const Step& step : bounds_.steps()) scoring_postings += step.bounds.back() > 0 ? step.list.count : 0;
  const bool prunes = plan.goal.kind == GoalKind::kBestScores;
  const bool leads_by_score = prunes && scoring_postings / kPruningGain < draft_.notes[0].matches;
  size_t covering_terms = 0;
  bounded_.clear();
  for (const Step& step : bounds_.steps()) {
    const bool covers = std::ranges::binary_search(cover_, step.clause);
    bounded_.push_back({.step = step,
                        .leads = covers || (leads_by_score && step.bounds.back() > 0),
                        .merit = step.bounds.back() / static_cast<float>(step.list.count)});
    covering_terms += covers ? 1 : 0;
  }
  const bool needs_sweep = covering_terms < cover_.size();
  const bool too_many = std::ranges::count(bounded_, true, &Bounded::leads) >= kNotLeading;

  if (preferred_ == Strategy::kSweep || (too_many && (needs_sweep || !prunes))) {
    plan_sweep(true);
    return;
  }
  order_steps();
  plan.adds_exactly = prunes && prefers_exact_sums();
  if (prunes && !needs_sweep && (too_many || plan.adds_exactly || prefers_tiles())) {
    plan.strategy = Strategy::kTiles;
    plan.skipped_share = kSkippedShare;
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

bool Planner::prefers_exact_sums() const {
  const Plan& plan = draft_.plan;
  if (preferred_ || target_->residence->place().gpu != Place::kHost || !plan.flat || plan.goal.is_verified ||
      draft_.clauses[0].number > 1 || starts_high(plan)) {
    return false;
  }
  uint64_t cost = plan.documents / kDocumentsPerSummedPosting;
  for (const Step& step : draft_.steps) cost += step.list.count;
  return cost < kPostingsPerRescoredTerm * plan.goal.size * draft_.steps.size();
}

bool Planner::prefers_tiles() const {
  if (preferred_) return preferred_ == Strategy::kTiles;
  uint64_t postings = 0;
  for (const Step& step : draft_.steps) postings += step.list.count;
  const bool is_selective =
      draft_.notes[0].matches * kPruningGain < std::min<uint64_t>(postings, draft_.plan.documents);
  const Plan& plan = draft_.plan;
  size_t most_probed = plan.goal.size > kLargeK ? kMostProbedStepsForLargeK : kMostProbedSteps;
  if (draft_.clauses[draft_.steps.front().clause].term.scoring != Scoring::kBm25)
    most_probed = kMostProbedVectorSteps;
  if (plan.flat && !starts_high(plan) && plan.documents <= kFewDocuments &&
      postings < kCheapPostings * plan.goal.size * draft_.steps.size())
    most_probed = 2;
  return !is_selective && draft_.steps.size() > most_probed;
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
  const float highest = draft_.plan.flat ? score<true>(reader) : score<false>(reader);
  return highest < 0 ? highest : std::min(highest + draft_.plan.goal.offset, draft_.plan.goal.highest);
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
  if (plan.goal.kind == GoalKind::kBestScores && !plan.goal.is_verified && plan.steps == 0 &&
      bounds_.terms_add_nothing()) {
    plan.cost = plan.documents / kDocumentsPerPosting;  // Equal scores: it stops at the k-th match.
  }
  if (plan.sweeps_everything) return;
  plan.sweep = pool_union(cover_);

  // Whatever the sweep proposes is in its one source, which then needs no bitmap of its own.
  if (cover_.size() == 1 && plan.leads == 0 && bounds_.is_required(cover_[0])) {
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
  runs_.clear();
  documents_.clear();
  for (const uint32_t leaf : leaves) {
    if (draft_.clauses[leaf].kind == ClauseKind::kTerm) {
      lists_.push_back(draft_.clauses[leaf].term.list);
      continue;
    }
    const ClauseNote& note = draft_.notes[leaf];
    if (note.members == ClauseNote::Members::kOrdinalRange) {
      runs_.push_back(target_->residence->run(note.field, note.lower, note.upper));
      continue;
    }
    for (uint32_t member = note.lower; member < note.upper; ++member) {
      const uint32_t number = draft_.member(note, member);
      if (note.members == ClauseNote::Members::kDocuments) {
        documents_.push_back(number);
      } else {
        lists_.push_back(target_->residence->list(note.field, number).list);
      }
    }
  }
  return {pool_.add<TermList>(lists_),     static_cast<uint32_t>(lists_.size()),
          pool_.add<ListRun>(runs_),       static_cast<uint32_t>(runs_.size()),
          pool_.add<uint32_t>(documents_), static_cast<uint32_t>(documents_.size())};
}

}  // namespace warpdex
