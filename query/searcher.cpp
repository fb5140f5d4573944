#include "query/searcher.hpp"

#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include "query/batch_search.hpp"
#include "query/cpu/cpu_driver.hpp"
#include "query/device_choice.hpp"
#include "query/expansion.hpp"
#include "query/gpu/kernel_driver.hpp"
#include "query/request_search.hpp"

namespace warpdex {
namespace {

// A batch is cut into chunks, each of which one thread plans, launches and reads back on its own stream. That
// alone overlaps the host's work with the GPU's. Chosen with bench/search.
constexpr size_t kLeastGpuChunk = 32;
constexpr size_t kMostGpuChunk = 2048;
constexpr size_t kMostCpuChunk = 16;
constexpr size_t kChunksPerThread = 4;

struct Worker {
  std::unique_ptr<Driver> cpu = make_cpu_driver();
  std::unique_ptr<Driver> gpu;
  Passes passes{*cpu};
};

}  // namespace

struct Searcher::State {
  State(const DeviceOptions& options, SegmentRange range)
      : threads(options.threads > 0 ? options.threads : tbb::info::default_concurrency()),
        gpu_place{options.gpu, options.gpu_memory},
        arena(static_cast<int>(threads)),
        choice(options, threads),
        searched(range) {}

  void run_on(bool on_gpu, const Snapshot& snapshot, size_t queries,
              const std::function<void(Passes&, size_t, size_t)>& work) {
    const size_t even = queries / (on_gpu ? threads : threads * kChunksPerThread);
    const size_t chunk =
        on_gpu ? std::clamp(even, kLeastGpuChunk, kMostGpuChunk) : std::clamp<size_t>(even, 1, kMostCpuChunk);
    const size_t chunks = std::max<size_t>(queries / chunk, 1);
    const auto run_chunk = [&](size_t index) {
      std::unique_ptr<Worker> worker = take_worker(on_gpu);
      worker->passes.start(snapshot, on_gpu ? worker->gpu.get() : nullptr,
                           1 / static_cast<double>(std::min(chunks, threads)), searched);
      work(worker->passes, queries * index / chunks, queries * (index + 1) / chunks);
      const std::scoped_lock lock(mutex);
      idle.push_back(std::move(worker));  // One that threw is dropped instead.
    };
    if (chunks == 1) {
      run_chunk(0);
    } else {
      arena.execute([&] { tbb::parallel_for(size_t{0}, chunks, run_chunk, tbb::simple_partitioner()); });
    }
  }

  std::unique_ptr<Worker> take_worker(bool on_gpu) {
    std::unique_ptr<Worker> worker;
    if (const std::scoped_lock lock(mutex); !idle.empty()) {
      worker = std::move(idle.back());
      idle.pop_back();
    }
    if (!worker) worker = std::make_unique<Worker>();
    if (on_gpu) {
      const GpuProperties& gpu = choice.enter_gpu();
      if (!worker->gpu) worker->gpu = make_kernel_driver(make_cuda_runner(gpu_place, gpu));
    }
    return worker;
  }

  size_t threads;
  Place gpu_place;
  tbb::task_arena arena;
  DeviceChoice choice;
  SegmentRange searched;
  std::mutex mutex;
  std::vector<std::unique_ptr<Worker>> idle;
};

Searcher::Searcher(const DeviceOptions& options, SegmentRange searched)
    : state_(std::make_unique<State>(options, searched)) {}
Searcher::~Searcher() = default;

Device Searcher::run(const Snapshot& snapshot, const BatchSize& size,
                     const std::function<void(Passes&, size_t, size_t)>& work) {
  if (state_->choice.wants_gpu(snapshot, size)) {
    try {
      state_->run_on(true, snapshot, size.queries, work);
      return Device::kGpu;
    } catch (const DeviceError& error) {
      if (!state_->choice.falls_back(error.what())) throw;
    }
  }
  state_->run_on(false, snapshot, size.queries, work);
  return Device::kCpu;
}

BatchReport Searcher::search(const Snapshot& snapshot, const QueryBatch& batch, const HitMatrix& hits) {
  if (hits.rows.columns > limits::kHits)
    throw InputError("k is over the limit of " + std::to_string(limits::kHits));
  QueryBatch ready = batch;
  std::optional<Query> filter;
  if (batch.filter != nullptr && needs_expansion(*batch.filter))
    ready.filter = &filter.emplace(expanded(snapshot, *batch.filter));

  BatchReport report;
  std::mutex mutex;
  std::atomic<size_t> done = 0;
  report.device = run(snapshot, {batch.texts.size(), hits.rows.columns, batch.effort},
                      [&](Passes& passes, size_t begin, size_t end) {
                        std::vector<BatchReport::Failure> failures;
                        search_batch(passes, ready, begin, end, hits, failures);
                        if (batch.on_progress)
                          batch.on_progress(std::min<size_t>(done += end - begin, batch.texts.size()));
                        const std::scoped_lock lock(mutex);
                        report.failures.insert(report.failures.end(), failures.begin(), failures.end());
                      });
  // A chunk that ran on both devices has reported twice.
  std::ranges::sort(report.failures, {}, &BatchReport::Failure::query);
  report.failures.erase(std::ranges::unique(report.failures, {}, &BatchReport::Failure::query).begin(),
                        report.failures.end());
  return report;
}

std::vector<SearchResult> Searcher::search(const Snapshot& snapshot,
                                           std::span<const SearchRequest> requests) {
  if (requests.empty()) return {};
  std::vector<SearchResult> results(requests.size());
  const Device device =
      run(snapshot, {requests.size(), requests[0].k}, [&](Passes& passes, size_t begin, size_t end) {
        search_requests(passes, requests.subspan(begin, end - begin),
                        std::span(results).subspan(begin, end - begin));
      });
  for (SearchResult& result : results) result.device = device;
  return results;
}

void prepare_lists_on_host(const Snapshot& snapshot) {
  for (const LiveSegment& live : snapshot.segments()) {
    for (const FieldId field : snapshot.mapping().text_fields()) {
      if (live.segment->field(field) != nullptr) Residence::of(*live.segment, {}).warm_up(field);
    }
  }
}

void Searcher::warm_up(const Snapshot& snapshot) {
  constexpr size_t kBusyBatch = 64;
  constexpr size_t kUsualK = 10;
  const auto ready = [&](Passes& passes, size_t /*begin*/, size_t /*end*/) {
    for (const Passes::Route& route : passes.routes()) {
      for (FieldId field = 0; field < route.target.segment().field_count(); ++field) {
        if (route.target.segment().field(field) != nullptr && !snapshot.mapping().field(field).has_column())
          route.target.residence->warm_up(field);
      }
    }
  };
  state_->arena.execute([&] {
    try {
      state_->run_on(state_->choice.wants_gpu(snapshot, {kBusyBatch, kUsualK}, true), snapshot, 1, ready);
    } catch (const DeviceError& error) {
      if (!state_->choice.falls_back(error.what())) throw;
    }
  });
}

std::string Searcher::gpu_failure() const { return state_->choice.failure(); }

}  // namespace warpdex
