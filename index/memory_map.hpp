// Pages from the operating system: a file's, read-only, or fresh ones.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <utility>

namespace warpdex {

class MemoryMap {
 public:
  MemoryMap() = default;

  // Zeroes, which take memory only once touched. Large maps ask for huge pages.
  explicit MemoryMap(std::size_t size);

  // Throws IoError.
  explicit MemoryMap(const std::filesystem::path& path);

  MemoryMap(MemoryMap&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MemoryMap& operator=(MemoryMap&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  MemoryMap(const MemoryMap&) = delete;
  MemoryMap& operator=(const MemoryMap&) = delete;
  ~MemoryMap();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {static_cast<T*>(static_cast<void*>(bytes_.data())), bytes_.size() / sizeof(T)};
  }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace warpdex
