// Arrays inside a segment whose bytes are compared with their checksums when they are first read.
#pragma once

#include <atomic>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "device/portable.hpp"

namespace warpdex {

// Thread-safe. It owns neither the bytes nor the checksums.
class CheckedBytes {
 public:
  static constexpr size_t kBlockBytes = size_t{64} << 10;

  static uint64_t checksum(std::span<const std::byte> block);

  // With a checksum for each block, or with none for bytes that never left this process.
  CheckedBytes(std::filesystem::path path, std::span<const std::byte> bytes,
               std::span<const uint64_t> checksums);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::span<const std::byte> unchecked() const { return bytes_; }

  // For `size` bytes, at least one, that lie inside.
  void verify(const void* first, size_t size) const {
    const auto offset = static_cast<size_t>(static_cast<const std::byte*>(first) - bytes_.data());
    const size_t block = offset / kBlockBytes;
    const size_t last = (offset + size - 1) / kBlockBytes;
    if (block != last || !verified_[block].load(std::memory_order_relaxed)) verify_blocks(block, last);
  }

  // Throws a CorruptIndexError that names the file.
  [[noreturn]] void fail(std::string_view what) const;

 private:
  void verify_blocks(size_t first, size_t last) const;

  std::filesystem::path path_;
  std::span<const std::byte> bytes_;
  std::span<const uint64_t> checksums_;
  mutable std::vector<std::atomic<bool>> verified_;
};

// A view. Every read but `unchecked` throws CorruptIndexError if it is out of bounds or meets damage.
template <class T>
class CheckedArray {
 public:
  CheckedArray() = default;
  CheckedArray(const CheckedBytes& bytes, std::span<const T> values) : bytes_(&bytes), values_(values) {}

  [[nodiscard]] size_t size() const { return values_.size(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] size_t size_bytes() const { return values_.size_bytes(); }

  T operator[](size_t index) const { return slice(index, 1)[0]; }

  [[nodiscard]] std::span<const T> slice(size_t first, size_t count) const {
    if (first > size() || count > size() - first) [[unlikely]] {
      bytes_->fail("an offset points outside its section");
    }
    if (count > 0) bytes_->verify(values_.data() + first, count * sizeof(T));
    return values_.subspan(first, count);
  }

  [[nodiscard]] std::span<const T> all() const { return slice(0, size()); }
  [[noreturn]] void fail(std::string_view what) const { bytes_->fail(what); }
  [[nodiscard]] const T* unchecked() const { return values_.data(); }

 private:
  const CheckedBytes* bytes_ = nullptr;
  std::span<const T> values_;
};

}  // namespace warpdex
