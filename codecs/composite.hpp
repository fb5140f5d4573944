// One codec for whole blocks and another for the shorter one that ends a list, chosen by the count. The
// second also takes whole blocks that are too wide for the first.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "codecs/block.hpp"

namespace warpdex {

template <class BodyCodec, class TailCodec>
struct Composite {
  using Body = BodyCodec;
  using Tail = TailCodec;

  // Launch traits.
  static constexpr uint32_t kLength = kBlockLength;
  static constexpr uint32_t kValuesPerThread = kValuesPerLane;

  static std::string name() { return std::string(Body::kName) + "+" + std::string(Tail::kName); }

  WARPDEX_PORTABLE static bool is_body(size_t count, uint32_t bits) {
    return count == kLength && (Body::kMostBits >= 31 || bits <= Body::kMostBits);
  }

  WARPDEX_PORTABLE static size_t word_count(size_t count, uint32_t bits) {
    return is_body(count, bits) ? Body::word_count(count, bits) : Tail::word_count(count, bits);
  }

  static void encode(std::span<const uint32_t> values, uint32_t bits, std::vector<uint32_t>& words) {
    is_body(values.size(), bits) ? Body::encode(values, bits, words) : Tail::encode(values, bits, words);
  }

  WARPDEX_PORTABLE static uint32_t at(EncodedBlock block, uint32_t index) {
    return is_body(block.count, block.bits) ? Body::at(block, index) : Tail::at(block, index);
  }

  WARPDEX_PORTABLE static uint32_t find(EncodedBlock block, uint32_t value) {
    return is_body(block.count, block.bits) ? Body::find(block, value) : Tail::find(block, value);
  }

  WARPDEX_PORTABLE static uint32_t sum_before(EncodedBlock block, uint32_t index) {
    return is_body(block.count, block.bits) ? Body::sum_before(block, index) : Tail::sum_before(block, index);
  }

  template <class Visit>
  WARPDEX_PORTABLE static void decode(EncodedBlock block, Visit visit) {
    is_body(block.count, block.bits) ? Body::decode(block, visit) : Tail::decode(block, visit);
  }

  template <class Lanes>
  WARPDEX_COOPERATIVE static LaneValues decode_parallel(EncodedBlock block, WarpScratch& scratch) {
    return is_body(block.count, block.bits) ? Body::template decode_parallel<Lanes>(block, scratch)
                                            : Tail::template decode_parallel<Lanes>(block, scratch);
  }

  template <class Lanes>
  WARPDEX_COOPERATIVE static LaneValues decode_adjacent(EncodedBlock block, WarpScratch& scratch) {
    return is_body(block.count, block.bits) ? Body::template decode_adjacent<Lanes>(block, scratch)
                                            : Tail::template decode_adjacent<Lanes>(block, scratch);
  }
};

}  // namespace warpdex
