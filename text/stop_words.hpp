// A set of words that is quick to test a token against.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/tokens.hpp"

namespace warpdex {

class StopWords {
 public:
  explicit StopWords(std::vector<std::string> words);

  // Lucene's 33.
  static std::vector<std::string> english();

  // Reads eight bytes from the start of `term`, as the terms of a Tokens allow.
  [[nodiscard]] bool contains(std::string_view term) const {
    const uint64_t key = key_of(term);
    if (!others_.empty() && is_among_others(term)) [[unlikely]]
      return true;
    return slots_[slot_of(key)] == key;
  }

 private:
  static constexpr unsigned kSlotBits = 9;
  static constexpr size_t kKeyBytes = 7;

  [[nodiscard]] bool is_among_others(std::string_view term) const;

  // The first seven bytes under a marker bit, so that no key is 0. Only the keys of shorter words are kept.
  static uint64_t key_of(std::string_view term) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, term.data(), sizeof bytes);
    const uint64_t marker = uint64_t{1} << (8 * std::min(term.size(), kKeyBytes));
    return (bytes & (marker - 1)) | marker;
  }

  // The multiplier gives each English stop word a slot of its own.
  static size_t slot_of(uint64_t key) { return key * 0x8DBC31B4ACBED70DU >> (64 - kSlotBits); }

  std::vector<uint64_t> slots_;
  std::vector<std::string> others_;  // Long words and those whose slot was taken, sorted.
};

}  // namespace warpdex
