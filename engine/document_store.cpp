#include "engine/document_store.hpp"

#include <rocksdb/db.h>
#include <zstd.h>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <algorithm>
#include <cstring>
#include <format>

namespace warpdex {
namespace {

constexpr size_t kBatchBytes = size_t{16} << 10;
constexpr uint32_t kPlaceBits = 16;
constexpr int kCompressionLevel = 1;
constexpr size_t kWord = sizeof(uint32_t);

static_assert(kBatchBytes / kWord < 1U << kPlaceBits);

std::string key_of(uint64_t batch) { return numbered_key("d", batch); }

// The result lasts until this thread's next call.
std::string_view pack(StringBatchView sources) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  thread_local std::string plain;
  thread_local std::string packed;
  plain.clear();
  const auto append_word = [](size_t value) {
    const auto word = static_cast<uint32_t>(value);
    plain.append(reinterpret_cast<const char*>(&word), kWord);
  };
  append_word(sources.size());
  for (size_t i = 1; i <= sources.size(); ++i) append_word(sources.offsets[i] - sources.offsets[0]);
  plain.append(sources.data(0), sources.data(sources.size()));
  packed.resize(std::max(packed.size(), ZSTD_compressBound(plain.size())));
  const size_t size = ZSTD_compressCCtx(context.get(), packed.data(), packed.size(), plain.data(),
                                        plain.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw Error(std::format("cannot compress: {}", ZSTD_getErrorName(size)));
  return {packed.data(), size};
}

class BatchReader {
 public:
  void load(const Database& database, uint64_t batch) {
    if (batch == batch_ && database.serial() == database_) return;
    database_ = 0;
    rocksdb::PinnableSlice packed;
    const rocksdb::Status status =
        database.rocks().Get({}, database.rocks().DefaultColumnFamily(), key_of(batch), &packed);
    if (status.IsNotFound()) database.fail(std::format("batch {} of the stored documents is missing", batch));
    database.check(status);

    const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    bool sound = size >= kWord && size <= limits::kRecordBytes + 2 * kBatchBytes;
    if (sound) {
      if (plain_.size() < size || plain_.size() > kMostKept)
        plain_ = std::vector<char>(std::max(size, 2 * kBatchBytes));
      size_ = size;
      sound =
          ZSTD_decompressDCtx(context_.get(), plain_.data(), size, packed.data(), packed.size()) == size &&
          count() < size / kWord;
    }
    if (!sound) database.fail(std::format("batch {} of the stored documents cannot be read", batch));
    database_ = database.serial();
    batch_ = batch;
  }

  [[nodiscard]] size_t count() const { return word(0); }

  // Empty if it is not there.
  std::string_view operator[](size_t place) const {
    if (place >= count()) return {};
    const std::string_view strings = std::string_view(plain_.data(), size_).substr((count() + 1) * kWord);
    const size_t start = place == 0 ? 0 : word(place);
    return strings.substr(std::min(start, strings.size()), word(place + 1) - start);
  }

 private:
  static constexpr size_t kMostKept = size_t{1} << 20;

  [[nodiscard]] size_t word(size_t index) const {
    uint32_t value = 0;
    std::memcpy(&value, &plain_[index * kWord], kWord);
    return value;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<char> plain_;
  size_t size_ = 0;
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
  reader.load(database, address >> kPlaceBits);
  const std::string_view source = reader[address & low_mask(kPlaceBits)];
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
    reader.load(database, number);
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
