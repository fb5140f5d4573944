#include "engine/storage/write_log.hpp"

#include <warpdex/errors.hpp>

#include <format>
#include <limits>

#include "engine/storage/document_store.hpp"
#include "engine/storage/revision.hpp"

namespace warpdex {
namespace {

constexpr std::string_view kPrefix = "w";
constexpr SourceAddress kDeletion = std::numeric_limits<SourceAddress>::max();

template <class Number>
void append_integer(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

std::string_view take_bytes(const Database& database, std::string_view& bytes, size_t size) {
  if (bytes.size() < size) database.fail("a record of the write log is cut short");
  return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

template <class Number>
Number take_integer(const Database& database, std::string_view& bytes) {
  Number number{};
  take_bytes(database, bytes, sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

}  // namespace

std::string log_key(uint64_t record) { return numbered_key(kPrefix, record); }

LogRecord::LogRecord(uint64_t next_batch) { append_integer(bytes_, next_batch); }

void LogRecord::add(std::string_view id, std::optional<SourceAddress> address) {
  append_integer(bytes_, address.value_or(kDeletion));
  append_integer(bytes_, static_cast<uint16_t>(id.size()));
  bytes_ += id;
}

LogExtent replay_log(const Database& database, const Manifest& manifest,
                     std::shared_ptr<const Snapshot>& snapshot) {
  LogExtent extent{.next_batch = manifest.next_batch, .superseded = {}};
  StringBatch ids;
  std::vector<SourceAddress> changes;
  database.scan(kPrefix, [&](uint64_t record, std::string_view bytes) {
    if (ids.empty()) extent.first_record = extent.next_record = record;
    if (record != extent.next_record++)
      database.fail(std::format("the write log lacks the record before {}", record));
    extent.next_batch = std::max(extent.next_batch, take_integer<uint64_t>(database, bytes));
    while (!bytes.empty()) {
      changes.push_back(take_integer<SourceAddress>(database, bytes));
      const auto size = take_integer<uint16_t>(database, bytes);
      ids.push_back(take_bytes(database, bytes, size));
    }
  });
  if (ids.empty()) return extent;

  std::vector<std::string_view> listed(ids.size());
  for (size_t index = 0; index < ids.size(); ++index) listed[index] = ids[index];
  Revision revision(database, *snapshot, listed);
  for (size_t index = 0; index < ids.size(); ++index) {
    try {
      if (changes[index] == kDeletion) {
        revision.remove(ids[index]);
      } else {
        revision.add(ids[index], read_source(database, changes[index]));
      }
    } catch (const InputError& error) {
      database.fail(std::format("a document of the write log is refused: {}", error.what()));
    }
  }
  std::erase(changes, kDeletion);
  extent.superseded = revision.superseded(changes);
  snapshot = std::make_shared<const Snapshot>(revision.apply(changes));
  return extent;
}

}  // namespace warpdex
