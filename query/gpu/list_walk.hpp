// Shares out among a block's threads the postings that any number of lists have in a range of documents.
#pragma once

#include "query/gpu/launch.hpp"

namespace warpdex {

// Calls visitor_of(list)(document, frequency), on some thread, for each posting in [begin, end) of the lists
// list_of(0) to list_of(count - 1). Without kFrequencies they are not decoded. It has no barrier.
template <class Lanes, uint32_t kThreads, bool kFrequencies, class ListOf, class VisitorOf>
WARPDEX_COOPERATIVE void walk_lists(uint32_t count, uint32_t begin, uint32_t end, WarpScratch& scratch,
                                    ListOf list_of, VisitorOf visitor_of) {
  // A list that is all tail has little in any range, so one thread reads it.
  for (uint32_t index = Lanes::thread(); index < count; index += kThreads) {
    const PostingList& list = list_of(index);
    if (!list.is_all_tail() || list.last_document(0) < begin) continue;
    const PostingBlock block = list.block(0);
    for (uint32_t at = DocumentCodec::Tail::lower_bound(block.documents, begin); at < block.count(); ++at) {
      const uint32_t document = DocumentCodec::Tail::at(block.documents, at);
      if (document >= end) break;
      visitor_of(index)(document, kFrequencies ? block.frequency(at) : 1);
    }
  }

  // Every warp finds the blocks of the other lists, 32 lists at a time, and decodes its share of them.
  uint32_t turn = Lanes::warp();
  for (uint32_t first_list = 0; first_list < count; first_list += kWarpLanes) {
    uint32_t end_block = 0;
    uint32_t blocks = 0;
    if (const uint32_t own = first_list + Lanes::lane(); own < count && !list_of(own).is_all_tail()) {
      end_block = list_of(own).blocks_before(end);
      blocks = end_block - list_of(own).seek_quickly(begin);
    }
    if (Lanes::ballot(blocks != 0) == 0) continue;
    const uint32_t through = sum_through_lane<Lanes>(blocks);
    const uint32_t total = Lanes::shuffle(through, kWarpLanes - 1);
    for (; turn < total; turn += kThreads / kWarpLanes) {
      const uint32_t owner = lowest_one(Lanes::ballot(through > turn));
      const PostingBlock block =
          list_of(first_list + owner).block(Lanes::shuffle(end_block - through, owner) + turn);
      const LaneValues documents = DocumentCodec::decode_parallel<Lanes>(block.documents, scratch);
      const LaneValues extra =
          kFrequencies ? FrequencyCodec::decode_parallel<Lanes>(block.frequencies, scratch) : LaneValues{};
      const auto visit = visitor_of(first_list + owner);
      WARPDEX_UNROLL
      for (uint32_t round = 0; round < kValuesPerLane; ++round) {
        const uint32_t document = block.base + documents[round];
        if (round * kWarpLanes + Lanes::lane() < block.count() && document - begin < end - begin) {
          visit(document, extra[round] + 1);
        }
      }
    }
    turn -= total;
  }
}

struct alignas(16) Tile : std::array<uint32_t, kTileWords> {};

// No thread may still be using the tile. It ends with a barrier.
template <class Lanes, uint32_t kThreads>
WARPDEX_COOPERATIVE void clear_tile(Tile& tile) {
  WARPDEX_UNROLL
  for (uint32_t first = 0; first < kTileWords; first += 4 * kThreads) {
    WARPDEX_UNROLL
    for (uint32_t word = 0; word < 4; ++word) tile[first + 4 * Lanes::thread() + word] = 0;
  }
  Lanes::sync();
}

// Sets the bits, in a tile that is clear, of a union's documents in [begin, end). It has no barrier.
template <class Lanes, uint32_t kThreads>
WARPDEX_COOPERATIVE void set_union_bits(const std::byte* pool, const ListUnion& sources, uint32_t begin,
                                        uint32_t end, Tile& tile, WarpScratch& scratch) {
  const auto set = [&](uint32_t document, uint32_t /*frequency*/) {
    Lanes::atomic_or(&tile[(document - begin) / 32], 1U << document % 32);
  };
  sources.for_each_group(pool, [&](uint32_t count, auto list_of) {
    walk_lists<Lanes, kThreads, false>(count, begin, end, scratch, list_of,
                                       [&](uint32_t /*index*/) { return set; });
  });
  const auto* documents = reinterpret_cast<const uint32_t*>(pool + sources.documents);
  for (uint32_t index = Lanes::thread(); index < sources.document_count; index += kThreads) {
    if (documents[index] - begin < end - begin) set(documents[index], 1);
  }
}

}  // namespace warpdex
