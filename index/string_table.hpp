// Strings inside a segment, with a hash table that finds their numbers.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "device/string_batch.hpp"
#include "index/checked_array.hpp"

namespace warpdex {

uint64_t hash_string(std::string_view text);

// The table is open-addressed, with linear probing. A slot is 0, or a string's number + 1 under as many bits
// of its hash as fit, which spare most comparisons.
class SlotLayout {
 public:
  explicit SlotLayout(uint32_t strings)
      : slots_(size_t{strings} * 2 + 1), number_mask_(low_mask(bit_width(strings))) {}

  [[nodiscard]] size_t slots() const { return slots_; }
  [[nodiscard]] size_t home(uint64_t hash) const { return (hash >> 32) * slots_ >> 32; }
  [[nodiscard]] size_t next(size_t place) const { return place + 1 == slots_ ? 0 : place + 1; }
  [[nodiscard]] uint32_t tag(uint64_t hash_or_slot) const {
    return static_cast<uint32_t>(hash_or_slot) & ~number_mask_;
  }
  [[nodiscard]] uint32_t slot(uint64_t hash, uint32_t number) const { return tag(hash) | (number + 1); }
  [[nodiscard]] uint32_t number(uint32_t slot) const { return (slot & number_mask_) - 1; }

 private:
  size_t slots_;
  uint32_t number_mask_;
};

// A view. Its strings are distinct.
class StringTable {
 public:
  StringTable() = default;
  StringTable(CheckedArray<char> bytes, CheckedArray<uint64_t> offsets, CheckedArray<uint32_t> slots)
      : bytes_(bytes), offsets_(offsets), slots_(slots), size_(static_cast<uint32_t>(offsets.size() - 1)) {}

  [[nodiscard]] uint32_t size() const { return size_; }
  [[nodiscard]] size_t size_bytes() const {
    return bytes_.size_bytes() + offsets_.size_bytes() + slots_.size_bytes();
  }

  std::string_view operator[](uint32_t number) const {
    const std::span<const uint64_t> ends = offsets_.slice(number, 2);
    const std::span<const char> text = bytes_.slice(ends[0], ends[1] - ends[0]);
    return {text.data(), text.size()};
  }

  [[nodiscard]] std::optional<uint32_t> find(std::string_view text) const {
    return find(text, hash_string(text));
  }

  // For callers that look in many tables: `hash` is hash_string(text).
  [[nodiscard]] std::optional<uint32_t> find(std::string_view text, uint64_t hash) const;

  // Finding a string is a chain of cache misses: the slot, the offset, and the bytes. A caller with many to
  // find asks for each link of them all. Past the first it returns a guess at the number, below size().
  static constexpr int kLinks = 3;
  [[nodiscard, gnu::always_inline]] std::optional<uint32_t> prefetch(uint64_t hash, int link) const {
    const SlotLayout layout(size_);
    const uint32_t* slots = slots_.unchecked();
    if (link == 0) __builtin_prefetch(slots + layout.home(hash));
    if (link == 0 || size_ == 0) return std::nullopt;
    uint32_t slot = slots[layout.home(hash)];
    if (layout.tag(slot) != layout.tag(hash)) slot = slots[layout.next(layout.home(hash))];
    if (layout.number(slot) >= size_) return std::nullopt;
    link == 1 ? prefetch_offset(layout.number(slot)) : prefetch_bytes(layout.number(slot));
    return layout.number(slot);
  }
  void prefetch_offset(uint32_t number) const { __builtin_prefetch(offsets_.unchecked() + number); }
  void prefetch_bytes(uint32_t number) const {
    __builtin_prefetch(bytes_.unchecked() + std::min(offsets_.unchecked()[number], bytes_.size()));
  }

  // In a sorted table: how many strings come before `text` in byte order.
  [[nodiscard]] uint32_t lower_bound(std::string_view text) const {
    return partition_point(0, size_, [&](uint32_t number) { return (*this)[number] < text; });
  }

  // Verifies them all.
  [[nodiscard]] StringBatchView all() const;

 private:
  CheckedArray<char> bytes_;
  CheckedArray<uint64_t> offsets_;
  CheckedArray<uint32_t> slots_;
  uint32_t size_ = 0;
};

}  // namespace warpdex
