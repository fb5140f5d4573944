// One codec for whole blocks and another for the shorter one that ends a list, chosen by the count alone.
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

  WARPDEX_PORTABLE static size_t word_count(size_t count, uint32_t bits) {
    return count == kLength ? Body::word_count(count, bits) : Tail::word_count(count, bits);
  }

  static void encode(std::span<const uint32_t> values, uint32_t bits, std::vector<uint32_t>& words) {
    values.size() == kLength ? Body::encode(values, bits, words) : Tail::encode(values, bits, words);
  }

  WARPDEX_PORTABLE static uint32_t at(EncodedBlock block, uint32_t index) {
    return block.count == kLength ? Body::at(block, index) : Tail::at(block, index);
  }

  WARPDEX_PORTABLE static uint32_t find(EncodedBlock block, uint32_t value) {
    return block.count == kLength ? Body::find(block, value) : Tail::find(block, value);
  }

  WARPDEX_PORTABLE static uint32_t sum_before(EncodedBlock block, uint32_t index) {
    return block.count == kLength ? Body::sum_before(block, index) : Tail::sum_before(block, index);
  }

  template <class Visit>
  WARPDEX_PORTABLE static void decode(EncodedBlock block, Visit visit) {
    block.count == kLength ? Body::decode(block, visit) : Tail::decode(block, visit);
  }

  template <class Lanes>
  WARPDEX_COOPERATIVE static LaneValues decode_parallel(EncodedBlock block, WarpScratch& scratch) {
    return block.count == kLength ? Body::template decode_parallel<Lanes>(block, scratch)
                                  : Tail::template decode_parallel<Lanes>(block, scratch);
  }
};

}  // namespace warpdex
