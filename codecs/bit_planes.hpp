// 128 small values as one 128-bit plane for each bit (O'Neil and Quass 1997, bit-sliced indexes).
// A prefix sum, which locates a posting's positions, takes a few population counts, and a comparison
// of all 128 values takes a few ORs.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "codecs/block.hpp"

namespace warpdex {

struct BitPlanes {
  static constexpr std::string_view kName = "bit-planes";
  static constexpr uint32_t kMostBits = 7;  // Decoding takes a step for each plane.
  static constexpr uint32_t kPlaneWords = kBlockLength / 32;
  using Plane = std::array<uint32_t, kPlaneWords>;

  WARPDEX_PORTABLE static size_t word_count(size_t /*count*/, uint32_t bits) {
    return size_t{bits} * kPlaneWords;
  }

  static void encode(std::span<const uint32_t> values, uint32_t bits, std::vector<uint32_t>& words) {
    for (uint32_t bit = 0; bit < bits; ++bit) {
      for (uint32_t first = 0; first < kBlockLength; first += 32) {
        uint32_t word = 0;
        for (uint32_t index = 0; index < 32; ++index) word |= (values[first + index] >> bit & 1) << index;
        words.push_back(word);
      }
    }
  }

  WARPDEX_PORTABLE static uint32_t at(EncodedBlock block, uint32_t index) {
    uint32_t value = 0;
    WARPDEX_NO_UNROLL
    for (uint32_t bit = 0; bit < block.bits; ++bit) {
      value |= static_cast<uint32_t>(test_bit(block.words + bit * kPlaneWords, index)) << bit;
    }
    return value;
  }

  WARPDEX_PORTABLE static uint32_t sum_before(EncodedBlock block, uint32_t index) {
    uint32_t sum = 0;
    for (uint32_t bit = 0; bit < block.bits; ++bit) {
      const Plane plane = load_four(block.words + bit * kPlaneWords);
      WARPDEX_UNROLL
      for (uint32_t word = 0; word < kPlaneWords; ++word) {
        const uint32_t partial = word == index / 32 ? low_mask(index % 32) : 0;
        sum += count_ones(plane[word] & (word < index / 32 ? ~0U : partial)) << bit;
      }
    }
    return sum;
  }

  // A bit for each value that is at least 2^power.
  WARPDEX_PORTABLE static Plane at_least(EncodedBlock block, uint32_t power) {
    Plane found{};
    for (uint32_t bit = power; bit < block.bits; ++bit) {
      const Plane plane = load_four(block.words + bit * kPlaneWords);
      for (uint32_t word = 0; word < kPlaneWords; ++word) found[word] |= plane[word];
    }
    return found;
  }

  template <class Visit>
  WARPDEX_PORTABLE static void decode(EncodedBlock block, Visit visit) {
    // Most frequencies are 1, so the planes are sparse.
    std::array<uint32_t, kBlockLength> values{};
    for (uint32_t word = 0; word < block.bits * kPlaneWords; ++word) {
      for (uint32_t ones = load(block.words + word); ones != 0; ones &= ones - 1) {
        values[word % kPlaneWords * 32 + lowest_one(ones)] |= 1U << word / kPlaneWords;
      }
    }
    for (uint32_t index = 0; index < kBlockLength; ++index) visit(index, values[index]);
  }

  template <class Lanes>
  WARPDEX_COOPERATIVE static LaneValues decode_parallel(EncodedBlock block, WarpScratch& /*scratch*/) {
    LaneValues values{};
    const uint32_t own = 1U << Lanes::lane();
    WARPDEX_NO_UNROLL
    for (uint32_t bit = 0; bit < block.bits; ++bit) {
      const Plane plane = load_four(block.words + bit * kPlaneWords);
      WARPDEX_UNROLL
      for (uint32_t round = 0; round < kValuesPerLane; ++round) {
        if ((plane[round] & own) != 0) values[round] |= 1U << bit;
      }
    }
    return values;
  }

  template <class Lanes>
  WARPDEX_COOPERATIVE static LaneValues decode_adjacent(EncodedBlock block, WarpScratch& /*scratch*/) {
    LaneValues values{};
    const uint32_t first = kValuesPerLane * Lanes::lane();
    WARPDEX_NO_UNROLL
    for (uint32_t bit = 0; bit < block.bits; ++bit) {
      const uint32_t own = load(block.words + (bit * kPlaneWords + first / 32)) >> first % 32;
      WARPDEX_UNROLL
      for (uint32_t round = 0; round < kValuesPerLane; ++round) values[round] |= (own >> round & 1) << bit;
    }
    return values;
  }
};

}  // namespace warpdex
