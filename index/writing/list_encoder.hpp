// Encodes terms' lists, in any order, and keeps them until a segment is written.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "base/memory_map.hpp"
#include "index/writing/postings_writer.hpp"

namespace warpdex {

struct EncodedTerm {
  std::string_view text;
  const uint32_t* words;  // Its postings, then its positions.
  uint32_t posting_words;
  uint32_t position_words;
  uint32_t count;
  uint32_t tokens;
};

// For one thread.
class ListEncoder {
 public:
  // `positions` is empty for a field without them. The result lasts as long as `text` and the encoder do.
  EncodedTerm encode(std::string_view text, std::span<const uint32_t> documents,
                     std::span<const uint32_t> frequencies, std::span<const uint32_t> positions) {
    scratch_.clear();
    append_postings(documents, frequencies, scratch_);
    const auto posting_words = static_cast<uint32_t>(scratch_.size());
    if (!positions.empty()) append_positions(frequencies, positions, scratch_);
    const std::span<uint32_t> kept = arena_.allocate(scratch_.size());
    std::ranges::copy(scratch_, kept.begin());
    return {.text = text,
            .words = kept.data(),
            .posting_words = posting_words,
            .position_words = static_cast<uint32_t>(kept.size() - posting_words),
            .count = static_cast<uint32_t>(documents.size()),
            .tokens = std::reduce(frequencies.begin(), frequencies.end())};
  }

 private:
  std::vector<uint32_t> scratch_;
  WordArena arena_;
};

}  // namespace warpdex
