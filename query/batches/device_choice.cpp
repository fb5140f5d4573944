#include "query/batches/device_choice.hpp"
#include "device/runtime.hpp"

#include <algorithm>
#include <cmath>

namespace warpdex {
namespace {

// Rough times in microseconds, fitted to bench/search. Planning costs the same on both devices.
double cpu_time(double documents, double queries, double k, double threads) {
  return std::ceil(queries / threads) * (10 + documents * 7e-5) * (1 + k / 200);
}
double gpu_time(double documents, double queries, double k) {
  return (100 + queries * (0.3 + documents * 1e-7)) * (1 + k / 300);
}
double gpu_start_time(double documents) { return 500'000 + documents * 0.08; }
double stream_time(double documents) { return documents * 0.012; }  // 120 bytes each at 10 GB/s.

}  // namespace

DeviceChoice::DeviceChoice(const DeviceOptions& options, size_t threads)
    : options_(options), threads_(threads) {
  if (options.device == Device::kGpu) start_gpu();
}

bool DeviceChoice::wants_gpu(const Snapshot& snapshot, const BatchSize& size, bool whatever_the_start) {
  if (options_.device != Device::kAuto) return options_.device == Device::kGpu;
  if (has_failed_) return false;
  const auto documents = static_cast<double>(snapshot.documents());
  const auto count = static_cast<double>(size.queries);
  const double hits = std::min(static_cast<double>(size.k), documents);
  const double work = documents * size.effort;
  const double gain =
      cpu_time(work, count, hits, static_cast<double>(threads_)) - gpu_time(work, count, hits);
  if (gain <= 0) return false;
  if (is_started_) return true;
  // Starting once the time lost equals its cost never takes more than twice the best choice.
  return (whatever_the_start || (microseconds_lost_ += gain) > gpu_start_time(documents)) && has_gpu();
}

bool DeviceChoice::has_gpu() {
  std::call_once(has_counted_, [&] { has_gpu_ = gpu_count() > 0; });
  return has_gpu_;
}

// Both sides grow with the index, so its size does not matter.
bool DeviceChoice::repays_streaming(const BatchSize& size) const {
  constexpr double kDocuments = 1e7;
  return cpu_time(kDocuments * size.effort, static_cast<double>(size.queries), static_cast<double>(size.k),
                  static_cast<double>(threads_)) > stream_time(kDocuments);
}

void DeviceChoice::start_gpu() {
  if (is_started_) return;
  const GpuScope scope(options_.gpu);
  is_started_ = true;
}

bool DeviceChoice::falls_back(const std::string& reason) {
  if (options_.device != Device::kAuto) return false;
  const std::scoped_lock lock(mutex_);
  if (!has_failed_.exchange(true)) failure_ = reason;
  return true;
}

std::string DeviceChoice::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

}  // namespace warpdex
