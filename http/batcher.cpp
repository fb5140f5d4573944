#include "http/batcher.hpp"

#include <algorithm>
#include <format>
#include <future>

#include "http/transport/message.hpp"

namespace warpdex {
namespace {

// Bounds how long a small request can be kept by the large ones that it joined.
constexpr size_t kBatchQueries = 2048;

}  // namespace

struct Batcher::Batch {
  const void* target = nullptr;
  size_t callers = 0;
  std::vector<SearchRequest*> owners;
  std::vector<SearchRequest> requests;
  Results output;
  std::promise<void> finish;  // One futex for the whole batch, so one system call wakes everybody.
  std::shared_future<void> finished = finish.get_future().share();
};

// Held by one thread, from a wait under the batcher's lock until it goes out of scope without that lock.
class Batcher::Lane {
 public:
  Lane(Batcher& batcher, std::unique_lock<std::mutex>& lock) : batcher_(batcher) {
    batcher_.lane_freed_.wait(lock, [&] { return batcher_.busy_lanes_ < batcher_.lanes_; });
    ++batcher_.busy_lanes_;
    ++batcher_.batches_;
  }
  ~Lane() {
    {
      const std::scoped_lock lock(batcher_.mutex_);
      --batcher_.busy_lanes_;
    }
    batcher_.lane_freed_.notify_one();
  }
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;

 private:
  Batcher& batcher_;
};

void Batcher::set_lanes(size_t lanes) {
  if (lanes_ == lanes) return;
  const std::scoped_lock lock(mutex_);
  lanes_ = lanes;
  lane_freed_.notify_all();
}

void Batcher::count_waiting() {
  if (waiting_ >= most_waiting_) {
    throw overloaded(std::format("the limit of {} waiting searches is reached; try again", most_waiting_));
  }
  ++waiting_;
}

Batcher::Results Batcher::search(const void* target, std::span<SearchRequest* const> requests,
                                 const Run& run) {
  std::unique_lock lock(mutex_);
  count_waiting();
  const auto joinable = std::ranges::find_if(open_, [&](const auto& open) {
    return open->target == target && open->owners.size() + requests.size() <= kBatchQueries;
  });
  const bool leads = joinable == open_.end();
  const std::shared_ptr<Batch> batch = leads ? open_.emplace_back(std::make_shared<Batch>()) : *joinable;
  const size_t first = batch->owners.size();
  batch->target = target;
  batch->owners.append_range(requests);
  ++batch->callers;

  if (leads) {
    lead(batch, lock, run);
  } else {
    lock.unlock();
  }
  std::shared_future(batch->finished).get();

  Results own{.view = batch->output.view, .results = {}};
  own.results.reserve(requests.size());
  for (size_t index = 0; index < requests.size(); ++index) {
    *requests[index] = std::move(batch->requests[first + index]);
    own.results.push_back(std::move(batch->output.results[first + index]));
  }
  return own;
}

void Batcher::lead(const std::shared_ptr<Batch>& batch, std::unique_lock<std::mutex>& lock, const Run& run) {
  try {
    const Lane lane(*this, lock);
    std::erase(open_, batch);
    waiting_ -= batch->callers;
    lock.unlock();
    batch->requests.reserve(batch->owners.size());
    for (SearchRequest* request : batch->owners) batch->requests.push_back(std::move(*request));
    batch->output = run(batch->requests);
  } catch (...) {
    batch->finish.set_exception(std::current_exception());
    return;
  }
  batch->finish.set_value();  // After the lane is free, since waking hundreds of threads takes a while.
}

void Batcher::run_alone(const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  count_waiting();
  const Lane lane(*this, lock);
  --waiting_;
  lock.unlock();
  work();
}

}  // namespace warpdex
