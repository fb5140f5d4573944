// The search kernel: a strategy proposes, the funnel tests, a collector keeps. A virtual block is a Task.
#pragma once

#include <type_traits>

#include "query/gpu/collectors.hpp"
#include "query/gpu/funnel.hpp"
#include "query/gpu/probe.hpp"
#include "query/gpu/sweep.hpp"
#include "query/gpu/tiles.hpp"

namespace warpdex {

template <class Lanes, Strategy kStrategy, GoalKind kGoal, bool kFlat>
class SearchKernel : public BlockChain<SearchKernel<Lanes, kStrategy, kGoal, kFlat>, Lanes> {
  static constexpr bool kHasTile = kStrategy != Strategy::kProbe;

 public:
  // Tiles are limited by shared memory, and probes by registers.
  static constexpr uint32_t kThreads = kHasTile ? kMostThreads : 128;
  static constexpr uint32_t kBlocksPerMultiprocessor = kHasTile ? kTiledBlocks : kFlat ? 10 : 8;

  using Arguments = SearchArguments;
  using Collector = std::conditional_t<
      kGoal == GoalKind::kTally, BlockTally<Lanes, kThreads>,
      BlockTop<Lanes, kThreads, std::conditional_t<kGoal == GoalKind::kSorted, ByFields, ByScore>>>;
  using OwnFunnel = Funnel<Lanes, kThreads, kFlat, Collector>;

  // The collector's keys follow it.
  struct alignas(16) Shared : ChainShared {
    BatchPlan plan;
    std::array<Clause, kStagedClauses> clauses;
    std::array<Step, kStagedClauses> steps;
    Collector::Shared collector;
    OwnFunnel::Shared funnel;
    std::array<WarpScratch, kThreads / kWarpLanes> scratch;
    std::array<Tile, kHasTile ? 1 : 0> tile;
  };

  WARPDEX_COOPERATIVE SearchKernel(const Arguments& arguments, Shared& shared)
      : arguments_(arguments), shared_(shared) {}

  WARPDEX_COOPERATIVE void init() {
    if (Lanes::thread() == 0) shared_.funnel.proposed_count = shared_.funnel.promising_count = 0;
    if constexpr (kHasTile) clear_tile<Lanes, kThreads>(shared_.tile[0]);
  }

  // Only the commonest kernel gains enough from a second, unchecked copy of itself to be worth its size.
  [[nodiscard]] WARPDEX_COOPERATIVE bool is_partial(uint32_t block) const {
    const Task& task = arguments_.tasks[block];
    return !kIsAlwaysStaged || task.end - task.begin < arguments_.plans[task.plan].plan.documents;
  }

  template <bool kBoundsCheck>
  WARPDEX_COOPERATIVE void process_block(uint32_t block) {
    const Task task = arguments_.tasks[block];
    const PlanView plan = stage(arguments_.plans[task.plan]);
    Collector collector(arguments_, shared_.collector, &shared_ + 1, plan,
                        arguments_.outputs[shared_.plan.output]);
    collector.start();
    OwnFunnel funnel(shared_.funnel, plan, collector);
    WarpScratch& scratch = shared_.scratch[Lanes::warp()];
    if constexpr (kStrategy == Strategy::kTiles) {
      TileAdder<Lanes, kThreads, OwnFunnel>(funnel, shared_.tile[0]).run(task, scratch);
    } else {
      probe<Lanes, kThreads, kBoundsCheck>(funnel, task, scratch);
    }
    if constexpr (kStrategy == Strategy::kSweep)
      sweep<Lanes, kThreads>(funnel, task, shared_.tile[0], scratch);
    collector.template finish<SearchKernel>(task.part);
  }

 private:
  // Then the compiler knows that the plan is in shared memory.
  static constexpr bool kIsAlwaysStaged = kFlat && kStrategy == Strategy::kProbe;

  template <class T>
  WARPDEX_COOPERATIVE static void copy(T* to, const T* from, uint32_t count) {
    using Word [[gnu::may_alias]] = uint32_t;
    for (uint32_t word = Lanes::thread(); word < count * sizeof(T) / sizeof(Word); word += kThreads) {
      reinterpret_cast<Word*>(to)[word] = reinterpret_cast<const Word*>(from)[word];
    }
  }

  WARPDEX_COOPERATIVE PlanView stage(const BatchPlan& plan) {
    const EllpackView<Clause>& matrix = arguments_.clauses[plan.width_class];
    PlanView view{&shared_.plan.plan, &matrix(plan.row, 0),
                  arguments_.steps[plan.width_class] + matrix.index(plan.row, 0), arguments_.pool,
                  arguments_.sets + plan.first_set_word};
    copy(&shared_.plan, &plan, 1);
    if (kIsAlwaysStaged || plan.plan.clauses <= kStagedClauses) {
      copy(shared_.clauses.data(), view.clauses, plan.plan.clauses);
      copy(shared_.steps.data(), view.steps, plan.plan.steps);
      view.clauses = shared_.clauses.data();
      view.steps = shared_.steps.data();
    }
    Lanes::sync();
    return view;
  }

  const Arguments& arguments_;
  Shared& shared_;
};

// Calls launch.template operator()<Kernel>() with the kernel of that kind.
template <class Lanes, class Launch>
void with_search_kernel(KernelKind kind, Launch launch) {
  using enum Strategy;
  using enum GoalKind;
  switch (kind) {
    case KernelKind::kFlatProbe:
      return launch.template operator()<SearchKernel<Lanes, kProbe, kBestScores, true>>();
    case KernelKind::kFlatTiles:
      return launch.template operator()<SearchKernel<Lanes, kTiles, kBestScores, true>>();
    case KernelKind::kProbe:
      return launch.template operator()<SearchKernel<Lanes, kProbe, kBestScores, false>>();
    case KernelKind::kTiles:
      return launch.template operator()<SearchKernel<Lanes, kTiles, kBestScores, false>>();
    case KernelKind::kSweep:
      return launch.template operator()<SearchKernel<Lanes, kSweep, kBestScores, false>>();
    case KernelKind::kSortedProbe:
      return launch.template operator()<SearchKernel<Lanes, kProbe, kSorted, false>>();
    case KernelKind::kSortedSweep:
      return launch.template operator()<SearchKernel<Lanes, kSweep, kSorted, false>>();
    case KernelKind::kTallyProbe:
      return launch.template operator()<SearchKernel<Lanes, kProbe, kTally, false>>();
    case KernelKind::kTallySweep:
      return launch.template operator()<SearchKernel<Lanes, kSweep, kTally, false>>();
  }
}

}  // namespace warpdex
