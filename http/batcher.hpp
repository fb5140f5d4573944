// Joins concurrent searches into batches, without ever holding one back to wait for company.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "query/request.hpp"

namespace warpdex {

class IndexView;

// A few batches run at a time, each in a lane and on the thread of the request that began it. While that
// request waits for a lane, others for the same target join it. So batches grow with the load, and on an idle
// server a search runs at once on its own thread.
class Batcher {
 public:
  struct Results {
    std::shared_ptr<const IndexView> view;  // Where the rows are from.
    std::vector<SearchResult> results;
  };
  using Run = std::function<Results(std::span<const SearchRequest>)>;

  // Past `most_waiting` HTTP requests that have no lane yet, the next gets a 429.
  Batcher(size_t lanes, size_t most_waiting) : lanes_(lanes), most_waiting_(most_waiting) {}

  // Callers with one `target` must pass equivalent `run`s: one of them is called for all. The requests are
  // moved out and back. What `run` throws reaches every caller in the batch.
  Results search(const void* target, std::span<SearchRequest* const> requests, const Run& run);

  // Gives a lane to work that is a batch already.
  void run_alone(const std::function<void()>& work);

  // Batches that are running go on.
  void set_lanes(size_t lanes);

  [[nodiscard]] size_t waiting() const { return waiting_; }
  [[nodiscard]] uint64_t batches() const { return batches_; }

 private:
  struct Batch;
  class Lane;

  void count_waiting();
  void lead(const std::shared_ptr<Batch>& batch, std::unique_lock<std::mutex>& lock, const Run& run);

  std::mutex mutex_;
  std::condition_variable lane_freed_;
  std::atomic<size_t> lanes_;
  size_t busy_lanes_ = 0;
  size_t most_waiting_;
  std::atomic<size_t> waiting_ = 0;
  std::atomic<uint64_t> batches_ = 0;
  std::vector<std::shared_ptr<Batch>> open_;  // Those still waiting for a lane.
};

}  // namespace warpdex
