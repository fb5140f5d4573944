// Shares out among a block's threads the postings that any number of lists have in a range of documents.
#pragma once

#include "query/gpu/launch.hpp"

namespace warpdex {

// Shared memory for counters or bits, and for finding the postings that go there.
struct alignas(16) Tile : std::array<uint32_t, kTileWords> {
  // For each thread's list: its blocks together with those of the warp's earlier lanes, and where they end.
  std::array<uint32_t, kMostThreads> blocks_through;
  std::array<uint32_t, kMostThreads> end_blocks;

  [[nodiscard]] WARPDEX_PORTABLE uint32_t blocks_of_warp(uint32_t warp) const {
    return blocks_through[(warp + 1) * kWarpLanes - 1];
  }

  // The thread whose list has the `item`-th of all those blocks, and which of the list's blocks that is.
  [[nodiscard]] WARPDEX_PORTABLE std::array<uint32_t, 2> locate(uint32_t item) const {
    uint32_t warp = 0;
    for (; item >= blocks_of_warp(warp); ++warp) item -= blocks_of_warp(warp);
    const uint32_t owner = partition_point(warp * kWarpLanes, (warp + 1) * kWarpLanes - 1,
                                           [&](uint32_t thread) { return blocks_through[thread] <= item; });
    return {owner, end_blocks[owner] - blocks_through[owner] + item};
  }
};

// What decoding a block needs, in four words that one lane can hand to its warp.
struct BlockHandle {
  static constexpr uint32_t kSectorWords = 8;

  uint64_t address = 0;
  uint32_t base = 0;
  uint32_t shape = 0;  // A byte each for the count, the two widths, and the sectors of memory.

  // It also asks for the block's words.
  WARPDEX_PORTABLE static BlockHandle of(const PostingBlock& block) {
    const uint32_t* end =
        block.frequencies.words + FrequencyCodec::word_count(block.count(), block.frequencies.bits);
    WARPDEX_NO_UNROLL
    for (const uint32_t* line = block.documents.words; line < end; line += 32) prefetch(line);
    prefetch(end);
    const auto sectors = static_cast<uint32_t>(end - block.documents.words) / kSectorWords + 1;
    return {reinterpret_cast<uint64_t>(block.documents.words), block.base,
            block.count() | block.documents.bits << 8 | block.frequencies.bits << 16 | sectors << 24};
  }

  [[nodiscard]] WARPDEX_PORTABLE uint32_t count() const { return shape & 0xFF; }

  // `length` is count(), which a caller may know as a constant.
  [[nodiscard]] WARPDEX_PORTABLE EncodedBlock documents(uint32_t length) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return {reinterpret_cast<const uint32_t*>(address), length, shape >> 8 & 0xFF};
  }
  [[nodiscard]] WARPDEX_PORTABLE EncodedBlock frequencies(uint32_t length) const {
    const EncodedBlock first = documents(length);
    return {first.words + DocumentCodec::word_count(first.count, first.bits), first.count,
            shape >> 16 & 0xFF};
  }

  WARPDEX_PORTABLE void prefetch_sector(uint32_t sector) const {
    if (sector < shape >> 24) prefetch_near(documents(0).words + size_t{kSectorWords} * sector);
  }
};

// What one thread has of a list. An index counts documents from the start of a range, and one that lies
// outside the range is to be passed over.
struct LanePostings {
  LaneValues indices;
  LaneValues frequencies;

  WARPDEX_PORTABLE static LanePostings of(uint32_t index, uint32_t frequency) {
    return {{index, kNotFound, kNotFound, kNotFound}, {frequency}};
  }
};

// A list that is all tail has little in any range, so one thread reads it.
template <bool kFrequencies, class Visit>
WARPDEX_COOPERATIVE void walk_tail(const PostingList& list, uint32_t begin, uint32_t end, Visit visit) {
  if (list.last_document(0) < begin) return;
  const PostingBlock block = list.block(0);
  for (uint32_t at = DocumentCodec::Tail::lower_bound(block.documents, begin); at < block.count(); ++at) {
    const uint32_t document = DocumentCodec::Tail::at(block.documents, at);
    if (document >= end) break;
    visit(LanePostings::of(document - begin, kFrequencies ? block.frequency(at) : 1));
  }
}

// `count` is the block's.
template <class Lanes, bool kFrequencies>
WARPDEX_COOPERATIVE LanePostings decode_block(const BlockHandle& block, uint32_t count, uint32_t begin,
                                              WarpScratch& scratch) {
  const LaneValues extra =
      kFrequencies ? FrequencyCodec::decode_adjacent<Lanes>(block.frequencies(count), scratch) : LaneValues{};
  const LaneValues documents = DocumentCodec::decode_adjacent<Lanes>(block.documents(count), scratch);
  LanePostings postings{};
  WARPDEX_UNROLL
  for (uint32_t round = 0; round < kValuesPerLane; ++round) {
    const bool is_there = count == kBlockLength || kValuesPerLane * Lanes::lane() + round < count;
    postings.indices[round] = is_there ? documents[round] + (block.base - begin) : kNotFound;
    postings.frequencies[round] = extra[round] + 1;
  }
  return postings;
}

