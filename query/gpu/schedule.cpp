#include "query/gpu/schedule.hpp"

namespace warpdex {
namespace {

// A batch is cut into about this many tasks for each multiprocessor, but none of fewer postings than this.
// Chosen with bench/search.
constexpr double kTasksPerMultiprocessor = 32;
constexpr uint64_t kLeastTaskCost = 1024;
constexpr uint32_t kLeastTaskDocuments = 1024;

// Each part of a tiled plan starts by scoring many documents. So it may be this much larger, to keep a usual
// plan in fewer parts.
constexpr uint64_t kTiledTaskFactor = 2;

// Aggregations are cut finer, so that few run at a time and their counters stay in the GPU's cache.
constexpr uint64_t kMostAggregatedCost = 200'000;

// One block merges a plan's parts.
constexpr uint32_t kMostMergedKeys = 32'768;
constexpr uint32_t kMostParts = 1024;

KernelKind kernel_for(const Plan& plan) {
  const bool sweeps = plan.strategy == Strategy::kSweep;
  if (plan.goal.kind == GoalKind::kTally) return sweeps ? KernelKind::kTallySweep : KernelKind::kTallyProbe;
  if (plan.goal.kind == GoalKind::kSorted)
    return sweeps ? KernelKind::kSortedSweep : KernelKind::kSortedProbe;
  if (sweeps) return KernelKind::kSweep;
  if (plan.strategy == Strategy::kTiles) return plan.flat ? KernelKind::kFlatTiles : KernelKind::kTiles;
  return plan.flat && plan.clauses <= kStagedClauses ? KernelKind::kFlatProbe : KernelKind::kProbe;
}

}  // namespace

// Dear plans go first, and in parts, so that the batch does not end on one of them.
void Schedule::cut(std::span<const BatchPlan> plans, std::span<Output> outputs, uint32_t multiprocessors,
                   double batch_share) {
  uint64_t total_cost = 0;
  order_.clear();
  for (const BatchPlan& each : plans) {
    total_cost += each.plan.cost;
    order_.emplace_back(each.plan.cost, static_cast<uint32_t>(order_.size()));
  }
  std::ranges::sort(order_, std::greater());
  const double wanted_tasks = kTasksPerMultiprocessor * multiprocessors * batch_share;
  const auto task_cost = static_cast<uint64_t>(static_cast<double>(total_cost) / wanted_tasks);
  const uint64_t tiled_cost = std::clamp(total_cost / plans.size(), task_cost, kTiledTaskFactor * task_cost);

  for (KernelWork& work : work_) {
    work.tasks.clear();
    work.key_capacity = 0;
  }
  for (const auto& [cost, index] : order_) {
    const Plan& plan = plans[index].plan;
    KernelWork& work = work_[static_cast<size_t>(kernel_for(plan))];
    uint32_t most_parts = kMostParts;
    if (plan.goal.kind != GoalKind::kTally) {
      // The parts of a tiled plan should all run at once.
      if (plan.strategy == Strategy::kTiles) most_parts = kTiledBlocks * multiprocessors;
      most_parts = std::clamp(kMostMergedKeys / plan.goal.size, 2U, most_parts);
      work.key_capacity = std::max(work.key_capacity, crowded_size(plan.goal.size) + kMostThreads);
      work.key_words = key_words(plan.goal.kind);
    }
    const bool aggregates = plan.goal.kind == GoalKind::kTally && plan.goal.detail_count > 0;
    uint64_t part_cost = std::max(kLeastTaskCost, plan.strategy == Strategy::kTiles ? tiled_cost : task_cost);
    if (aggregates) part_cost = std::min(part_cost, kMostAggregatedCost);
    const auto parts = static_cast<uint32_t>(std::clamp<uint64_t>(cost / part_cost, 1, most_parts));
    const uint32_t size =
        divide_up(plan.documents - plan.first_document, parts * kLeastTaskDocuments) * kLeastTaskDocuments;
    for (uint32_t begin = plan.first_document; begin < plan.documents; begin += size) {
      work.tasks.push_back(
          {index, begin, std::min(begin + size, plan.documents), outputs[plans[index].output].parts++});
    }
  }
}

}  // namespace warpdex
