#include "engine/live/upkeep.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace warpdex {
namespace {

using namespace std::chrono_literals;

constexpr auto kPause = 1s;  // Without a write, before it is worth tidying up.
constexpr auto kRetryDelay = 10s;
constexpr auto kLongestThrottle = 1s;
constexpr size_t kMostSegments = 20;              // Beside those that are being merged.
constexpr uint64_t kMostUnsavedWork = 32U << 20;  // A restart replays this in about a second.
constexpr uint64_t kLargestSegmentInMemory = 4U << 20;
constexpr uint64_t kSmallMergeBytes = 16U << 20;  // Up to here a merge leaves the other cores to searches.
constexpr uint64_t kFullSegment = 512U << 20;     // From here on a segment may have no partner to merge with.

uint64_t bytes_of(const LiveSegment& live) { return live.segment->bytes().unchecked().size(); }

}  // namespace

Upkeep::Upkeep(Head& head, Checkpoints& checkpoints, WarmUp warm_up, Report report)
    : head_(head), checkpoints_(checkpoints), warm_up_(std::move(warm_up)), report_(std::move(report)) {}

Upkeep::~Upkeep() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void Upkeep::throttle() {
  const auto is_countable = [&](const LiveSegment& live) {
    return bytes_of(live) < kFullSegment && !merging_.contains(live.segment.get());
  };
  Lock lock(mutex_);
  changed_.wait_for(lock, kLongestThrottle, [&] {
    return threads_.empty() ||
           std::cmp_less(std::ranges::count_if(head_.view()->snapshot().segments(), is_countable),
                         kMostSegments);
  });
}

void Upkeep::note_write() {
  {
    const std::scoped_lock lock(mutex_);
    ++changes_;
    last_write_ = Clock::now();
    while (threads_.size() < failures_.size()) {
      threads_.emplace_back([this, job = static_cast<Job>(threads_.size())] {
        Lock held(mutex_);
        work(job, held);
      });
    }
  }
  changed_.notify_all();
}

void Upkeep::work(Job job, Lock& lock) {
  std::string& failure = failures_[static_cast<size_t>(job)];
  while (!stopping_) {
    const uint64_t seen = changes_;
    const bool writes_paused = Clock::now() >= last_write_ + kPause;
    const MergeGoal goal = job == Job::kSmallMerges ? MergeGoal::kSmall
                           : writes_paused          ? MergeGoal::kSettle
                                                    : MergeGoal::kKeepUp;
    try {
      if (job == Job::kCheckpoints ? checkpoint_once(writes_paused, lock)
                                   : waiting_to_merge_all_ == 0 && merge_once(goal, lock) > 0) {
        failure.clear();
        continue;
      }
    } catch (const std::exception& error) {
      if (!lock.owns_lock()) lock.lock();
      failure =
          std::string(job == Job::kCheckpoints ? "a checkpoint failed: " : "a merge failed: ") + error.what();
      if (report_) report_(failure);
      changed_.wait_for(lock, kRetryDelay, [&] { return stopping_; });
      continue;
    }
    const auto has_news = [&] { return stopping_ || changes_ != seen; };
    if (writes_paused && (job != Job::kCheckpoints || !erasures_remain_)) {
      changed_.wait(lock, has_news);
    } else {
      changed_.wait_for(lock, kPause, has_news);
    }
  }
}

bool Upkeep::checkpoint_once(bool writes_paused, Lock& lock) {
  const bool is_due = head_.unsaved_work >= kMostUnsavedWork || (writes_paused && !head_.is_saved) ||
                      !failures_[static_cast<size_t>(Job::kCheckpoints)].empty();
  if (!is_due && !erasures_remain_) return false;
  lock.unlock();
  if (is_due) checkpoints_.save();
  const bool remain = checkpoints_.erase_unused_sources();
  lock.lock();
  erasures_remain_ = remain;
  return is_due;
}

size_t Upkeep::merge_once(MergeGoal goal, Lock& lock) {
  std::vector<LiveSegment> inputs;
  {
    const auto view = head_.view();  // Not kept, as it would hold back erasures.
    std::vector<MergeCandidate> candidates;
    for (const LiveSegment& live : view->snapshot().segments()) {
      candidates.push_back({.live = live.live_documents(),
                            .deleted = live.deleted_documents(),
                            .bytes = bytes_of(live),
                            .busy = merging_.contains(live.segment.get())});
    }
    const std::optional<MergeRange> range = choose_merge(candidates, goal);
    if (!range) return 0;
    const auto chosen = view->snapshot().segments().subspan(range->first, range->count);
    inputs.assign(chosen.begin(), chosen.end());
  }
  uint64_t bytes = 0;
  for (const LiveSegment& live : inputs) {
    merging_.insert(live.segment.get());
    bytes += bytes_of(live);
  }
  const std::filesystem::path path = bytes > kLargestSegmentInMemory ? checkpoints_.new_segment_path() : "";

  lock.unlock();
  changed_.notify_all();
  std::exception_ptr failure;
  try {
    alone_if(bytes <= kSmallMergeBytes, [&] { merge_live(head_, inputs, path, warm_up_); });
  } catch (...) {
    failure = std::current_exception();
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
  lock.lock();
  for (const LiveSegment& live : inputs) merging_.erase(live.segment.get());
  ++changes_;
  changed_.notify_all();
  if (failure) std::rethrow_exception(failure);
  return inputs.size();
}

void Upkeep::merge_all() {
  Lock lock(mutex_);
  // Bounded, since writes may keep adding to the work.
  for (size_t left = head_.view()->snapshot().segments().size(); left > 0;) {
    ++waiting_to_merge_all_;
    changed_.wait(lock, [&] { return merging_.empty(); });
    --waiting_to_merge_all_;
    ++changes_;
    const size_t merged = merge_once(MergeGoal::kComplete, lock);
    left = merged == 0 ? 0 : left - std::min(left, merged);
  }
  lock.unlock();
  checkpoints_.save();
  const bool remain = checkpoints_.erase_unused_sources();
  lock.lock();
  erasures_remain_ |= remain;
  changed_.notify_all();
}

std::string Upkeep::failure() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::max(failures_);
}

}  // namespace warpdex
