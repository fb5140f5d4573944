// What the codecs share. A codec is a type with these static members:
//
//   kName
//   kMostBits                        of a body codec: the widest values that it suits
//   word_count(count, bits)          the size of an encoded block
//   encode(values, bits, words)      appends one; no value needs more than `bits`, which is below 32
//   decode(block, visit)             calls visit(index, value) in order, on one thread of either device
//   decode_parallel<Lanes>(block, scratch)   a whole warp decodes the block into registers
//   decode_adjacent<Lanes>(block, scratch)   the same with neighbours in one lane, which takes fewer reads
//
// and, where its layout makes them cheap, at(block, index), find(block, value) and sum_before(block, index).
#pragma once

#include <array>

#include "device/portable.hpp"

namespace warpdex {

inline constexpr uint32_t kBlockLength = 128;
inline constexpr uint32_t kValuesPerLane = kBlockLength / kWarpLanes;

// What find() returns for a value that is not there.
inline constexpr uint32_t kNotFound = ~0U;

struct EncodedBlock {
  const uint32_t* words;
  uint32_t count;
  uint32_t bits;
};

// Element r of lane l is value l + 32 r, and those past the block's count are 0. From decode_adjacent it is
// value 4 l + r, and those are rubbish.
using LaneValues = std::array<uint32_t, kValuesPerLane>;

// Shared memory that one warp lends to those two.
struct alignas(uint32_t) WarpScratch : std::array<uint8_t, kBlockLength> {};

}  // namespace warpdex
