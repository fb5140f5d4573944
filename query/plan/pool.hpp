// Tables of any size that a batch's plans refer to by offset, so that one copy takes them all to the GPU.
#pragma once

#include <cstring>
#include <span>
#include <type_traits>
#include <vector>
#include <warpdex/errors.hpp>

#include "device/portable.hpp"

namespace warpdex {

class Pool {
 public:
  static constexpr size_t kAlignment = 16;

  void clear() { bytes_.clear(); }
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  template <class T>
  uint32_t add(std::span<const T> values) {
    static_assert(std::is_trivially_copyable_v<T>);
    const size_t offset = bytes_.size();
    if (offset + values.size_bytes() > kMostBytes) throw InputError("the query expands to too many terms");
    bytes_.resize(offset + divide_up(values.size_bytes(), kAlignment) * kAlignment);
    if (!values.empty()) std::memcpy(bytes_.data() + offset, values.data(), values.size_bytes());
    return static_cast<uint32_t>(offset);
  }

  // Valid until the next add().
  template <class T>
  [[nodiscard]] const T* at(uint32_t offset) const {
    return reinterpret_cast<const T*>(bytes_.data() + offset);
  }

 private:
  static constexpr size_t kMostBytes = size_t{1} << 30;

  std::vector<std::byte> bytes_;
};

}  // namespace warpdex
