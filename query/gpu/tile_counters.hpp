// A tile as a counter for each document, to which bounds are added.
#pragma once

#include "query/gpu/list_walk.hpp"

namespace warpdex {

// Counters are integers, because shared memory has no fast atomic for floats. Each addend is rounded up. They
// start as words, and can be halved so that fewer blocks straddle tiles. No counter reaches its top bit.
template <class Lanes, uint32_t kThreads>
class TileCounters {
 public:
  WARPDEX_COOPERATIVE TileCounters(const PlanView& plan, Tile& tile)
      : plan_(plan), tile_(tile), scale_(scale_for(kWordTop)) {}

  // Whether they are words, and in halves the rounding would add little to a document that scores `cut`.
  [[nodiscard]] WARPDEX_COOPERATIVE bool may_halve(float cut) const {
    return halved_ == 0 && (cut - plan_->base) * greater(scale_for(kHalfTop), 0.0F) >
                               kUnitsPerStep * static_cast<float>(plan_->steps);
  }

  // The tile must be clear.
  WARPDEX_COOPERATIVE void halve() {
    halved_ = 1;
    scale_ = scale_for(kHalfTop);
  }

  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t size() const { return kTileWords << halved_; }

  // What a bound is multiplied by.
  [[nodiscard]] WARPDEX_COOPERATIVE float scale() const { return scale_; }

  // The least counter of a document that scores `cut`; never 0.
  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t counter_for(float cut) const {
    return static_cast<uint32_t>(
        lesser(greater((cut - plan_->base) * scale_, 1.0F), halved_ != 0 ? kHalfTop : kWordTop));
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
  static constexpr float kWordTop = 0x1p30F;
  static constexpr float kHalfTop = 0x1p15F - 1;
  static constexpr float kUnitsPerStep = 8;
  static constexpr uint32_t kOwnWords = kTileWords / kThreads;
  static_assert(kOwnWords <= 32);

  [[nodiscard]] WARPDEX_COOPERATIVE float scale_for(float top) const {
    const float highest = plan_.steps[0].bounds[kTopClass] + plan_.steps[0].later + plan_->base;
    return (top - 2 * static_cast<float>(plan_->steps)) / greater(highest, 1e-20F);
  }

  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t shift_of(uint32_t index) const {
    return index * (16 * halved_) % 32;
  }

  const PlanView& plan_;
  Tile& tile_;
  uint32_t halved_ = 0;  // Or 1.
  float scale_;
};

}  // namespace warpdex
