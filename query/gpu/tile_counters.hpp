// A tile as a counter for each document, to which bounds are added.
#pragma once

#include "query/gpu/list_walk.hpp"

namespace warpdex {

// Counters are integers, because shared memory has no fast atomic for floats. Each addend is rounded up. A
// word holds two of them, which halves the blocks that straddle tiles, unless the plan has so many steps that
// 15 bits would be too coarse. No counter reaches its top bit.
template <class Lanes, uint32_t kThreads>
class TileCounters {
 public:
  WARPDEX_COOPERATIVE TileCounters(const PlanView& plan, Tile& tile)
      : tile_(tile),
        halved_(plan->steps <= kMostStepsInHalves ? 1 : 0),
        base_(plan->base),
        scale_((top() - 2 * static_cast<float>(plan->steps)) /
               greater(plan.steps[0].bounds[kTopClass] + plan.steps[0].later + base_, 1e-20F)) {}

  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t size() const { return kTileWords << halved_; }

  // What a bound is multiplied by.
  [[nodiscard]] WARPDEX_COOPERATIVE float scale() const { return scale_; }

  // The least counter of a document that scores `cut`; never 0.
  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t counter_for(float cut) const {
    return static_cast<uint32_t>(lesser(greater((cut - base_) * scale_, 1.0F), top()));
  }

  // A sum of bounds that is no less than the one that made this counter.
  [[nodiscard]] WARPDEX_COOPERATIVE float sum_of(uint32_t counter) const {
    return static_cast<float>(counter) / scale_;
  }

  WARPDEX_COOPERATIVE void add(uint32_t index, uint32_t addend) const {
    Lanes::atomic_add(&tile_[index >> halved_], addend << shift_of(index));
  }

  WARPDEX_COOPERATIVE uint32_t operator[](uint32_t index) const {
    return tile_[index >> halved_] >> shift_of(index) & (halved_ != 0 ? 0xFFFF : ~0U);
  }

  // A bit for each of this thread's counters that is at least `least`.
  [[nodiscard]] WARPDEX_COOPERATIVE uint64_t own_from(uint32_t least) const {
    const uint32_t each = halved_ != 0 ? 0x1'0001 : 1;
    const uint32_t top_bit = halved_ != 0 ? 0x8000 : 0x8000'0000;
    const uint32_t lift = (top_bit - least) * each;
    // Sixteen words' top bits are gathered in one, those of the low counters in its low half.
    std::array<uint32_t, 2> gathered{};
    WARPDEX_UNROLL
    for (uint32_t own = 0; own < kOwnWords; ++own) {
      const uint32_t lifted = tile_[own_word<kThreads>(Lanes::thread(), own)] + lift;
      gathered[own / 16] |= (lifted & top_bit * each) >> (15 - own % 16);
    }
    return uint64_t{gathered[1]} << 32 | gathered[0];
  }

  // The counter that the lowest of such bits stands for.
  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t first_of(uint64_t bits) const {
    const auto low = static_cast<uint32_t>(bits);
    const uint32_t bit = lowest_one(low != 0 ? low : static_cast<uint32_t>(bits >> 32));
    return own_word<kThreads>(Lanes::thread(), (low != 0 ? 0 : 16) + bit % 16) << halved_ |
           (bit / 16 & halved_);
  }

 private:
  static constexpr uint32_t kMostStepsInHalves = 256;
  static constexpr uint32_t kOwnWords = kTileWords / kThreads;
  static_assert(kOwnWords <= 32);

  [[nodiscard]] WARPDEX_COOPERATIVE float top() const { return halved_ != 0 ? 0x1p15F - 1 : 0x1p30F; }
  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t shift_of(uint32_t index) const {
    return index * (16 * halved_) % 32;
  }

  Tile& tile_;
  uint32_t halved_;  // 1 or 0.
  float base_;
  float scale_;
};

}  // namespace warpdex
