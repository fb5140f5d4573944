// Many strings in one buffer: string i is bytes [offsets[i], offsets[i + 1]).
#pragma once

#include <string_view>

#include "device/mirrored.hpp"
#include "device/portable.hpp"

namespace warpdex {

// Non-owning, over host or device memory. A mutable view can change bytes but not lengths.
template <class Char>
struct BasicStringBatchView {
  Char* bytes = nullptr;
  const uint64_t* offsets = nullptr;
  size_t count = 0;

  [[nodiscard]] WARPDEX_PORTABLE size_t size() const { return count; }
  [[nodiscard]] WARPDEX_PORTABLE Char* data(size_t index) const { return bytes + offsets[index]; }
  [[nodiscard]] WARPDEX_PORTABLE size_t length(size_t index) const {
    return offsets[index + 1] - offsets[index];
  }
  WARPDEX_PORTABLE std::string_view operator[](size_t index) const { return {data(index), length(index)}; }

  [[nodiscard]] WARPDEX_PORTABLE BasicStringBatchView slice(size_t first, size_t strings) const {
    return {bytes, offsets + first, strings};
  }
};

using StringBatchView = BasicStringBatchView<const char>;
using MutableStringBatchView = BasicStringBatchView<char>;

// The owner. Views last until the next change. See Mirrored for when copies are made.
class StringBatch {
 public:
  StringBatch() { clear(); }
  explicit StringBatch(StringBatchView strings) : StringBatch() { append(strings); }

  [[nodiscard]] size_t size() const { return offsets_.host().size() - 1; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] size_t byte_size() const { return bytes_.host().size(); }
  std::string_view operator[](size_t index) const { return view()[index]; }

  // Keeps the memory, so a batch that is reused stops allocating.
  void clear() {
    bytes_.mutable_host().clear();
    offsets_.mutable_host().assign(1, 0);
  }

  void reserve(size_t strings, size_t bytes) {
    bytes_.mutable_host().reserve(bytes);
    offsets_.mutable_host().reserve(strings + 1);
  }

  void push_back(std::string_view text) {
    auto& bytes = bytes_.mutable_host();
    bytes.insert(bytes.end(), text.begin(), text.end());
    offsets_.mutable_host().push_back(bytes.size());
  }

  void append(StringBatchView strings) {
    for (size_t index = 0; index < strings.size(); ++index) push_back(strings[index]);
  }

  [[nodiscard]] StringBatchView view() const {
    return {bytes_.host().data(), offsets_.host().data(), size()};
  }
  MutableStringBatchView mutable_view() {
    return {bytes_.mutable_host().data(), offsets_.host().data(), size()};
  }

  // The host view after a kernel changed the bytes. Synchronise the stream before reading.
  [[nodiscard]] StringBatchView view(const Stream& stream) const {
    return {bytes_.host(stream).data(), offsets_.host().data(), size()};
  }

  [[nodiscard]] StringBatchView device_view(const Stream& stream) const {
    return {bytes_.device(stream), offsets_.device(stream), size()};
  }
  MutableStringBatchView mutable_device_view(const Stream& stream) {
    return {bytes_.mutable_device(stream), offsets_.device(stream), size()};
  }

 private:
  Mirrored<char> bytes_;
  Mirrored<uint64_t> offsets_;
};

}  // namespace warpdex
