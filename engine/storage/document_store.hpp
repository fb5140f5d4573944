// Documents' sources, in compressed batches that are one database value each.
//
// A source's address is its batch's number over its place in the batch. Segments hold addresses, so a merge
// moves no source. A batch is a StringBatch: a count and where each string ends (4 bytes each), then the
// strings as one LZ4 block. A search reads one source from each of many batches, and LZ4 can stop at its end.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/string_batch.hpp"
#include "engine/storage/database.hpp"
#include "index/segment.hpp"

namespace warpdex {

// Sources made ready for the database, on any thread.
struct PackedSources {
  // Uses up one batch number for each of `keys`, from `first_batch` on. A number is never used twice.
  PackedSources(StringBatchView sources, uint64_t first_batch);

  void add_to(rocksdb::WriteBatch& batch) const;

  std::vector<SourceAddress> addresses;  // For each source.
  StringBatch keys;                      // Rising.
  StringBatch values;
};

// Thread-safe. The result lasts until this thread's next call. Each thread remembers its last batch, so
// reading in order is cheap.
std::string_view read_source(const Database& database, SourceAddress address);

// Adds to `batch` the changes that drop these sources and leave the others' addresses as they are. No reader
// may want them afterwards, and only one such batch may be in the making at a time.
void erase_sources(const Database& database, std::vector<SourceAddress> addresses,
                   rocksdb::WriteBatch& batch);

}  // namespace warpdex
