#include "query/batches/searcher.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include "base/parallel.hpp"
#include "query/batches/batch_search.hpp"
#include "query/batches/device_choice.hpp"
#include "query/batches/waves.hpp"
#include "query/batches/workers.hpp"
#include "query/expansion/expansion.hpp"
#include "query/requests/request_search.hpp"

namespace warpdex {
namespace {

// When the GPU is full, its memory is arranged anew and the batch runs again, up to this many times in all.
constexpr int kAttempts = 3;

// Streaming keeps this many weighed queries at a time, at about 1 kB each.
constexpr size_t kMostStreamedQueries = size_t{1} << 18;

// Gathers what the chunks of a QueryBatch have to tell.
class BatchLedger {
 public:
  explicit BatchLedger(const QueryBatch& batch) : batch_(batch) {}

  // `step` takes a chunk and its failures. A query is done after `turns` calls.
  template <class Step>
  Workers::Work recording(Step step, size_t turns) {
    return [this, step, turns](Passes& passes, size_t begin, size_t end) {
      Failures own;
      step(passes, begin, end, own);
      if (batch_.on_progress)
        batch_.on_progress(std::min((steps_ += end - begin) / turns, batch_.texts.size()));
      const std::scoped_lock lock(mutex_);
      failures_.append_range(own);
    };
  }

  Failures finish() {
    // A chunk that ran again has reported twice.
    std::ranges::sort(failures_, {}, &BatchReport::Failure::query);
    failures_.erase(std::ranges::unique(failures_, {}, &BatchReport::Failure::query).begin(),
                    failures_.end());
    return std::move(failures_);
  }

 private:
  const QueryBatch& batch_;
  std::atomic<size_t> steps_ = 0;
  std::mutex mutex_;
  Failures failures_;
};

std::vector<FieldId> fields_with_lists(const Mapping& mapping) {
  std::vector<FieldId> fields;
  for (FieldId field = 0; field < mapping.fields().size(); ++field) {
    if (!mapping.field(field).has_column()) fields.push_back(field);
  }
  return fields;
}

}  // namespace

struct Searcher::State {
  State(const DeviceOptions& options, size_t threads, SegmentRange range)
      : choice(options, threads),
        room({options.gpu, options.gpu_memory}),
        workers(threads, room.place()),
        searched(range) {}

  // What `attempt` returns, or nothing if the GPU has failed and the CPU is to take over.
  std::optional<Device> try_gpu(const Snapshot& snapshot, const std::function<Device()>& attempt) {
    try {
      choice.start_gpu();
      for (int number = 1;; ++number) {
        try {
          return attempt();
        } catch (const GpuFullError&) {
          if (number == kAttempts) throw;
          room.note_full(snapshot);
        }
      }
    } catch (const DeviceError& error) {
      if (!choice.falls_back(error.what())) throw;
    }
    return std::nullopt;
  }

  Device run(const Snapshot& snapshot, const Placement& placement, size_t queries,
             const Workers::Work& work) {
    const bool is_partial = !placement.left_out.empty();
    workers.run(snapshot, placement.targets, queries, work, is_partial);
    return is_partial && placement.targets.on_gpu.empty() ? Device::kCpu : Device::kGpu;
  }

  // `stream` may be empty. It is for a batch that is large enough, if the GPU cannot hold the snapshot.
  Device run(const Snapshot& snapshot, const BatchSize& size, const Workers::Work& work,
             const std::function<void(const Waves&)>& stream) {
    const auto attempt = [&] {
      if (const Placement placement = room.arrange(snapshot, searched);
          placement.left_out.empty() || !stream || !choice.repays_streaming(size)) {
        return run(snapshot, placement, size.queries, work);
      }
      const GpuRoom::Turn turn;
      std::optional<Waves> waves;
      Placement placement = room.arrange(snapshot, searched, GpuRoom::Batch::kLarge);
      workers.execute([&] { waves.emplace(snapshot, placement, room); });
      if (!waves->streams()) return run(snapshot, placement, size.queries, work);
      stream(*waves);
      return Device::kGpu;
    };
    if (choice.wants_gpu(snapshot, size)) {
      if (const std::optional<Device> device = try_gpu(snapshot, std::cref(attempt))) return *device;
    }
    workers.run(snapshot, Targets::on_host(snapshot, searched), size.queries, work);
    return Device::kCpu;
  }

