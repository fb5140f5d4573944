// Any number of values at a fixed width, lowest bit first and with no padding but to a whole word.
// It is the tail codec: a lane can index it, and most terms are all tail. Reads go up to four words past the
// end.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "codecs/block.hpp"

namespace warpdex {

struct Packed {
  static constexpr std::string_view kName = "packed";

  WARPDEX_PORTABLE static size_t word_count(size_t count, uint32_t bits) { return (count * bits + 31) / 32; }

  // Keeps only the low `bits` of each value.
  static void encode(std::span<const uint32_t> values, uint32_t bits, std::vector<uint32_t>& words) {
    const size_t start = words.size();
    words.resize(start + word_count(values.size(), bits));
    uint32_t* out = words.data() + start;
    uint64_t pending = 0;
    uint32_t pending_bits = 0;
    for (const uint32_t value : values) {
      pending |= uint64_t{value & low_mask(bits)} << pending_bits;
      pending_bits += bits;
      if (pending_bits >= 32) {
        *out++ = static_cast<uint32_t>(pending);
        pending >>= 32;
        pending_bits -= 32;
      }
    }
    if (pending_bits > 0) *out = static_cast<uint32_t>(pending);
  }

  // The `bits` bits that start `offset` bits into `words`.
  template <class Offset>
  WARPDEX_PORTABLE static uint32_t read(const uint32_t* words, Offset offset, uint32_t bits) {
    const uint32_t* word = words + offset / 32;
    const uint64_t pair = uint64_t{load(word + 1)} << 32 | load(word);
    return static_cast<uint32_t>(pair >> offset % 32) & low_mask(bits);
  }

  // For blocks of under 2^32 bits. Use read() with a 64-bit offset for longer runs.
  WARPDEX_PORTABLE static uint32_t at(EncodedBlock block, uint32_t index) {
    return read(block.words, index * block.bits, block.bits);
  }

  // The values must rise.
  WARPDEX_PORTABLE static uint32_t lower_bound(EncodedBlock block, uint32_t value) {
    return partition_point(0, block.count, [&](uint32_t index) { return at(block, index) < value; });
  }

  WARPDEX_PORTABLE static uint32_t find(EncodedBlock block, uint32_t value) {
    const uint32_t index = lower_bound(block, value);
    return index < block.count && at(block, index) == value ? index : kNotFound;
  }

  WARPDEX_PORTABLE static uint32_t sum_before(EncodedBlock block, uint32_t index) {
    uint32_t sum = 0;
    if (block.bits == 0) return sum;
    for (uint32_t before = 0; before < index; ++before) sum += at(block, before);
    return sum;
  }

  template <class Visit>
  WARPDEX_PORTABLE static void decode(EncodedBlock block, Visit visit) {
    for (uint32_t index = 0; index < block.count; ++index) visit(index, at(block, index));
  }

  template <class Lanes>
  WARPDEX_COOPERATIVE static LaneValues decode_parallel(EncodedBlock block, WarpScratch& /*scratch*/) {
    // 32 values fill `bits` whole words, so a lane's offset is the same in every round.
    LaneValues values{};
    const uint32_t offset = Lanes::lane() * block.bits;
    WARPDEX_UNROLL
    for (uint32_t round = 0; round < kValuesPerLane; ++round) {
      if (block.count == kBlockLength || round * kWarpLanes + Lanes::lane() < block.count) {
        values[round] = read(block.words + round * block.bits, offset, block.bits);
      }
    }
    return values;
  }

  template <class Lanes>
  WARPDEX_COOPERATIVE static LaneValues decode_adjacent(EncodedBlock block, WarpScratch& /*scratch*/) {
    const uint32_t first = kValuesPerLane * Lanes::lane();
    if (block.count < kBlockLength && first >= block.count) return {};
    if (block.bits <= 8) return unpack_four<1>(block, first);
    return block.bits <= 24 ? unpack_four<3>(block, first) : unpack_four<4>(block, first);
  }

 private:
  // The values from `first` on, which fit in kWords words.
  template <uint32_t kWords>
  WARPDEX_PORTABLE static LaneValues unpack_four(EncodedBlock block, uint32_t first) {
    std::array<uint32_t, kWords + 1> window{};
    const uint32_t* words = block.words + first * block.bits / 32;
    WARPDEX_UNROLL
    for (uint32_t word = 0; word <= kWords; ++word) window[word] = load(words + word);
    LaneValues values{};
    WARPDEX_UNROLL
    for (uint32_t round = 0; round < kValuesPerLane; ++round) {
      const uint32_t shift = round == 0 ? first * block.bits : block.bits;
      WARPDEX_UNROLL
      for (uint32_t word = 0; word < lesser(kWords, kValuesPerLane - round); ++word) {
        window[word] = static_cast<uint32_t>((uint64_t{window[word + 1]} << 32 | window[word]) >> shift % 32);
      }
      values[round] = window[0] & low_mask(block.bits);
    }
    return values;
  }
};

}  // namespace warpdex
