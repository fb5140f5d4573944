// Loops over the threads of the calling arena.
#pragma once

#include <cstddef>
#include <functional>

namespace warpdex {

// What an option for threads comes to: 0 stands for every core.
int thread_count(int option = 0);

// Runs `work` in an arena of that many.
void with_threads(int option, const std::function<void()>& work);

// Runs `work` on this thread alone if it `is_small`. Threads that are woken for a little work spin for far
// longer, on cores that searches could use.
void alone_if(bool is_small, const std::function<void()>& work);

// Calls body(first, last) for ranges that together make [0, count). Up to `grain` items stay on this thread.
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body);

template <class Body>
void parallel_each(std::size_t count, std::size_t grain, const Body& body) {
  parallel_ranges(count, grain, [&](std::size_t first, std::size_t last) {
    for (std::size_t index = first; index < last; ++index) body(index);
  });
}

// For items that each take long, and unequally so: threads start them one by one, in order.
void parallel_in_order(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace warpdex
