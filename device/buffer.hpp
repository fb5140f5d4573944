// Move-only owners of uninitialised device or pinned memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

#include "device/runtime.hpp"

namespace warpdex {

template <class T, class Memory>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t capacity() const { return memory_ ? capacity_ : 0; }

  // Makes room for `count` values. Growing discards the contents, which must no longer be in use.
  T* reserve(std::size_t count) {
    if (count > capacity()) {
      capacity_ = std::max(count, capacity() * 2);
      memory_.reset();
      memory_.reset(static_cast<T*>(memory_.get_deleter().allocate(capacity_ * sizeof(T))));
    }
    return data();
  }

  // Enqueues a copy of `values` into the buffer.
  T* assign(std::span<const T> values, const Stream& stream) {
    stream.copy(reserve(values.size()), values.data(), values.size_bytes());
    return data();
  }

 private:
  std::unique_ptr<T, Memory> memory_;
  std::size_t capacity_ = 0;
};

template <class T>
using DeviceBuffer = Buffer<T, DeviceMemory>;
template <class T>
using PinnedBuffer = Buffer<T, PinnedMemory>;

}  // namespace warpdex
