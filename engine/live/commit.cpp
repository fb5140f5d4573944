#include "engine/live/commit.hpp"

#include <rocksdb/write_batch.h>

#include <format>
#include <future>

#include "base/parallel.hpp"
#include "engine/live/partial_update.hpp"
#include "engine/storage/document_store.hpp"
#include "engine/storage/write_log.hpp"

namespace warpdex {
namespace {

using enum Write::Action;

constexpr size_t kSourcesInTask = 512;

// In parallel, so each source is allowed a batch number of its own.
std::vector<SourceAddress> pack(StringBatchView sources, uint64_t first_batch, rocksdb::WriteBatch& batch) {
  std::vector<std::optional<PackedSources>> parts(divide_up(sources.size(), kSourcesInTask));
  parallel_each(parts.size(), 1, [&](size_t part) {
    const size_t first = part * kSourcesInTask;
    parts[part].emplace(sources.slice(first, std::min(kSourcesInTask, sources.size() - first)),
                        first_batch + first);
  });
  std::vector<SourceAddress> addresses;
  for (const std::optional<PackedSources>& part : parts) {
    part->add_to(batch);
    addresses.append_range(part->addresses);
  }
  return addresses;
}

void refuse(WriteResult& result, WriteResult::Outcome outcome, std::string reason) {
  result.outcome = outcome;
  result.reason = std::move(reason);
}

}  // namespace

Commit::Commit(const Database& database, const IndexView& base, std::span<const std::string_view> ids)
    : database_(database), base_(base), revision_(database, base.snapshot(), ids) {}

void Commit::resolve(const Write& write, WriteResult& result) {
  try {
    check_id(result.id);
    decide(write, result);
  } catch (const InputError& error) {
    refuse(result, WriteResult::Outcome::kInvalid, error.what());
  }
}

void Commit::decide(const Write& write, WriteResult& result) {
  const Revision::Place place = revision_.find(result.id);
  const bool exists = place.row || place.addition;
  if (place.row) result.sequence = base_.sequence(*place.row);
  if (exists) result.version = place.row ? base_.version(*place.row) : versions_[*place.addition];

  if (write.if_sequence && (!place.row || *write.if_sequence != result.sequence)) {
    refuse(result, WriteResult::Outcome::kConflict,
           std::format("[{}]: version conflict, its last write was not number {}", result.id,
                       *write.if_sequence));
  } else if (!exists) {
    result.outcome = WriteResult::Outcome::kMissing;
    if (write.action == kDelete || (write.action == kUpdate && write.upsert.empty())) return;
    add(write.action == kUpdate ? write.upsert : write.document, result);
    result.outcome = WriteResult::Outcome::kCreated;
  } else if (write.action == kCreate) {
    refuse(result, WriteResult::Outcome::kConflict,
           std::format("[{}]: version conflict, document already exists", result.id));
  } else if (write.action == kDelete) {
    revision_.remove(result.id);
    changes_.push_back({.result = &result, .addition = std::nullopt});
    ++result.version;
    result.outcome = WriteResult::Outcome::kDeleted;
  } else {
    std::string merged;
    if (write.action == kUpdate) {
      const std::string old = source_at(place);
      merged = updated_source(old, write.document).value_or(write.skip_unchanged ? "" : old);
      result.outcome = WriteResult::Outcome::kUnchanged;
      if (merged.empty()) return;
    }
    ++result.version;
    add(write.action == kUpdate ? merged : write.document, result);
    result.outcome = WriteResult::Outcome::kUpdated;
  }
}

void Commit::add(std::string_view source, WriteResult& result) {
  revision_.add(result.id, source);
  changes_.push_back({.result = &result, .addition = static_cast<uint32_t>(versions_.size())});
  versions_.push_back(result.version);
  source_bytes_ += source.size();
}

std::string Commit::source_at(const Revision::Place& place) const {
  if (place.addition) return std::string(revision_.sources()[*place.addition]);
  std::string source;
  base_.read_source(*place.row, source);
  return source;
}

Commit::Outcome Commit::write(uint64_t record, uint64_t& next_batch) {
  rocksdb::WriteBatch batch;
  const std::vector<SourceAddress> addresses = pack(revision_.sources(), next_batch, batch);
  next_batch += addresses.size();

  auto synced = std::async(std::launch::async, [&] {
    LogRecord log(next_batch);
    for (const auto& [result, addition] : changes_) {
      log.add(result->id, addition ? std::optional(addresses[*addition]) : std::nullopt);
      if (!addition) continue;
      result->sequence = addresses[*addition];
      if (result->version > 1)
        database_.check(batch.Put(version_key(result->sequence), std::to_string(result->version)));
    }
    database_.check(batch.Put(log_key(record), log.bytes()));
    database_.write(batch);
  });
  Outcome outcome{.snapshot = revision_.apply(addresses), .superseded = revision_.superseded(addresses)};
  synced.get();
  return outcome;
}

}  // namespace warpdex
