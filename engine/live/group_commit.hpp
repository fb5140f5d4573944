// Makes writes durable and visible. Those that arrive while one group is being synced become the next group.
#pragma once

#include <warpdex/write.hpp>

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "engine/live/head.hpp"

namespace warpdex {

// Thread-safe. The first caller of a group does the work for all of it.
class GroupCommit {
 public:
  explicit GroupCommit(Head& head) : head_(head) {}

  // If it throws, nothing of the group has been published.
  std::vector<WriteResult> write(std::span<const Write> writes);

  // Why the last group failed, or the empty string.
  [[nodiscard]] std::string failure() const;

 private:
  struct Group;

  void lead(const std::shared_ptr<Group>& group);
  void commit(const Group& group);
  void retract();

  Head& head_;
  bool log_is_in_doubt_ = false;  // Under the head's lock: the next record's key may hold a failed group.

  mutable std::mutex mutex_;
  std::shared_ptr<Group> open_;
  std::string failure_;
};

}  // namespace warpdex
