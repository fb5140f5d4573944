// Runs batches of searches on whichever device suits them.
#pragma once

#include <warpdex/device.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "device/string_batch.hpp"
#include "device/view_2d.hpp"
#include "index/snapshot.hpp"
#include "query/batches/batch_size.hpp"
#include "query/batches/segment_range.hpp"
#include "query/request.hpp"

namespace warpdex {

class Passes;

// Queries that ask only for their best hits. Free text is analysed by each field, and all the terms' scores
// add up.
struct QueryBatch {
  StringBatchView texts;
  std::span<const FieldId> fields;
  const Query* filter = nullptr;

  // These may be empty. They are called on any thread with a query's number, and an InputError fails that
  // query. A tree, which needs no expansion, stands in for the text. Candidates are the ids of the only
  // documents that can be hits, and those that match nothing score 0.
  std::function<std::optional<Query>(size_t)> tree = nullptr;
  std::function<void(size_t, std::vector<Row>&)> excluded = nullptr;
  std::function<std::vector<std::string>(size_t)> candidates = nullptr;

  double effort = 1;  // As in BatchSize.

  std::function<void(size_t)> on_progress = nullptr;  // As in SearchOptions.
};

// The caller's arrays, of queries x k and of queries. Unused places get the row -1 and the score 0.
struct HitMatrix {
  HostView2d<int64_t> rows;
  HostView2d<float> scores;
  std::span<uint32_t> counts;
};

struct BatchReport {
  struct Failure {
    size_t query = 0;
    std::string reason;
  };
  Device device = Device::kCpu;
  std::vector<Failure> failures;  // Queries that were refused, in order. They have no hits.
};

// The host's part of putting the text fields on a GPU, which can go on while CUDA starts.
void prepare_lists_on_host(const Snapshot& snapshot);

// Thread-safe, and good for any number of indexes. It owns the worker threads and the GPU's streams and
// scratch. What it derives from a segment, on either device, is freed with that segment.
class Searcher {
 public:
  // Starts CUDA at once for Device::kGpu, and for kAuto only when a batch would gain from it. With `searched`
  // it is good only for the batches of one snapshot.
  explicit Searcher(const DeviceOptions& options = {}, SegmentRange searched = {});
  ~Searcher();
  Searcher(const Searcher&) = delete;
  Searcher& operator=(const Searcher&) = delete;

  // The fast path: no allocation for each query. k is the number of columns in `hits`. Only this path
  // streams segments through the GPU; the others search on the host those that it cannot hold.
  BatchReport search(const Snapshot& snapshot, const QueryBatch& batch, const HitMatrix& hits);

  std::vector<SearchResult> search(const Snapshot& snapshot, std::span<const SearchRequest> requests);

  // Calls work(passes, begin, end), on several threads, for chunks that make up the batch, and tells where
  // they ran. If the GPU fails, it may call it for every chunk again.
  Device run(const Snapshot& snapshot, const BatchSize& size,
             const std::function<void(Passes&, size_t, size_t)>& work);

  // Readies the text and vector fields for searching, on the GPU too if it would be used. For long-running
  // programs.
  void warm_up(const Snapshot& snapshot);

  // For a server to call every few seconds. Once the GPU is in use, it takes the memory that so many callers
  // at a time need there, so that this does not creep up with each new peak of load, and gives back what
  // large queries took and no longer need.
  void settle(size_t callers);

  // Why kAuto stopped using the GPU, or the empty string.
  [[nodiscard]] std::string gpu_failure() const;

  // Whether part of an index is kept off the GPU because too little of its memory is free.
  [[nodiscard]] bool lacks_gpu_memory() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpdex
