// Levenshtein distance, 64 characters of the pattern to a word (Myers 1999).
#pragma once

#include <warpdex/limits.hpp>

#include "query/expansion/edit_distance.hpp"

namespace warpdex {

// Its tables are in a pool. `masks` has a row of words() words for each of the 128 ASCII characters, one for
// each of `others`, and one for all the rest: a bit for each place in the pattern that has that character.
struct LevenshteinPattern {
  static constexpr uint32_t kAscii = 128;

  uint32_t length;  // From 1 to limits::kEditedCharacters.
  uint32_t others;  // Rising, as CodePoints gives them.
  uint32_t other_count;
  uint32_t masks;

  [[nodiscard]] WARPDEX_PORTABLE uint32_t words() const { return divide_up(length, 64U); }

  [[nodiscard]] WARPDEX_PORTABLE uint32_t row_of(const uint32_t* characters, uint32_t character) const {
    if (character < kAscii) return character;
    const uint32_t place =
        partition_point(0, other_count, [&](uint32_t at) { return load(characters + at) < character; });
    return kAscii + (place < other_count && load(characters + place) == character ? place : other_count);
  }

  [[nodiscard]] WARPDEX_PORTABLE uint32_t distance(const std::byte* pool, CodePoints text) const {
    return words() == 1 ? distance_in<1>(pool, text)
                        : distance_in<limits::kEditedCharacters / 64>(pool, text);
  }

 private:
  // Bits say where a column of the distance table rises or falls from one row to the next.
  template <uint32_t kMostWords>
  [[nodiscard]] WARPDEX_PORTABLE uint32_t distance_in(const std::byte* pool, CodePoints text) const {
    const uint32_t count = kMostWords == 1 ? 1 : words();
    std::array<uint64_t, kMostWords> rises;  // NOLINT(*-member-init)
    std::array<uint64_t, kMostWords> falls;  // NOLINT(*-member-init)
    for (uint32_t word = 0; word < count; ++word) {
      rises[word] = ~uint64_t{0};
      falls[word] = 0;
    }
    uint32_t found = length;
    while (text.left() > 0) {
      const uint64_t* row =
          reinterpret_cast<const uint64_t*>(pool + masks) +
          size_t{row_of(reinterpret_cast<const uint32_t*>(pool + others), text.take())} * count;
      uint64_t gain = 1;  // Along the table's row above this word.
      uint64_t loss = 0;
      for (uint32_t word = 0; word < count; ++word) {
        const uint64_t equal = load(row + word);
        const uint64_t vertical = equal | falls[word];
        const uint64_t seeded = equal | loss;
        const uint64_t horizontal = (((seeded & rises[word]) + rises[word]) ^ rises[word]) | seeded;
        const uint64_t gains = falls[word] | ~(horizontal | rises[word]);
        const uint64_t losses = rises[word] & horizontal;
        rises[word] = losses << 1 | loss | ~(vertical | gains << 1 | gain);
        falls[word] = (gains << 1 | gain) & vertical;
        const uint32_t last = word + 1 == count ? (length - 1) % 64 : 63;
        gain = gains >> last & 1;
        loss = losses >> last & 1;
      }
      found += static_cast<uint32_t>(gain) - static_cast<uint32_t>(loss);
    }
    return found;
  }
};

}  // namespace warpdex
