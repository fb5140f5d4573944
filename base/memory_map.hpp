// Memory straight from the operating system: a file's, read-only, or fresh.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace warpdex {

// Starts at a multiple of 64 bytes.
class MemoryMap {
 public:
  // Smaller ones of zeroes come from the heap.
  static constexpr std::size_t kSmallestMap = std::size_t{256} << 10;

  MemoryMap() = default;

  // Zeroes. A large map asks for huge pages, and takes memory only where it is touched.
  explicit MemoryMap(std::size_t size);

  // Throws IoError.
  explicit MemoryMap(const std::filesystem::path& path);

  [[nodiscard]] std::span<std::byte> bytes() const {
    return {memory_.get(), memory_ ? memory_.get_deleter().size : 0};
  }

  // For a map of zeroes of at least kSmallestMap. Until a page is written again, the system may take it back.
  void give_up_contents() const;

 private:
  struct Release {
    std::size_t size;
    bool mapped;
    void operator()(std::byte* memory) const;
  };
  std::unique_ptr<std::byte, Release> memory_;
};

// A fixed number of values whose bytes start as zeroes. Unlike a vector's, its pages are first touched by
// the threads that fill it.
template <class T>
class ZeroedArray {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t size) : memory_(size * sizeof(T)) {}

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.bytes().data()); }
  [[nodiscard]] std::size_t size() const { return memory_.bytes().size() / sizeof(T); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  [[nodiscard]] std::span<T> span() const { return {data(), size()}; }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  MemoryMap memory_;
};

// Hands out words that all last as long as it does. For one thread.
class WordArena {
 public:
  std::span<std::uint32_t> allocate(std::size_t words);

 private:
  std::vector<ZeroedArray<std::uint32_t>> blocks_;
  std::span<std::uint32_t> free_;
};

}  // namespace warpdex
