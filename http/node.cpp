#include "http/node.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "device/runtime.hpp"
#include "http/log.hpp"
#include "query/requests/query_cost.hpp"

namespace warpdex {
namespace {

// Enough to overlap one batch's kernels with the host work of the next, and few enough that batches grow.
constexpr int kGpuLanes = 12;
constexpr int kFewLanes = 4;

// Hundreds of short queries, a page of text, or twenty wildcards.
constexpr size_t kHeavyEffort = 1000;

size_t lanes(const ServerOptions& options, int usual) {
  return options.most_batches > 0 ? options.most_batches : usual;
}

size_t lanes_on(Device device, const ServerOptions& options) {
  return lanes(options, device == Device::kGpu ? kGpuLanes
                                               : std::max(thread_count(options.device.threads), kFewLanes));
}

}  // namespace

Node::Node(ServerOptions server_options, const Transport& its_transport)
    : options(std::move(server_options)),
      transport(its_transport),
      searcher(options.device),
      batcher(lanes_on(options.device.device, options), options.most_waiting),
      heavy_batcher(lanes(options, kFewLanes), options.most_waiting),
      catalog(options.path, {.writable = !options.read_only,
                             .warm_up = [this](const Snapshot& snapshot) { searcher.warm_up(snapshot); },
                             .report = log_error}) {}

bool Node::has_gpu() const { return options.device.device != Device::kCpu && gpu_count() > 0; }

void Node::settle_gpu() { searcher.settle(lanes(options, kGpuLanes) + lanes(options, kFewLanes)); }

Batcher& Node::batcher_for(size_t effort) { return effort > kHeavyEffort ? heavy_batcher : batcher; }

Batcher::Results Node::search(const LiveIndex& index, std::span<SearchRequest* const> requests) {
  size_t effort = 0;
  for (const SearchRequest* request : requests) effort += QueryCost::of(*request).effort;
  return batcher_for(effort).search(&index, requests, [&](auto batch) { return run(index.view(), batch); });
}

SearchResult Node::search(const std::shared_ptr<const IndexView>& view, SearchRequest& request) {
  Batcher::Results found =
      batcher_for(QueryCost::of(request).effort).search(view.get(), std::array{&request}, [&](auto batch) {
        return run(view, batch);
      });
  if (found.results[0].error) std::rethrow_exception(found.results[0].error);
  return std::move(found.results[0]);
}

Batcher::Results Node::run(std::shared_ptr<const IndexView> view, std::span<const SearchRequest> requests) {
  std::vector<SearchResult> results = searcher.search(view->snapshot(), requests);
  const size_t on_gpu = std::ranges::count(results, Device::kGpu, &SearchResult::device);
  batcher.set_lanes(lanes_on(on_gpu > 0 ? Device::kGpu : Device::kCpu, options));
  metrics.count_queries(Device::kGpu, on_gpu);
  metrics.count_queries(Device::kCpu, results.size() - on_gpu);
  return {.view = std::move(view), .results = std::move(results)};
}

}  // namespace warpdex
