// Decides, batch by batch, whether the GPU is worth using.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <warpdex/device.hpp>

#include "index/snapshot.hpp"
#include "query/batches/batch_size.hpp"

namespace warpdex {

// Thread-safe.
class DeviceChoice {
 public:
  // Starts CUDA for Device::kGpu, and throws DeviceError if that fails.
  DeviceChoice(const DeviceOptions& options, size_t threads);

  // `whatever_the_start` leaves the cost of starting the GPU out of account.
  bool wants_gpu(const Snapshot& snapshot, const BatchSize& size, bool whatever_the_start = false);

  // Whether a batch gains from copying to the GPU the segments that cannot stay there.
  [[nodiscard]] bool repays_streaming(const BatchSize& size) const;

  // Throws DeviceError.
  void start_gpu();
  [[nodiscard]] bool uses_gpu() const { return is_started_ && !has_failed_; }

  // Whether the work may go on on the CPU, where all later batches then run.
  bool falls_back(const std::string& reason);
  [[nodiscard]] std::string failure() const;

 private:
  bool has_gpu();

  DeviceOptions options_;
  size_t threads_;
  std::once_flag has_counted_;
  bool has_gpu_ = false;
  std::atomic<bool> is_started_ = false;
  std::atomic<bool> has_failed_ = false;
  std::atomic<double> microseconds_lost_ = 0;  // By not having started the GPU yet.
  mutable std::mutex mutex_;
  std::string failure_;
};

}  // namespace warpdex
