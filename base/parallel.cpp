#include "base/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

namespace warpdex {

int thread_count(int option) {
  static const int cores = tbb::info::default_concurrency();
  return option > 0 ? option : cores;
}

void with_threads(int option, const std::function<void()>& work) {
  tbb::task_arena(thread_count(option)).execute(work);
}

void alone_if(bool is_small, const std::function<void()>& work) { is_small ? with_threads(1, work) : work(); }

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  if (count <= grain) {
    if (count > 0) body(0, count);
    return;
  }
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, grain),
                    [&](const tbb::blocked_range<std::size_t>& range) { body(range.begin(), range.end()); });
}

void parallel_in_order(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  parallel_each(std::min(count, threads), 1, [&](std::size_t /*thread*/) {
    for (std::size_t index = next++; index < count; index = next++) body(index);
  });
}

}  // namespace warpdex
