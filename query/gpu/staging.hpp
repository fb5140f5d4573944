// The memory and the stream through which one thread's work reaches the GPU.
#pragma once

#include <utility>

#include "device/buffer.hpp"
#include "device/portable.hpp"

namespace warpdex {

// Hands out aligned places in a block of memory that does not exist yet.
class Layout {
 public:
  template <class T>
  size_t add(size_t count) {
    return std::exchange(size_, size_ + divide_up(count * sizeof(T), kAlignment) * kAlignment);
  }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  static constexpr size_t kAlignment = 64;
  size_t size_ = 0;
};

template <class T>
T* at(std::byte* block, size_t offset) {
  return reinterpret_cast<T*>(block + offset);
}

// A launch is cut to fit in this. Half as much costs an eighth of the rate at k = 1,000.
inline constexpr size_t kStagingBytes = size_t{8} << 20;

class Staging {
 public:
  // One block of each, reused; asking again loses its contents.
  std::byte* host(size_t bytes) { return host_.reserve(bytes); }
  std::byte* device(size_t bytes) { return device_.reserve(bytes); }

  // Gives each block its usual size, unless it has been asked for more since the last call.
  void settle() {
    host_.settle();
    device_.settle();
  }

  [[nodiscard]] const Stream& stream() const { return stream_; }

 private:
  static constexpr size_t kLeastBytes = size_t{2} << 20;  // Growing pinned memory stalls the whole GPU.

  template <class Bytes>
  struct Block {
    std::byte* reserve(size_t bytes) {
      needed = greater(needed, bytes);
      return buffer.reserve(greater(bytes, kLeastBytes));
    }
    void settle() {
      if (std::exchange(needed, 0) > kStagingBytes || buffer.capacity() == kStagingBytes) return;
      buffer = {};
      buffer.reserve(kStagingBytes);
    }

    Bytes buffer;
    size_t needed = 0;
  };

  Block<PinnedBuffer<std::byte>> host_;
  Block<DeviceBuffer<std::byte>> device_;
  Stream stream_;  // After the blocks, so that it waits for any work that an error left before they go.
};

}  // namespace warpdex
