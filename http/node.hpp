// What the routes work on.
#pragma once

#include <atomic>
#include <span>

#include "http/batcher.hpp"
#include "http/catalog.hpp"
#include "http/metrics.hpp"
#include "http/scrolls.hpp"
#include "http/server.hpp"
#include "query/batches/searcher.hpp"

namespace warpdex {

struct Node {
  Node(ServerOptions server_options, const Transport& its_transport);

  // Sees every write that was acknowledged before the call.
  Batcher::Results search(const LiveIndex& index, std::span<SearchRequest* const> requests);

  // And may use it. Asking starts CUDA.
  [[nodiscard]] bool has_gpu() const;

  // As Searcher::settle(), for all the lanes.
  void settle_gpu();

  // For `effort` as QueryCost has it.
  Batcher& batcher_for(size_t effort);

  // Rethrows the result's error.
  SearchResult search(const std::shared_ptr<const IndexView>& view, SearchRequest& request);

  const ServerOptions options;
  const Transport& transport;

  Searcher searcher;
  Batcher batcher;
  Batcher heavy_batcher;  // For expensive requests, which then neither join the others nor take their lanes.
  Catalog catalog;
  Scrolls scrolls;
  Metrics metrics;
  std::atomic<bool> ready = false;  // Once the indexes are warm, and until the server begins to stop.

 private:
  Batcher::Results run(std::shared_ptr<const IndexView> view, std::span<const SearchRequest> requests);
};

}  // namespace warpdex
