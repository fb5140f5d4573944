#include "query/batches/workers.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "base/counted.hpp"
#include "query/cpu/cpu_driver.hpp"
#include "query/gpu/kernel_driver.hpp"
#include "query/gpu/staging.hpp"

namespace warpdex {
namespace {

// A batch is cut into chunks, each of which one thread plans, launches and reads back on its own stream. That
// alone overlaps the host's work with the GPU's. Chosen with bench/search.
constexpr size_t kLeastGpuChunk = 32;
constexpr size_t kMostGpuChunk = 2048;
constexpr size_t kMostCpuChunk = 16;
constexpr size_t kChunksPerThread = 4;

// TBB makes a caller wait when the arena has no place for it, so there are places for this many.
constexpr size_t kCallers = 16;

}  // namespace

struct Workers::Worker {
  explicit Worker(std::atomic<size_t>& workers) : counted(workers) { counted.add(1); }

  Counted counted;
  std::unique_ptr<Driver> cpu = make_cpu_driver();
  std::unique_ptr<Driver> gpu;
  Passes passes{*cpu};
};

Workers::Workers(size_t threads, Place gpu_place)
    : threads_(threads), gpu_place_(gpu_place), arena_(static_cast<int>(threads - 1 + kCallers), kCallers) {}

Workers::~Workers() = default;

void Workers::run(const Snapshot& snapshot, const Targets& targets, size_t queries, const Work& work,
                  bool host_is_busy) {
  const bool on_gpu = !targets.on_gpu.empty();
  Counted caller(callers_);
  const size_t callers = caller.add(1);
  // Other callers keep the other threads busy, so then there is less to gain by cutting.
  const size_t chunk = on_gpu && !host_is_busy
                           ? std::min(std::max(queries / threads_, kLeastGpuChunk * callers), kMostGpuChunk)
                           : std::clamp<size_t>(queries / (threads_ * kChunksPerThread), 1, kMostCpuChunk);
  size_t chunks = std::max<size_t>(queries / chunk, 1);
  // A multiple of the threads, so that all end together.
  if (chunks > threads_) chunks = std::min(queries, (chunks + threads_ / 2) / threads_ * threads_);
  const auto run_chunk = [&](size_t index) {
    std::unique_ptr<Worker> worker = take(on_gpu);
    worker->passes.start(snapshot, targets.list, on_gpu ? worker->gpu.get() : nullptr,
                         1 / static_cast<double>(std::max(std::min(chunks, threads_), callers)));
    work(worker->passes, queries * index / chunks, queries * (index + 1) / chunks);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(worker));  // One that threw is dropped instead.
  };
  if (chunks == 1) {
    run_chunk(0);
  } else {
    execute([&] { tbb::parallel_for(size_t{0}, chunks, run_chunk, tbb::simple_partitioner()); });
  }
}

// Isolated, or a caller would take up part of a larger batch while it waits for the end of its own.
void Workers::execute(const std::function<void()>& work) {
  arena_.execute([&] { tbb::this_task_arena::isolate(work); });
}

void Workers::settle_on_gpu(size_t callers) {
  const size_t wanted = threads_ - 1 + callers;
  // On a GPU that is nearly full, the index has the better claim.
  const bool has_room = free_gpu_memory(gpu_place_.gpu) > 2 * wanted * kStagingBytes;
  const std::scoped_lock lock(mutex_);
  while (has_room && workers_ < wanted) idle_.insert(idle_.begin(), std::make_unique<Worker>(workers_));
  for (const std::unique_ptr<Worker>& worker : idle_) {
    if (has_room && !worker->gpu) worker->gpu = make_kernel_driver(gpu_place_);
    if (worker->gpu) worker->gpu->settle();
  }
}

std::unique_ptr<Workers::Worker> Workers::take(bool on_gpu) {
  std::unique_ptr<Worker> worker;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    worker = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!worker) worker = std::make_unique<Worker>(workers_);
  if (on_gpu && !worker->gpu) worker->gpu = make_kernel_driver(gpu_place_);
  return worker;
}

}  // namespace warpdex
