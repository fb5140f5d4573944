// The writes that were acknowledged since the manifest was last saved.
//
// A record is one commit, under "w" and its number. It holds the next batch number of the document store (8
// bytes), and then for each change an address (8 bytes; all ones for a deletion), the id's length (2 bytes)
// and the id. The sources themselves go into the document store in the same atomic write. Dynamic mapping is
// not logged, since replaying the documents in order repeats it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/storage/manifest.hpp"

namespace warpdex {

std::string log_key(uint64_t record);

class LogRecord {
 public:
  explicit LogRecord(uint64_t next_batch);

  // Without an address, a deletion.
  void add(std::string_view id, std::optional<SourceAddress> address);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// The records [first_record, next_record), and what replaying them found.
struct LogExtent {
  uint64_t first_record = 0;
  uint64_t next_record = 0;
  uint64_t next_batch = 0;
  std::vector<SourceAddress> superseded;
};

// Replaces `snapshot`, which is the manifest's, with what the log makes of it. Throws CorruptIndexError.
LogExtent replay_log(const Database& database, const Manifest& manifest,
                     std::shared_ptr<const Snapshot>& snapshot);

}  // namespace warpdex
