#include "engine/storage/document_store.hpp"

#include <lz4.h>
#include <rocksdb/db.h>

#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <algorithm>
#include <cstring>
#include <format>

namespace warpdex {
namespace {

// Twice this saves under 5% of the space, and makes reading one source take 70% longer.
constexpr size_t kBatchBytes = size_t{8} << 10;
constexpr uint32_t kPlaceBits = 16;

constexpr size_t kWord = sizeof(uint32_t);

static_assert(kBatchBytes / kWord < 1U << kPlaceBits);

std::string key_of(uint64_t batch) { return numbered_key("d", batch); }

// The result lasts until this thread's next call.
std::string_view pack(StringBatchView sources) {
  thread_local std::string packed;
  const size_t table_size = (sources.size() + 1) * kWord;
  const auto plain_size = static_cast<int>(sources.offsets[sources.size()] - sources.offsets[0]);
  const int room = LZ4_compressBound(plain_size);
  packed.resize(std::max(packed.size(), table_size + room));
  for (size_t index = 0; index <= sources.size(); ++index) {
    const auto word =
        static_cast<uint32_t>(index == 0 ? sources.size() : sources.offsets[index] - sources.offsets[0]);
    std::memcpy(&packed[index * kWord], &word, kWord);
  }
  return {packed.data(),
          table_size + LZ4_compress_default(sources.data(0), &packed[table_size], plain_size, room)};
}

class BatchReader {
 public:
  // Makes the strings up to `place` readable, or all of them when a batch is asked for again.
  void load(const Database& database, uint64_t batch, size_t place) {
    const bool is_same = batch == batch_ && database.serial() == database_;
    if (is_same && end_of(place) <= decoded_) return;
    database_ = 0;
    rocksdb::PinnableSlice packed;
    const rocksdb::Status status =
        database.rocks().Get({}, database.rocks().DefaultColumnFamily(), key_of(batch), &packed);
    if (status.IsNotFound()) database.fail(std::format("batch {} of the stored documents is missing", batch));
    database.check(status);
    if (!decode(packed.ToStringView(), is_same ? kAll : place)) {
      database.fail(std::format("batch {} of the stored documents cannot be read", batch));
    }
    database_ = database.serial();
    batch_ = batch;
  }

  [[nodiscard]] size_t count() const { return ends_.size(); }

  // Empty if it is not there.
  std::string_view operator[](size_t place) const {
    if (place >= count()) return {};
    return {plain_.data() + (place == 0 ? 0 : ends_[place - 1]), plain_.data() + ends_[place]};
  }

  static constexpr size_t kAll = size_t{1} << kPlaceBits;

 private:
  static constexpr size_t kMostKept = size_t{1} << 20;

  [[nodiscard]] size_t end_of(size_t place) const { return ends_[std::min(place, count() - 1)]; }

  // Returns whether the batch is sound.
  bool decode(std::string_view packed, size_t place) {
    uint32_t strings = 0;
    packed.copy(reinterpret_cast<char*>(&strings), kWord);
    if (strings == 0 || strings >= packed.size() / kWord) return false;
    ends_.resize(strings);
    packed.remove_prefix(kWord + packed.copy(reinterpret_cast<char*>(ends_.data()), strings * kWord, kWord));
    if (!std::ranges::is_sorted(ends_) || ends_.back() > limits::kRecordBytes + kBatchBytes) return false;

    decoded_ = end_of(place);
    if (plain_.size() < ends_.back() || plain_.size() > kMostKept) {
      plain_ = std::vector<char>(std::max<size_t>(ends_.back(), kBatchBytes));
    }
    const auto wanted = static_cast<int>(decoded_);
    return LZ4_decompress_safe_partial(packed.data(), plain_.data(), static_cast<int>(packed.size()), wanted,
                                       static_cast<int>(plain_.size())) == wanted;
  }

  std::vector<uint32_t> ends_;
  std::vector<char> plain_;
  size_t decoded_ = 0;
  uint64_t database_ = 0;
  uint64_t batch_ = 0;
};

}  // namespace

PackedSources::PackedSources(StringBatchView sources, uint64_t first_batch) {
  addresses.reserve(sources.size());
  for (size_t first = 0; first < sources.size();) {
    const uint64_t batch = first_batch + keys.size();
    size_t count = 0;
    for (size_t bytes = 0; first + count < sources.size(); ++count) {
      bytes += sources.length(first + count) + kWord;
      if (bytes > kBatchBytes && count > 0) break;
      addresses.push_back(batch << kPlaceBits | count);
    }
    keys.push_back(key_of(batch));
    values.push_back(pack(sources.slice(first, count)));
    first += count;
  }
}

void PackedSources::add_to(rocksdb::WriteBatch& batch) const {
  for (size_t index = 0; index < keys.size(); ++index) batch.Put(keys[index], values[index]);
}

std::string_view read_source(const Database& database, SourceAddress address) {
  thread_local BatchReader reader;
  const size_t place = address & low_mask(kPlaceBits);
  reader.load(database, address >> kPlaceBits, place);
  const std::string_view source = reader[place];
  if (source.empty()) database.fail(std::format("the stored document at {} is missing", address));
  return source;
}

void erase_sources(const Database& database, std::vector<SourceAddress> addresses,
                   rocksdb::WriteBatch& batch) {
  std::ranges::sort(addresses);
  BatchReader reader;
  StringBatch kept;
  for (auto next = addresses.begin(); next != addresses.end();) {
    const uint64_t number = *next >> kPlaceBits;
    const auto end = std::lower_bound(next, addresses.end(), (number + 1) << kPlaceBits);
    reader.load(database, number, BatchReader::kAll);
    kept.clear();
    for (size_t place = 0; place < reader.count(); ++place) {
      kept.push_back(std::binary_search(next, end, number << kPlaceBits | place) ? "" : reader[place]);
    }
    database.check(kept.byte_size() == 0 ? batch.Delete(key_of(number))
                                         : batch.Put(key_of(number), pack(kept.view())));
    next = end;
  }
}

}  // namespace warpdex
