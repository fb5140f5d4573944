// A sparse vector's weights, as the integers that postings keep in place of frequencies. Codes rise with the
// weights. They stand for every integer up to 65,536, and for every float of 11 significant bits.
#pragma once

#include <cmath>

#include "device/portable.hpp"

namespace warpdex {

// Outside [2048, 65536) a code is the float without its 13 low bits. Inside, there is one for each integer.
struct WeightCode {
  static constexpr uint32_t kDroppedBits = 13;
  static constexpr uint32_t kFirstInteger = 2048;
  static constexpr uint32_t kLastInteger = 65'535;
  static constexpr uint32_t kFirstIntegerCode = (127 + 11) << 10;
  static constexpr uint32_t kLastIntegerCode = kFirstIntegerCode + kLastInteger - kFirstInteger;
  static constexpr uint32_t kAddedCodes = kLastIntegerCode + 1 - ((127 + 16) << 10);

  // Weights lie between these two. A smaller one counts as 0, and has no posting.
  static constexpr double kLeast = 0x1p-126;
  static constexpr double kMost = 1e38;

  // For a code of at most kFirstIntegerCode.
  WARPDEX_PORTABLE static float small_weight(uint32_t code) { return float_from_bits(code << kDroppedBits); }

  WARPDEX_PORTABLE static float weight(uint32_t code) {
    // Without branches, so that the lanes of a warp stay together.
    const uint32_t integer =
        float_bits(static_cast<float>(static_cast<int>(code - kFirstIntegerCode + kFirstInteger)));
    const uint32_t other = float_bits(small_weight(code > kLastIntegerCode ? code - kAddedCodes : code));
    const uint32_t is_integer = code - kFirstIntegerCode <= kLastInteger - kFirstInteger ? ~0U : 0;
    return float_from_bits((integer & is_integer) | (other & ~is_integer));
  }

  // The code of the greatest weight that is not above `value`.
  static uint32_t below(double value) {
    if (value >= kFirstInteger && value < kLastInteger + 1) {
      return kFirstIntegerCode + static_cast<uint32_t>(value) - kFirstInteger;
    }
    constexpr uint64_t kExponentShift = uint64_t{1023 - 127} << 10;
    const auto code = static_cast<uint32_t>((std::bit_cast<uint64_t>(value) >> 42) - kExponentShift);
    return value < kFirstInteger ? code : code + kAddedCodes;
  }

  static uint32_t above(double value) { return below(value) + (weight(below(value)) < value ? 1 : 0); }

  static uint32_t nearest(double value) {
    const uint32_t code = below(value);
    return value - weight(code) <= weight(code + 1) - value ? code : code + 1;
  }
};

}  // namespace warpdex
