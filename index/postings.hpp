// Reads the lists of index/writing/postings_writer.hpp in place, on either device.
#pragma once

#include <span>
#include <vector>

#include "codecs/bit_planes.hpp"
#include "codecs/composite.hpp"
#include "codecs/elias_fano.hpp"
#include "codecs/packed.hpp"

namespace warpdex {

using DocumentCodec = Composite<EliasFano, Packed>;
using FrequencyCodec = Composite<BitPlanes, Packed>;

// A pass over a list of more blocks than this is shared among threads.
inline constexpr uint32_t kBlocksForThreads = 256;

struct PostingBlock {
  uint32_t base;  // What the decoded documents are relative to.
  uint32_t last;
  EncodedBlock documents;
  EncodedBlock frequencies;  // Each is one less than the frequency.

  [[nodiscard]] WARPDEX_PORTABLE uint32_t count() const { return documents.count; }

  // The index of a document that is at most `last`, or kNotFound.
  [[nodiscard]] WARPDEX_PORTABLE uint32_t find(uint32_t document) const {
    return DocumentCodec::find(documents, document - base);
  }

  [[nodiscard]] WARPDEX_PORTABLE uint32_t frequency(uint32_t index) const {
    return FrequencyCodec::at(frequencies, index) + 1;
  }
};

struct PostingList {
  static constexpr uint32_t kHeaderWords = 2;
  static constexpr uint32_t kWidthBits = 8;

  const uint32_t* words = nullptr;
  uint32_t count = 0;

  [[nodiscard]] WARPDEX_PORTABLE bool is_all_tail() const { return count < kBlockLength; }
  [[nodiscard]] WARPDEX_PORTABLE uint32_t blocks() const { return divide_up(count, kBlockLength); }

  [[nodiscard]] WARPDEX_PORTABLE uint32_t last_document(uint32_t block) const {
    return load(words + block * kHeaderWords) >> kWidthBits;
  }

  // The first block that ends at or after `document`, or blocks().
  [[nodiscard]] WARPDEX_PORTABLE uint32_t seek(uint32_t document) const {
    return partition_point(0, blocks(), [&](uint32_t block) { return last_document(block) < document; });
  }

  // Where a block's words start, in a list that is not all tail.
  [[nodiscard]] WARPDEX_PORTABLE const uint32_t* words_of(uint32_t block) const {
    return words + load(words + block * kHeaderWords + 1);
  }

  [[nodiscard]] WARPDEX_PORTABLE PostingBlock block(uint32_t index) const {
    const uint32_t last_and_width = load(words + index * kHeaderWords);
    const uint32_t* data = is_all_tail() ? words + 1 : words_of(index);
    const uint32_t base = index == 0 ? 0 : last_document(index - 1) + 1;
    const uint32_t last = last_and_width >> kWidthBits;
    const uint32_t length = lesser(count - index * kBlockLength, kBlockLength);
    const uint32_t bits = bit_width(last - base);
    return {base,
            last,
            {data, length, bits},
            {data + DocumentCodec::word_count(length, bits), length, last_and_width & low_mask(kWidthBits)}};
  }

  // Calls visit(documents, frequencies), two spans, for each of the blocks [first, end) in order.
  template <class Visit>
  void for_each_block(uint32_t first, uint32_t end, Visit visit) const {
    std::array<uint32_t, kBlockLength> documents;    // NOLINT(*-member-init)
    std::array<uint32_t, kBlockLength> frequencies;  // NOLINT(*-member-init)
    for (uint32_t index = first; index < end; ++index) {
      const PostingBlock each = block(index);
      DocumentCodec::decode(each.documents,
                            [&](uint32_t at, uint32_t value) { documents[at] = each.base + value; });
      FrequencyCodec::decode(each.frequencies,
                             [&](uint32_t at, uint32_t value) { frequencies[at] = value + 1; });
      visit(std::span<const uint32_t>(documents.data(), each.count()),
            std::span<const uint32_t>(frequencies.data(), each.count()));
    }
  }

  // Calls visit(document, frequency) for each posting in order.
  template <class Visit>
  void for_each(Visit visit) const {
    for_each_block(0, blocks(), [&](auto documents, auto frequencies) {
      for (size_t at = 0; at < documents.size(); ++at) visit(documents[at], frequencies[at]);
    });
  }
};

// One posting's positions.
struct Positions {
  const uint32_t* words = nullptr;
  uint32_t first = 0;
  uint32_t count = 0;
  uint32_t bits = 0;

  // Those of posting `index` in a list's `block_index`-th block, given where the list's positions start.
  WARPDEX_PORTABLE static Positions of(const uint32_t* list_positions, uint32_t block_index,
                                       const PostingBlock& block, uint32_t index) {
    const uint32_t* header = list_positions + block_index * PostingList::kHeaderWords;
    return {list_positions + load(header + 1), index + FrequencyCodec::sum_before(block.frequencies, index),
            block.frequency(index), load(header)};
  }

  WARPDEX_PORTABLE uint32_t operator[](uint32_t index) const {
    return Packed::read(words, uint64_t{first + index} * bits, bits);
  }
};

// Appends a whole list's documents and frequencies.
void decode_postings(PostingList list, std::vector<uint32_t>& documents, std::vector<uint32_t>& frequencies);

// Appends a whole list's positions, as append_positions() took them.
void decode_positions(std::span<const uint32_t> frequencies, const uint32_t* list_positions,
                      std::vector<uint32_t>& positions);

// Whether the `count` postings at `offset` in a section stay inside it, and name rising documents below
// `documents`. Readers and kernels trust a list that passes.
bool is_well_formed(std::span<const uint32_t> section, uint32_t offset, uint32_t count, uint32_t documents);

// Whether the positions at `offset` in a section, of a list that is well formed, stay inside that section.
bool are_well_formed_positions(std::span<const uint32_t> section, uint32_t offset, PostingList list);

}  // namespace warpdex
