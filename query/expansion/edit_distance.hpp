// Edit distances of up to two between UTF-8 strings, and a quick test that rules most strings out.
#pragma once

#include <string_view>

#include "device/portable.hpp"

namespace warpdex {

inline constexpr uint32_t kMostEdits = 2;

// The code points of a string that are yet to be read.
class CodePoints {
 public:
  WARPDEX_PORTABLE explicit CodePoints(std::string_view text)
      : at_(text.data()), end_(text.data() + text.size()) {
    for (const char* byte = at_; byte < end_; ++byte) left_ += byte == at_ || !continues(*byte) ? 1 : 0;
  }

  [[nodiscard]] WARPDEX_PORTABLE uint32_t left() const { return left_; }

  // Takes the next one, as its bytes side by side: good for comparing, and itself if it is ASCII.
  WARPDEX_PORTABLE uint32_t take() {
    uint32_t bytes = static_cast<uint8_t>(*at_++);
    for (; at_ < end_ && continues(*at_); ++at_) bytes = bytes << 8 | static_cast<uint8_t>(*at_);
    --left_;
    return bytes;
  }

 private:
  WARPDEX_PORTABLE static bool continues(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) == 0x80; }

  const char* at_;
  const char* end_;
  uint32_t left_ = 0;
};

// Code points fall into 32 classes, the two cases of an ASCII letter together. A signature has a bit for each
// class that occurs, and another for each that occurs twice.
WARPDEX_PORTABLE uint64_t add_to_signature(uint64_t signature, uint32_t code_point) {
  const uint64_t once = uint64_t{1} << code_point % 32;
  return signature | once | (signature & once) << 32;
}

WARPDEX_PORTABLE uint64_t term_signature(std::string_view term) {
  uint64_t signature = 0;
  for (CodePoints rest(term); rest.left() > 0;) signature = add_to_signature(signature, rest.take());
  return signature;
}

// An edit adds at most one code point and removes at most one.
WARPDEX_PORTABLE bool may_be_within(uint64_t a, uint64_t b, uint32_t edits) {
  return count_ones(a & ~b) <= edits && count_ones(b & ~a) <= edits;
}

// Whether at most kEdits insertions, deletions, substitutions and perhaps swaps of neighbours turn one string
// into the other. It skips what they share and tries each edit at the first difference.
template <uint32_t kEdits>
WARPDEX_PORTABLE bool is_within(CodePoints a, CodePoints b, bool swaps) {
  if (a.left() > b.left() + kEdits || b.left() > a.left() + kEdits) return false;
  while (a.left() > 0 && b.left() > 0) {
    CodePoints past_a = a;
    CodePoints past_b = b;
    const uint32_t from_a = past_a.take();
    const uint32_t from_b = past_b.take();
    if (from_a == from_b) {
      a = past_a;
      b = past_b;
      continue;
    }
    if constexpr (kEdits > 0) {
      WARPDEX_NO_UNROLL
      for (uint32_t edit = 0; edit < 4; ++edit) {
        CodePoints rest_a = edit == 1 ? a : past_a;
        CodePoints rest_b = edit == 2 ? b : past_b;
        if (edit == 3 && (!swaps || rest_a.left() == 0 || rest_b.left() == 0 || rest_a.take() != from_b ||
                          rest_b.take() != from_a)) {
          break;
        }
        if (is_within<kEdits - 1>(rest_a, rest_b, swaps)) return true;
      }
    }
    return false;
  }
  return true;
}

// The distance, or more than `most` if that is what it is.
WARPDEX_PORTABLE uint32_t edit_distance(std::string_view a, std::string_view b, uint32_t most, bool swaps) {
  const CodePoints first(a);
  const CodePoints second(b);
  if (most == kMostEdits && !is_within<kMostEdits>(first, second, swaps)) return kMostEdits + 1;
  if (!is_within<1>(first, second, swaps)) return 2;
  return is_within<0>(first, second, swaps) ? 0 : 1;
}

}  // namespace warpdex
