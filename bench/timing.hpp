// What the search benchmarks share.
#pragma once

#include <algorithm>
#include <chrono>
#include <numeric>
#include <optional>
#include <print>
#include <string>
#include <vector>
#include <warpdex/device.hpp>

namespace warpdex::bench {

// A digest adds up the results of this many first queries. bench/suite compares those of exact systems.
inline constexpr size_t kDigestQueries = 100;

inline void report(const std::string& measure, double value, const char* unit,
                   std::optional<double> digest = {}) {
  std::print("{}\t{:.6g}\t{}", measure, value, unit);
  if (digest) std::print("\t{:.9g}", *digest);
  std::println();
}

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Queries a second: the median of at least three calls of search(count), with a count of at most `most` that
// takes about a second, or is `least`. The last call is one of them.
template <class Search>
double rate_of(size_t most, Search search, size_t least = 0) {
  size_t count = std::min(most, std::max(least, kDigestQueries));
  search(count);
  while (seconds_of([&] { search(count); }) < 0.5 && count < most) count = std::min(3 * count, most);
  std::vector<double> runs;
  for (double total = 0; runs.size() < 3 || total < 1;)
    total += runs.emplace_back(seconds_of([&] { search(count); }));
  std::ranges::sort(runs);
  return static_cast<double>(count) / runs[runs.size() / 2];
}

// "cpu", "auto", "gpu", or "gpu:BYTES" for a limit on its memory.
inline DeviceOptions device_named(const std::string& name) {
  if (!name.starts_with("gpu")) return {.device = name == "auto" ? Device::kAuto : Device::kCpu};
  return {.device = Device::kGpu, .gpu_memory = name.size() > 4 ? std::stoul(name.substr(4)) : 0};
}

}  // namespace warpdex::bench
