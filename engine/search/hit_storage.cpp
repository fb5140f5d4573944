#include "engine/search/hit_storage.hpp"

#include <mutex>
#include <utility>

namespace warpdex {
namespace {

constexpr size_t kLeastSpareBytes = size_t{16} << 20;

MemoryMap exchange_spare(MemoryMap memory) {
  static std::mutex mutex;
  static MemoryMap& spare = *new MemoryMap;  // Never destroyed, as hits may go while the program exits.
  const std::scoped_lock lock(mutex);
  return std::exchange(spare, std::move(memory));
}

}  // namespace

HitStorage::~HitStorage() {
  if (memory_.bytes().size() < kLeastSpareBytes) return;
  memory_.give_up_contents();
  exchange_spare(std::move(memory_));
}

HitMatrix HitStorage::matrix(size_t queries, size_t k) {
  const size_t bytes = queries * k * (sizeof(int64_t) + sizeof(float));
  if (bytes > memory_.bytes().size()) {
    memory_ = bytes < kLeastSpareBytes ? MemoryMap() : exchange_spare({});
    if (const size_t size = memory_.bytes().size(); size < bytes || size > 2 * bytes)
      memory_ = MemoryMap(bytes);
  }
  counts_.resize(queries);
  auto* rows = reinterpret_cast<int64_t*>(memory_.bytes().data());
  return {.rows = {.data = rows, .rows = queries, .columns = k},
          .scores = {.data = reinterpret_cast<float*>(rows + queries * k), .rows = queries, .columns = k},
          .counts = counts_};
}

}  // namespace warpdex
