// 128 rising values, any of which can be found without decoding the rest (Vigna 2013, "Quasi-succinct
// indices"). The first 8 words have bit (high part + index) set for each value; Packed low parts follow.
#pragma once

#include "codecs/packed.hpp"

namespace warpdex {

struct EliasFano {
  static constexpr std::string_view kName = "elias-fano";
  static constexpr uint32_t kMostBits = 31;
  static constexpr uint32_t kHighBits = 7;
  static constexpr uint32_t kHighWords = 8;

  WARPDEX_PORTABLE static uint32_t low_bits(uint32_t bits) { return greater(bits, kHighBits) - kHighBits; }

  WARPDEX_PORTABLE static EncodedBlock low_parts(EncodedBlock block) {
    return {block.words + kHighWords, kBlockLength, low_bits(block.bits)};
  }

  WARPDEX_PORTABLE static size_t word_count(size_t /*count*/, uint32_t bits) {
    return kHighWords + kValuesPerLane * low_bits(bits);
  }

  static void encode(std::span<const uint32_t> values, uint32_t bits, std::vector<uint32_t>& words) {
    std::array<uint32_t, kHighWords> high{};
    for (uint32_t index = 0; index < kBlockLength; ++index) {
      const uint32_t place = (values[index] >> low_bits(bits)) + index;
      high[place / 32] |= 1U << place % 32;
    }
    words.insert(words.end(), high.begin(), high.end());
    Packed::encode(values, low_bits(bits), words);
  }

  // `value` must fit in the block's bits.
  WARPDEX_PORTABLE static uint32_t find(EncodedBlock block, uint32_t value) {
    const EncodedBlock lows = low_parts(block);
    const uint32_t high = value >> lows.bits;
    const uint32_t low = value & low_mask(lows.bits);
    // Values with this high part are the run of ones after the high-th zero. The last bit is never set.
    for (uint32_t place = high == 0 ? 0 : select_zero(block.words, high - 1) + 1;
         test_bit(block.words, place); ++place) {
      const uint32_t found = Packed::at(lows, place - high);
      if (found >= low) return found == low ? place - high : kNotFound;
    }
    return kNotFound;
  }

  template <class Visit>
  WARPDEX_PORTABLE static void decode(EncodedBlock block, Visit visit) {
    const EncodedBlock lows = low_parts(block);
    uint32_t index = 0;
    for (uint32_t word = 0; word < kHighWords; ++word) {
      for (uint32_t ones = load(block.words + word); ones != 0; ones &= ones - 1, ++index) {
        visit(index, (word * 32 + lowest_one(ones) - index) << lows.bits | Packed::at(lows, index));
      }
    }
  }

  template <class Lanes>
  WARPDEX_COOPERATIVE static LaneValues decode_parallel(EncodedBlock block, WarpScratch& scratch) {
    const uint32_t word = load(block.words + Lanes::lane() / 4);
    const EncodedBlock lows = low_parts(block);
    LaneValues values = Packed::decode_parallel<Lanes>(lows, scratch);
    list_ones<Lanes>(word, scratch);
    WARPDEX_UNROLL
    for (uint32_t round = 0; round < kValuesPerLane; ++round) {
      const uint32_t index = round * kWarpLanes + Lanes::lane();
      values[round] |= (scratch[index] - index) << lows.bits;
    }
    return values;
  }

  template <class Lanes>
  WARPDEX_COOPERATIVE static LaneValues decode_adjacent(EncodedBlock block, WarpScratch& scratch) {
    using Word [[gnu::may_alias]] = uint32_t;
    const uint32_t word = load(block.words + Lanes::lane() / 4);
    const EncodedBlock lows = low_parts(block);
    LaneValues values = Packed::decode_adjacent<Lanes>(lows, scratch);
    list_ones<Lanes>(word, scratch);
    // Four places less their indices, a byte each.
    const uint32_t highs = reinterpret_cast<const Word*>(scratch.data())[Lanes::lane()] -
                           (Lanes::lane() * 0x0404'0404 + 0x0302'0100);
    WARPDEX_UNROLL
    for (uint32_t round = 0; round < kValuesPerLane; ++round)
      values[round] |= (highs >> 8 * round & 0xFF) << lows.bits;
    return values;
  }

 private:
  // Each lane has a byte of the high bits in `word`, and writes the places of its ones at their ranks.
  template <class Lanes>
  WARPDEX_COOPERATIVE static void list_ones(uint32_t word, WarpScratch& scratch) {
    const uint32_t lane = Lanes::lane();
    uint32_t through_word = count_ones(word);
    WARPDEX_UNROLL
    for (uint32_t distance = 4; distance < kWarpLanes; distance *= 2) {
      const uint32_t earlier = Lanes::shuffle_up(through_word, distance);
      if (lane >= distance) through_word += earlier;
    }
    const uint32_t from_byte = word >> (lane % 4 * 8);
    uint8_t* next = scratch.data() + (through_word - count_ones(from_byte));
    Lanes::sync_warp();
    WARPDEX_UNROLL
    for (uint32_t bit = 0; bit < 8; ++bit) {
      if ((from_byte >> bit & 1) != 0) *next++ = static_cast<uint8_t>(lane * 8 + bit);
    }
    Lanes::sync_warp();
  }

  // The place of the zero that has `rank` zeros before it, by halving without branches.
  WARPDEX_PORTABLE static uint32_t select_zero(const uint32_t* words, uint32_t rank) {
    uint32_t place = 0;
    const auto pick = [&](auto first, auto second, uint32_t ones_in_first, uint32_t width) {
      const bool skip = rank >= ones_in_first;
      rank -= skip ? ones_in_first : 0;
      place += skip ? width : 0;
      return skip ? second : first;
    };
    const auto zeros = [](uint32_t low, uint32_t high) { return ~(uint64_t{high} << 32 | low); };
    const auto front = load_four(words);
    const auto back = load_four(words + 4);
    uint64_t first = zeros(front[0], front[1]);
    uint64_t second = zeros(front[2], front[3]);
    first = pick(first, zeros(back[0], back[1]), count_ones(first) + count_ones(second), 128);
    second = place == 0 ? second : zeros(back[2], back[3]);
    first = pick(first, second, count_ones(first), 64);
    auto word = static_cast<uint32_t>(first);
    word = pick(word, static_cast<uint32_t>(first >> 32), count_ones(word), 32);
    const auto halve = [&](uint32_t width) {
      word = pick(word, word >> width, count_ones(word & low_mask(width)), width);
    };
    halve(16);
    halve(8);
    halve(4);
    halve(2);
    halve(1);
    return place;
  }
};

}  // namespace warpdex
