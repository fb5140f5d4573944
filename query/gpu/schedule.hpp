// Cuts a batch's plans into tasks, and gives each task to a kernel.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "query/gpu/launch.hpp"

namespace warpdex {

struct KernelWork {
  static constexpr size_t kMostSpilledBytes = size_t{128} << 20;

  std::vector<Task> tasks;
  uint32_t key_capacity = 0;
  uint32_t key_words = 0;

  [[nodiscard]] size_t key_bytes() const { return size_t{key_capacity} * key_words * sizeof(uint64_t); }
  [[nodiscard]] bool spills() const { return key_bytes() > kSharedKeyBytes; }
  [[nodiscard]] uint32_t most_blocks() const {
    return static_cast<uint32_t>(
        std::min(tasks.size(), divide_up(kMostSpilledBytes, std::max<size_t>(key_bytes(), 1))));
  }
};

class Schedule {
 public:
  // Counts the parts of each output. There is at least one plan. `batch_share` is as for Driver::run().
  void cut(std::span<const BatchPlan> plans, std::span<Output> outputs, uint32_t multiprocessors,
           double batch_share);

  // By KernelKind.
  [[nodiscard]] std::span<const KernelWork> work() const { return work_; }

 private:
  std::vector<std::pair<uint64_t, uint32_t>> order_;
  std::array<KernelWork, kKernelKinds> work_;
};

}  // namespace warpdex
