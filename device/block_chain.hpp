// The base of every kernel. A grid sized to the hardware walks any number of virtual blocks, claiming each
// from a counter because their costs are far from equal.
//
// Kernels are written against `Lanes`, a type whose static functions are a thread's view of its block:
// device/launch.cuh has the GPU's, and the tests have one that runs on the host.
#pragma once

#include <type_traits>

#include "device/portable.hpp"

namespace warpdex {

struct Chain {
  uint32_t* claimed = nullptr;  // Zero at launch.
  uint32_t blocks = 0;
};

struct ChainShared {
  uint32_t block;
};

// `Derived` gives kThreads, kBlocksPerMultiprocessor, the types Arguments (with a member `chain`) and Shared
// (derived from ChainShared), a constructor from those two, and:
//
//   init(), finish()                     once for each real block; optional
//   is_partial(block)                    whether a virtual block covers only some of its data
//   process_block<kBoundsCheck>(block)   with kBoundsCheck if so
template <class Derived, class Lanes>
class BlockChain {
 public:
  WARPDEX_COOPERATIVE void run(Chain chain, ChainShared& shared) {
    auto& kernel = static_cast<Derived&>(*this);
    kernel.init();
    for (;;) {
      Lanes::sync();
      if (Lanes::thread() == 0) shared.block = Lanes::atomic_add(chain.claimed, 1U);
      Lanes::sync();
      const uint32_t block = shared.block;
      if (block >= chain.blocks) break;
      if (kernel.is_partial(block)) {
        kernel.template process_block<true>(block);
      } else {
        kernel.template process_block<false>(block);
      }
    }
    kernel.finish();
  }

  WARPDEX_COOPERATIVE void init() {}
  WARPDEX_COOPERATIVE void finish() {}

  // True, for all its threads, in the last of the `expected` virtual blocks that share a counter. That block
  // may read, with Lanes::load_fresh, what the others wrote before they arrived.
  WARPDEX_COOPERATIVE static bool is_last_to_arrive(uint32_t* arrivals, uint32_t expected) {
    Lanes::fence();
    Lanes::sync();
    const bool last =
        Lanes::sync_any(Lanes::thread() == 0 && Lanes::atomic_add(arrivals, 1U) + 1 == expected);
    Lanes::fence();
    return last;
  }
};

// Another lane's `value`, which is whole words or nothing.
template <class Lanes, class T>
WARPDEX_COOPERATIVE T from_lane(const T& value, uint32_t lane) {
  if constexpr (std::is_empty_v<T>) {
    return value;
  } else {
    using Words = std::array<uint32_t, sizeof(T) / 4>;
    auto words = __builtin_bit_cast(Words, value);
    WARPDEX_UNROLL
    for (uint32_t word = 0; word < words.size(); ++word) words[word] = Lanes::shuffle(words[word], lane);
    return __builtin_bit_cast(T, words);
  }
}

// The sum of `value` over this lane and those before it.
template <class Lanes>
WARPDEX_COOPERATIVE uint32_t sum_through_lane(uint32_t value) {
  WARPDEX_UNROLL
  for (uint32_t distance = 1; distance < kWarpLanes; distance *= 2) {
    const uint32_t earlier = Lanes::shuffle_up(value, distance);
    if (Lanes::lane() >= distance) value += earlier;
  }
  return value;
}

}  // namespace warpdex
