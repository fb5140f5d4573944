// Remembers what became of each word that a tokenizer cut, so that it is stemmed and looked up only once.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <string_view>

#include "base/memory_map.hpp"
#include "index/writing/vocabulary.hpp"

namespace warpdex {

// Shared by all threads, without locks: an entry is written once and then only read. Nothing is evicted.
// Common words come early, so the ones that find no room are rare.
class WordCache {
 public:
  static constexpr size_t kLongestWord = 24;

  // What a word becomes if the analyzer drops it.
  static constexpr TermId kDropped = (1U << 31) - 1;

  struct Key {
    std::array<uint64_t, 3> bytes;
    uint32_t field_and_size;
    uint32_t home;
  };

  explicit WordCache(size_t bytes)
      : entries_(std::bit_floor(std::max(bytes / sizeof(Entry), 2 * kProbes))),
        shift_(64 - std::countr_zero(entries_.size())) {}

  // kLongestWord bytes must be readable from the start of `word`. Starts to fetch the entry, so make many
  // keys before finding any.
  [[nodiscard]] Key key(FieldId field, std::string_view word) const {
    const size_t size = std::min(word.size(), kLongestWord + 1);
    Key key;  // NOLINT(*-member-init): every member is set below.
    std::memcpy(key.bytes.data(), word.data(), kLongestWord);
    for (size_t i = 0; i < key.bytes.size(); ++i) key.bytes[i] &= kMasks[size][i];
    key.field_and_size = field << 8 | static_cast<uint32_t>(size);
    const uint64_t hash = key.bytes[0] * 0x9E3779B97F4A7C15 + key.bytes[1] * 0xC2B2AE3D27D4EB4F +
                          (key.bytes[2] + key.field_and_size) * 0x165667B19E3779F9;
    key.home = static_cast<uint32_t>(((hash ^ hash >> 32) * 0xD6E8FEB86659FD93) >> shift_) & ~1U;
    __builtin_prefetch(&entries_[key.home]);
    return key;
  }

  // `compute` gives the answer for a word that is not here.
  template <class Compute>
  TermId find(const Key& key, Compute compute) {
    for (size_t probe = 0; probe < kProbes; ++probe) {
      Entry& entry = entries_[key.home ^ probe];
      const uint32_t state = std::atomic_ref(entry.state).load(std::memory_order_acquire);
      if (state >= kReady) [[likely]] {
        if (((entry.bytes[0] ^ key.bytes[0]) | (entry.bytes[1] ^ key.bytes[1]) |
             (entry.bytes[2] ^ key.bytes[2]) | (entry.field_and_size ^ key.field_and_size)) == 0) [[likely]] {
          return state - kReady;
        }
      } else if (state == kEmpty) {
        return store(entry, key, compute());
      }
    }
    return compute();
  }

 private:
  static constexpr size_t kProbes = 4;  // Two cache lines.
  static constexpr uint32_t kEmpty = 0;
  static constexpr uint32_t kBeingWritten = 1;
  static constexpr uint32_t kReady = 2;  // Plus the answer.

  struct Entry {
    std::array<uint64_t, 3> bytes;
    uint32_t field_and_size;
    uint32_t state;
  };

  // By size: the bits that belong to the word.
  static constexpr auto kMasks = [] {
    std::array<std::array<uint64_t, 3>, kLongestWord + 2> masks{};
    for (size_t size = 0; size < masks.size(); ++size) {
      for (size_t i = 0; i < std::min(size, kLongestWord); ++i)
        masks[size][i / 8] |= uint64_t{0xFF} << i % 8 * 8;
    }
    return masks;
  }();

  static TermId store(Entry& entry, const Key& key, TermId id) {
    const std::atomic_ref state(entry.state);
    uint32_t expected = kEmpty;
    if ((key.field_and_size & 0xFF) <= kLongestWord &&
        state.compare_exchange_strong(expected, kBeingWritten)) {
      entry.bytes = key.bytes;
      entry.field_and_size = key.field_and_size;
      state.store(id + kReady, std::memory_order_release);
    }
    return id;
  }

  ZeroedArray<Entry> entries_;
  int shift_;
};

}  // namespace warpdex
