// The threads that run a batch, and the drivers that they reuse.
#pragma once

#include <tbb/task_arena.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "query/passes.hpp"

namespace warpdex {

// Thread-safe. Callers share the threads, and each also works on its own batch, so none waits for another's.
class Workers {
 public:
  using Work = std::function<void(Passes&, size_t, size_t)>;

  Workers(size_t threads, Place gpu_place);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  // Calls work(passes, begin, end) for chunks that make up [0, queries). They are sized for the host if it
  // has all the targets, or with `host_is_busy`.
  void run(const Snapshot& snapshot, const Targets& targets, size_t queries, const Work& work,
           bool host_is_busy = false);

  // Lets `work`'s own parallel loops use these threads.
  void execute(const std::function<void()>& work);

  // Readies GPU drivers for so many callers at a time, and settles those that are idle.
  void settle_on_gpu(size_t callers);

 private:
  struct Worker;

  std::unique_ptr<Worker> take(bool on_gpu);

  size_t threads_;
  std::atomic<size_t> callers_ = 0;
  std::atomic<size_t> workers_ = 0;  // Idle or not.
  Place gpu_place_;
  tbb::task_arena arena_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

}  // namespace warpdex
