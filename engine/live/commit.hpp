// One group of writes: what each means, and the one atomic change to the database that they all make.
#pragma once

#include <warpdex/write.hpp>

#include <span>
#include <vector>

#include "engine/live/index_view.hpp"
#include "engine/storage/revision.hpp"

namespace warpdex {

// For one thread, though it uses others for a large group.
class Commit {
 public:
  // `ids` are those of the results that `resolve` will be given.
  Commit(const Database& database, const IndexView& base, std::span<const std::string_view> ids);

  // Fills in `result`, which must stay where it is until `write` has returned.
  void resolve(const Write& write, WriteResult& result);

  [[nodiscard]] size_t changes() const { return changes_.size(); }
  [[nodiscard]] size_t source_bytes() const { return source_bytes_; }

  struct Outcome {
    Snapshot snapshot;
    std::vector<SourceAddress> superseded;
  };

  // Syncs the changes as a record of the log while it builds their segment, and advances `next_batch`. If it
  // throws, the record may or may not be there.
  Outcome write(uint64_t record, uint64_t& next_batch);

 private:
  struct Change {
    WriteResult* result;
    std::optional<uint32_t> addition;
  };

  void decide(const Write& write, WriteResult& result);
  void add(std::string_view source, WriteResult& result);
  [[nodiscard]] std::string source_at(const Revision::Place& place) const;

  const Database& database_;
  const IndexView& base_;
  Revision revision_;
  std::vector<Change> changes_;
  std::vector<uint64_t> versions_;  // For each addition.
  size_t source_bytes_ = 0;
};

}  // namespace warpdex
