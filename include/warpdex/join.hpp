// Finds the pairs of strings that are alike, exactly.
#pragma once

#include <warpdex/device.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace warpdex {

enum class Measure : std::uint8_t {
  kCosine,   // Of TF-IDF weights of padded character n-grams.
  kJaccard,  // Of the sets of those n-grams.
  kEdit,     // 1 - Levenshtein distance / the longer length.
};

struct JoinOptions {
  Measure measure = Measure::kCosine;
  std::optional<std::size_t> k =
      {};  // The most pairs for a left row. Without it 5, or all that reach `minimum`.
  std::optional<float> minimum = {};  // Above 0 and up to 1. A pair that scores 0 never counts.
  std::size_t gram_length = 3;        // Edit distance has no use for it.
  bool ignore_case = true;
  DeviceOptions device = {};
};

struct JoinedPair {
  std::uint32_t left = 0;
  std::uint32_t right = 0;
  float score = 0;

  bool operator==(const JoinedPair&) const = default;
};

// Takes the pairs, some at a time: by left row, then best first, then by right row. It may throw, to stop.
using JoinSink = std::function<void(std::span<const JoinedPair>)>;

// Strings are UTF-8. White space at their ends is ignored, and an empty one matches nothing. Returns kGpu if
// any of the work ran there. Throws InputError.
Device join(std::span<const std::string_view> left, std::span<const std::string_view> right,
            const JoinOptions& options, const JoinSink& sink);

// Each row against all the others.
Device self_join(std::span<const std::string_view> strings, const JoinOptions& options, const JoinSink& sink);

}  // namespace warpdex