  void stream(const Waves& waves, const QueryBatch& batch, const HitMatrix& hits, BatchLedger& ledger) {
    const Snapshot& snapshot = waves.snapshot();
    const std::vector<FieldId> fields = batch.tree ? fields_with_lists(snapshot.mapping())
                                                   : std::vector(batch.fields.begin(), batch.fields.end());
    for (size_t first = 0; first < batch.texts.size(); first += kMostStreamedQueries) {
      const size_t count = std::min(kMostStreamedQueries, batch.texts.size() - first);
      BatchInTurns turns(batch, first, count, hits);
      size_t wave = 0;
      // Weighing and freeing are part of a wave, so that they too overlap with the GPU's work.
      const auto step = [&](Passes& passes, size_t begin, size_t end, Failures& failures) {
        if (wave == 1) turns.weigh(passes, begin, end, failures);
        turns.search(passes, begin, end, failures);
        if (wave == waves.size()) turns.release(begin, end);
      };
      waves.for_each(fields, [&](const Targets& targets) {
        ++wave;
        workers.run(snapshot, targets, count, ledger.recording(step, waves.size()));
      });
    }
  }

  DeviceChoice choice;
  GpuRoom room;
  Workers workers;
  SegmentRange searched;
};

Searcher::Searcher(const DeviceOptions& options, SegmentRange searched)
    : state_(std::make_unique<State>(options, thread_count(options.threads), searched)) {}
Searcher::~Searcher() = default;

Device Searcher::run(const Snapshot& snapshot, const BatchSize& size,
                     const std::function<void(Passes&, size_t, size_t)>& work) {
  return state_->run(snapshot, size, work, nullptr);
}

BatchReport Searcher::search(const Snapshot& snapshot, const QueryBatch& batch, const HitMatrix& hits) {
  limits::check_hits(hits.rows.columns);
  QueryBatch ready = batch;
  std::optional<Query> filter;
  if (batch.filter != nullptr && needs_expansion(*batch.filter))
    ready.filter = &filter.emplace(expanded(snapshot, *batch.filter));

  BatchLedger ledger(ready);
  const auto search_chunk = [&](Passes& passes, size_t begin, size_t end, Failures& failures) {
    search_batch(passes, ready, begin, end, hits, failures);
  };
  const auto stream = [&](const Waves& waves) { state_->stream(waves, ready, hits, ledger); };
  const Device device = state_->run(snapshot, {batch.texts.size(), hits.rows.columns, batch.effort},
                                    ledger.recording(search_chunk, 1), std::cref(stream));
  return {.device = device, .failures = ledger.finish()};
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
      if (live.segment->field(field) != nullptr) Residence::on_host(*live.segment).warm_up(field);
    }
  }
}

void Searcher::warm_up(const Snapshot& snapshot) {
  constexpr size_t kBusyBatch = 64;
  constexpr size_t kUsualK = 10;
  State& state = *state_;
  const auto ready = [&](Passes& passes, size_t /*begin*/, size_t /*end*/) {
    for (const FieldId field : fields_with_lists(snapshot.mapping())) {
      for (const Passes::Route& route : passes.routes()) {
        if (route.target.segment().field(field) != nullptr) route.target.residence->warm_up(field);
      }
    }
  };
  const auto on_gpu = [&] {
    return state.run(snapshot, state.room.arrange(snapshot, state.searched), 1, ready);
  };
  state.workers.execute([&] {
    if (!state.choice.wants_gpu(snapshot, {kBusyBatch, kUsualK}, true) || !state.try_gpu(snapshot, on_gpu))
      state.workers.run(snapshot, Targets::on_host(snapshot, state.searched), 1, ready);
  });
}

void Searcher::settle(size_t callers) {
  try {
    if (state_->choice.uses_gpu()) state_->workers.settle_on_gpu(callers);
  } catch (const DeviceError&) {
    return;  // If the fault lasts, the next search meets it and knows what to do.
  }
}

std::string Searcher::gpu_failure() const { return state_->choice.failure(); }
bool Searcher::lacks_gpu_memory() const { return state_->room.is_short(); }

}  // namespace warpdex
