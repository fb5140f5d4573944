#include "engine/live/group_commit.hpp"

#include <rocksdb/db.h>

#include <future>

#include "base/parallel.hpp"
#include "base/random_id.hpp"
#include "engine/live/commit.hpp"

namespace warpdex {
namespace {

constexpr size_t kGroupBytes = size_t{64} << 20;
constexpr size_t kSmallGroupBytes = size_t{128} << 10;
constexpr size_t kWorkOfChange = 200;  // What a change costs to replay beside its source, as bytes of source.

}  // namespace

struct GroupCommit::Group {
  struct Member {
    std::span<const Write> writes;
    std::span<WriteResult> results;
  };
  std::vector<Member> members;

  size_t bytes = 0;
  std::promise<void> finish;
  std::shared_future<void> finished = finish.get_future().share();
};

std::vector<WriteResult> GroupCommit::write(std::span<const Write> writes) {
  std::vector<WriteResult> results(writes.size());
  size_t bytes = 0;
  for (size_t index = 0; index < writes.size(); ++index) {
    const Write& write = writes[index];
    const bool adds = write.action == Write::Action::kIndex || write.action == Write::Action::kCreate;
    results[index].id = write.id.empty() && adds ? random_id() : std::string(write.id);
    bytes += write.document.size() + kWorkOfChange;
  }

  std::unique_lock lock(mutex_);
  const bool leads = !open_ || open_->bytes + bytes > kGroupBytes;
  if (leads) open_ = std::make_shared<Group>();
  const std::shared_ptr<Group> group = open_;
  group->members.push_back({.writes = writes, .results = results});

  group->bytes += bytes;
  lock.unlock();

  if (leads) lead(group);
  std::shared_future(group->finished).get();
  return results;
}

void GroupCommit::lead(const std::shared_ptr<Group>& group) {
  try {
    const std::scoped_lock changing(head_.changing);
    {
      const std::scoped_lock lock(mutex_);
      if (open_ == group) open_.reset();
    }
    alone_if(group->bytes <= kSmallGroupBytes, [&] { commit(*group); });
  } catch (const std::exception& error) {
    group->finish.set_exception(std::current_exception());
    const std::scoped_lock lock(mutex_);
    failure_ = std::string("a write failed: ") + error.what();
    return;
  }
  group->finish.set_value();
  const std::scoped_lock lock(mutex_);
  failure_.clear();
}

void GroupCommit::commit(const Group& group) {
  if (log_is_in_doubt_) retract();
  const auto base = head_.view();
  std::vector<std::string_view> ids;
  for (const Group::Member& member : group.members) {
    for (const WriteResult& result : member.results) ids.emplace_back(result.id);
  }
  Commit commit(head_.database(), *base, ids);
  for (const auto& [writes, results] : group.members) {
    for (size_t index = 0; index < writes.size(); ++index) commit.resolve(writes[index], results[index]);
  }
  if (commit.changes() == 0) return;

  try {
    Commit::Outcome outcome = commit.write(head_.next_record, head_.next_batch);
    head_.publish(std::move(outcome.snapshot));
    ++head_.next_record;
    head_.is_saved = false;
    head_.unsaved_work += commit.source_bytes() + commit.changes() * kWorkOfChange;
    head_.leftovers.sources.insert(head_.leftovers.sources.end(), outcome.superseded.begin(),
                                   outcome.superseded.end());
  } catch (const std::exception&) {
    log_is_in_doubt_ = true;
    retract();
    throw;
  }
}

// Takes a failed group out of the log, so that no restart replays it. Until that works, writes are refused.
void GroupCommit::retract() {
  const Database& database = head_.database();
  database.check(database.rocks().Resume());  // RocksDB stops writing after an error such as a full disk.
  rocksdb::WriteBatch batch;
  database.check(batch.Delete(log_key(head_.next_record)));
  database.write(batch);
  log_is_in_doubt_ = false;
}

std::string GroupCommit::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

}  // namespace warpdex
