#include "query/cpu/union_bits.hpp"

#include <algorithm>

#include "query/cpu/loops/loops.hpp"

namespace warpdex {

void fill_union_bits(const std::byte* pool, ListUnion sources, uint32_t begin, uint32_t end,
                     std::span<uint32_t> words) {
  constexpr uint32_t kFewPostings = 16;
  std::ranges::fill(words, 0);
  const auto set = [&](uint32_t document) {
    const uint32_t bit = document - begin;
    if (bit < end - begin) words[bit / 32] |= 1U << bit % 32;
  };
  std::array<uint32_t, kBlockLength + kVectorSlack> documents;  // NOLINT(*-member-init)
  const auto add = [&](const TermList& list) {
    // Most lists of a run are short, and have little or nothing in the range.
    if (list.count <= kFewPostings) {
      const PostingBlock block = list.block(0);
      DocumentCodec::Tail::decode(block.documents,
                                  [&](uint32_t /*index*/, uint32_t document) { set(document); });
      return;
    }
    for (uint32_t block = list.seek_quickly(begin), last = list.blocks_before(end); block < last; ++block) {
      Proposals decoded{documents.data(), nullptr, 0};
      decode_documents(list, block, block + 1, decoded);
      // Neighbours often share a word, and would wait for each other's stores.
      constexpr uint32_t kStride = 4;
      for (uint32_t first = 0; first < kStride; ++first) {
        for (uint32_t index = first; index < decoded.count; index += kStride) set(documents[index]);
      }
    }
  };
  sources.for_each_group(pool, [&](uint32_t count, auto list_of) {
    for (uint32_t index = 0; index < count; ++index) add(list_of(index));
  });
  std::ranges::for_each(
      std::span(reinterpret_cast<const uint32_t*>(pool + sources.documents), sources.document_count), set);
}

}  // namespace warpdex
