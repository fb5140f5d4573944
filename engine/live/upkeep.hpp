// The background work of an index that is being written to: merges and checkpoints.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "engine/live/checkpoints.hpp"
#include "engine/live/live_merge.hpp"
#include "engine/live/merge_policy.hpp"

namespace warpdex {

using Report = std::function<void(std::string_view)>;

// Thread-safe. Its three threads start with the first write, so an index that is only searched stays as it
// is. Small merges, large merges and checkpoints each have one, so none waits for another.
class Upkeep {
 public:
  Upkeep(Head& head, Checkpoints& checkpoints, WarmUp warm_up, Report report);

  // Waits for the work in progress.
  ~Upkeep();
  Upkeep(const Upkeep&) = delete;
  Upkeep& operator=(const Upkeep&) = delete;

  // Before a write: waits a little while there are so many segments that searches would suffer.
  void throttle();
  void note_write();

  // On the caller's thread.
  void merge_all();

  // Why the last merge or checkpoint failed, or the empty string. It is tried again later.
  [[nodiscard]] std::string failure() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;
  enum class Job : uint8_t { kSmallMerges, kLargeMerges, kCheckpoints };

  // These are called with the lock, and let go of it while they work.
  void work(Job job, Lock& lock);
  bool checkpoint_once(bool writes_paused, Lock& lock);
  size_t merge_once(MergeGoal goal, Lock& lock);  // Returns how many segments it merged.

  Head& head_;
  Checkpoints& checkpoints_;
  WarmUp warm_up_;
  Report report_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::set<const Segment*> merging_;
  size_t waiting_to_merge_all_ = 0;
  uint64_t changes_ = 0;
  Clock::time_point last_write_;
  bool erasures_remain_ = true;
  bool stopping_ = false;
  std::array<std::string, 3> failures_;  // By job.
  std::vector<std::jthread> threads_;
};

}  // namespace warpdex
