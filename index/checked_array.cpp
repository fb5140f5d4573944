#include "index/checked_array.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace warpdex {

uint64_t CheckedBytes::checksum(std::span<const std::byte> block) {
  return XXH3_64bits(block.data(), block.size());
}

CheckedBytes::CheckedBytes(std::filesystem::path path, std::span<const std::byte> bytes,
                           std::span<const uint64_t> checksums)
    : path_(std::move(path)),
      bytes_(bytes),
      checksums_(checksums),
      verified_(divide_up(bytes.size(), kBlockBytes)) {
  if (!checksums.empty()) return;
  for (auto& verified : verified_) verified.store(true, std::memory_order_relaxed);
}

void CheckedBytes::fail(std::string_view what) const {
  throw CorruptIndexError(std::format("{} is damaged: {}", path_.string(), what));
}

void CheckedBytes::verify_blocks(size_t first, size_t last) const {
  for (size_t block = first; block <= last; ++block) {
    if (verified_[block].load(std::memory_order_relaxed)) continue;
    const size_t offset = block * kBlockBytes;
    if (checksum(bytes_.subspan(offset, std::min(kBlockBytes, bytes_.size() - offset))) !=
        checksums_[block]) {
      fail(std::format("the block at byte {} does not match its checksum", offset));
    }
    verified_[block].store(true, std::memory_order_relaxed);
  }
}

}  // namespace warpdex
