#include "query/cpu/cpu_driver.hpp"

#include "query/cpu/collectors.hpp"
#include "query/cpu/traversal.hpp"
#include "query/expansion/scan.hpp"

namespace warpdex {
namespace {

class CpuDriver final : public Driver {
 public:
  explicit CpuDriver(std::optional<Strategy> preferred) : Driver({}, preferred) {}

  Ticket open(const Goal& goal) override {
    close();
    starts_.push_back(words_.size());
    words_.resize(words_.size() + size_t{goal.size} * key_words(goal.kind));
    open_ = goal.kind;
    best_.reset(goal.size);
    sorted_.reset(goal.size);
    return static_cast<Ticket>(starts_.size() - 1);
  }

  void add(const Draft& draft) override {
    sets_.resize(draft.set_words);
    const PlanView plan = draft.view(planner().pool(), sets_.data());
    for (const SetJob& job : draft.sets) {
      fill_union_bits(plan.pool, job.sources, 0, job.documents,
                      std::span(sets_).subspan(job.first_word, divide_up(job.documents, 32U)));
    }
    if (plan->goal.kind == GoalKind::kTally) {
      HostTally tally(plan, newest());
      traverse<false>(plan, tally);
    } else if (plan->goal.kind == GoalKind::kSorted) {
      sorted_.start(plan);
      traverse<false>(plan, sorted_);
    } else {
      best_.start(plan);
      plan->flat ? traverse<true>(plan, best_) : traverse<false>(plan, best_);
    }
    pool_bytes_ = planner().pool().bytes().size();
  }

  [[nodiscard]] bool is_full() const override {
    return words_.size() * sizeof(uint64_t) + pool_bytes_ > kFullBytes;
  }

  void run(double /*batch_share*/) override { close(); }

  [[nodiscard]] std::span<const uint64_t> result(Ticket ticket) const override {
    const size_t end = ticket + 1 < starts_.size() ? starts_[ticket + 1] : words_.size();
    return std::span(words_).subspan(starts_[ticket], end - starts_[ticket]);
  }

  void clear() override {
    open_.reset();
    starts_.clear();
    words_.clear();
    pool_bytes_ = 0;
    planner().reset();
  }

  void scan(ScanBatch& batch) override {
    constexpr uint32_t kTermsAtOnce = TraversalScratch::kWindow;  // They stay in cache for all the patterns.
    for (uint32_t first = 0; first < batch.vocabulary.size(); first += kTermsAtOnce) {
      for (uint32_t index = 0; index < batch.patterns.size(); ++index) {
        if (batch.matches.size() > batch.most_matches) throw TooManyExpansions();
        const Pattern& pattern = batch.patterns[index];
        const uint32_t begin = std::max(first, pattern.lower);
        const uint32_t end = std::min(first + kTermsAtOnce, pattern.upper);
        if (begin >= end) continue;
        const auto test = [&](uint32_t ordinal) {
          const uint32_t edits = match_pattern(pattern, batch.texts[index], batch.vocabulary[ordinal]);
          if (edits != kNotFound) batch.matches.push_back({index, ordinal, edits});
        };
        if (pattern.kind == Pattern::Kind::kFuzzy) {
          Proposals close{scratch_.documents.data(), nullptr, 0};
          find_close_signatures({batch.signatures + begin, end - begin}, pattern.signature, pattern.edits,
                                close);
          for (const uint32_t place : std::span(close.documents, close.count)) test(begin + place);
        } else {
          for (uint32_t ordinal = begin; ordinal < end; ++ordinal) {
            if (pattern.may_match(batch.signatures[ordinal])) test(ordinal);
          }
        }
      }
    }
    if (batch.matches.size() > batch.most_matches) throw TooManyExpansions();
  }

 private:
  static constexpr size_t kFullBytes = size_t{1} << 20;

  template <bool kFlat, class Collector>
  void traverse(const PlanView& plan, Collector& collector) {
    Traversal<kFlat, Collector>(plan, collector, scratch_).run();
  }

  std::span<uint64_t> newest() { return std::span(words_).subspan(starts_.back()); }

  void close() {
    if (open_ == GoalKind::kBestScores) best_.write(newest());
    if (open_ == GoalKind::kSorted) sorted_.write(newest());
    open_.reset();
  }

  std::optional<GoalKind> open_;
  std::vector<size_t> starts_;
  std::vector<uint64_t> words_;
  std::vector<uint32_t> sets_;
  size_t pool_bytes_ = 0;
  HostTop<ByScore> best_;
  HostTop<ByFields> sorted_;
  TraversalScratch scratch_;
};

}  // namespace

std::unique_ptr<Driver> make_cpu_driver(std::optional<Strategy> preferred) {
  return std::make_unique<CpuDriver>(preferred);
}

}  // namespace warpdex
