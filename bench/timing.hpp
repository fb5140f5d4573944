// What the search benchmarks share.
#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>
#include <warpdex/device.hpp>
#include <warpdex/errors.hpp>

namespace warpdex::bench {

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The times of `runs` calls of work(run), shortest first.
template <class Work>
std::vector<double> sorted_seconds(size_t runs, Work work) {
  std::vector<double> seconds(runs);
  for (size_t run = 0; run < runs; ++run) seconds[run] = seconds_of([&] { work(run); });
  std::ranges::sort(seconds);
  return seconds;
}

inline DeviceOptions device_named(const std::string& name) {
  if (name != "gpu" && name != "cpu") throw InputError("the device is gpu or cpu");
  return {.device = name == "gpu" ? Device::kGpu : Device::kCpu};
}

}  // namespace warpdex::bench
