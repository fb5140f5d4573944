// Encodes one term's postings and positions. index/postings.hpp reads them.
#pragma once

#include <span>
#include <vector>

#include "device/portable.hpp"

namespace warpdex {

// A document number shares a word with a bit width, and a candidate with its leading term.
inline constexpr uint32_t kSegmentDocumentLimit = 1U << 24;

// Readers use 16-byte loads, so a run of lists may only be moved by a multiple of this many words.
inline constexpr uint32_t kListAlignment = 4;

// Readers may load this many words past a list, so a section of lists, positions or ordinals ends with them.
inline constexpr uint32_t kReadAheadWords = 16;

// Appends a list to `words` and returns where it starts. `documents` rise strictly and are not empty;
// frequencies are at least 1. A list holds no absolute offsets, so threads can fill separate vectors.
//
// A list is cut into blocks of 128 postings, the last of which may be a shorter tail:
//
//   header, for each block   word 0: last document << 8 | bits a frequency
//                            word 1: where its data starts, from the start of the list
//   data, for each block     DocumentCodec:  document - (the block before's last document + 1)
//                            FrequencyCodec: frequency - 1
//
// A list that is all tail has no word 1. Any other starts, as its data does, at a multiple of 4 words.
uint32_t append_postings(std::span<const uint32_t> documents, std::span<const uint32_t> frequencies,
                         std::vector<uint32_t>& words);

// Appends the same list's positions and returns where they start. `positions` holds each posting's
// `frequency` positions in turn, none falling within a posting and all below 2^31.
//
//   header, for each block   word 0: bits a position
//                            word 1: where its data starts, from the first header
//   data, for each block     Packed: the positions themselves, so that any can be read alone
uint32_t append_positions(std::span<const uint32_t> frequencies, std::span<const uint32_t> positions,
                          std::vector<uint32_t>& words);

}  // namespace warpdex
