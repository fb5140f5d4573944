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
    if (term.size() < sizeof(uint64_t) && slots_[slot_of(key_of(term))] == key_of(term)) return true;
    return !others_.empty() && std::ranges::binary_search(others_, term);
  }

 private:
  static constexpr unsigned kSlotBits = 9;

  // The bytes of a short word under a marker bit, so that no key is 0.
  static uint64_t key_of(std::string_view term) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, term.data(), sizeof bytes);
    const uint64_t marker = uint64_t{1} << (8 * term.size());
    return (bytes & (marker - 1)) | marker;
  }

  // The multiplier gives each English stop word a slot of its own.
  static size_t slot_of(uint64_t key) { return key * 0x8DBC31B4ACBED70DU >> (64 - kSlotBits); }

  std::vector<uint64_t> slots_;
  std::vector<std::string> others_;  // Long words and those whose slot was taken, sorted.
};

}  // namespace warpdex