// Calls visit(note_of(list), postings) until some thread has had each posting in [begin, end) of the lists
// list_of(0) to list_of(count - 1). Without kFrequencies they are not decoded. All threads call it together.
//
// Reaching a block is a chain of reads from memory. Each thread follows one list's chain and then one
// block's, and makes its note, so that the warps, which decode those blocks one by one, need not wait.
template <class Lanes, uint32_t kThreads, bool kFrequencies, class ListOf, class NoteOf, class Visit>
WARPDEX_COOPERATIVE void walk_lists(uint32_t count, uint32_t begin, uint32_t end, Tile& tile,
                                    WarpScratch& scratch, ListOf list_of, NoteOf note_of, Visit visit) {
  constexpr uint32_t kWarps = kThreads / kWarpLanes;
  static_assert(kThreads <= kMostThreads && kMostThreads <= 256);
  for (uint32_t first_list = 0; first_list < count; first_list += kThreads) {
    uint32_t blocks = 0;
    if (const uint32_t own = first_list + Lanes::thread(); own < count) {
      const TermList list = list_of(own);
      if (list.is_all_tail()) {
        walk_tail<kFrequencies>(list, begin, end,
                                [&](const LanePostings& postings) { visit(note_of(own), postings); });
      } else {
        blocks = tile.end_blocks[Lanes::thread()] = list.blocks_before(end);
        blocks -= list.seek_quickly(begin);
      }
    }
    tile.blocks_through[Lanes::thread()] = sum_through_lane<Lanes>(blocks);
    Lanes::sync();
    uint32_t total = 0;
    WARPDEX_UNROLL
    for (uint32_t warp = 0; warp < kWarps; ++warp) total += tile.blocks_of_warp(warp);

    for (uint32_t first = Lanes::warp(); first < total; first += kThreads) {
      BlockHandle own;
      decltype(note_of(0)) note{};
      if (const uint32_t item = first + Lanes::lane() * kWarps; item < total) {
        const std::array<uint32_t, 2> place = tile.locate(item);
        own = BlockHandle::of(list_of(first_list + place[0]).block(place[1]));
        note = note_of(first_list + place[0]);
      }
      for (uint32_t lane = 0; lane < kWarpLanes && first + lane * kWarps < total; ++lane) {
        from_lane<Lanes>(own, (lane + 1) % kWarpLanes).prefetch_sector(Lanes::lane());
        const BlockHandle block = from_lane<Lanes>(own, lane);
        // Whole blocks have a copy of their own, which need not test the count.
        visit(from_lane<Lanes>(note, lane),
              block.count() == kBlockLength
                  ? decode_block<Lanes, kFrequencies>(block, kBlockLength, begin, scratch)
                  : decode_block<Lanes, kFrequencies>(block, block.count(), begin, scratch));
      }
    }
    Lanes::sync();
  }
}

// A thread's words of a tile come in fours, which one instruction reads or writes.
template <uint32_t kThreads>
WARPDEX_PORTABLE uint32_t own_word(uint32_t thread, uint32_t own) {
  return own / 4 * 4 * kThreads + 4 * thread + own % 4;
}

// No thread may still be using another's words. It ends with a barrier.
template <class Lanes, uint32_t kThreads>
WARPDEX_COOPERATIVE void clear_tile(Tile& tile) {
  WARPDEX_UNROLL
  for (uint32_t own = 0; own < kTileWords / kThreads; ++own)
    tile[own_word<kThreads>(Lanes::thread(), own)] = 0;
  Lanes::sync();
}

// Sets the bits, in a tile that is clear, of a union's documents in [begin, end). A barrier must follow.
template <class Lanes, uint32_t kThreads>
WARPDEX_COOPERATIVE void set_union_bits(const std::byte* pool, const ListUnion& sources, uint32_t begin,
                                        uint32_t end, Tile& tile, WarpScratch& scratch) {
  const auto set = [&](uint32_t index) {
    if (index < end - begin) Lanes::atomic_or(&tile[index / 32], 1U << index % 32);
  };
  struct NoNote {};
  const auto set_each = [&](NoNote /*note*/, const LanePostings& postings) {
    WARPDEX_UNROLL
    for (uint32_t round = 0; round < kValuesPerLane; ++round) set(postings.indices[round]);
  };
  sources.for_each_group(pool, [&](uint32_t count, auto list_of) {
    walk_lists<Lanes, kThreads, false>(
        count, begin, end, tile, scratch, list_of, [](uint32_t /*list*/) { return NoNote(); }, set_each);
  });
  const auto* documents = reinterpret_cast<const uint32_t*>(pool + sources.documents);
  for (uint32_t index = Lanes::thread(); index < sources.document_count; index += kThreads) {
    set(documents[index] - begin);
  }
}

}  // namespace warpdex
