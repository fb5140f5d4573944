// A term's postings together with the two small tables that make looking a document up cheap.
#pragma once

#include "index/postings.hpp"

namespace warpdex {

// A list's frequencies fall into the classes from 1 to this; 0 is for a document without the term.
inline constexpr uint32_t kTopClass = 3;

// The highest frequency of each class.
struct ClassLimits : std::array<uint32_t, kTopClass> {
  [[nodiscard]] WARPDEX_PORTABLE uint32_t class_of(uint32_t frequency) const {
    return 1 + (frequency > (*this)[0] ? 1 : 0) + (frequency > (*this)[1] ? 1 : 0);
  }
};

// Where a document is in a list, if `index` is not kNotFound.
struct FoundPosting {
  PostingBlock block{};
  uint32_t block_index = 0;
  uint32_t index = kNotFound;
};

// The filter has two bits for each run of 2^shift documents: the highest frequency class among them.
// The directory lies before it, backwards, and has seek() of every 2^(shift + 8)-th document.
// A list that is all tail has neither, and any list works without them.
struct TermList : PostingList {
  static constexpr uint32_t kClassesPerWord = 16;
  static constexpr uint32_t kDirectoryShift = 8;

  uint32_t shift = 0;
  const uint32_t* filter = nullptr;

  // Never below the document's true class. The list must have a filter.
  [[nodiscard]] WARPDEX_PORTABLE uint32_t filter_class(uint32_t document) const {
    const uint32_t run = document >> shift;
    return load(filter + run / kClassesPerWord) >> (run % kClassesPerWord * 2) & kTopClass;
  }

  [[nodiscard]] WARPDEX_PORTABLE uint32_t class_bound(uint32_t document) const {
    return filter == nullptr ? kTopClass : filter_class(document);
  }

  [[nodiscard]] WARPDEX_PORTABLE const uint32_t* directory_entry(uint32_t document) const {
    return filter - 1 - (document >> shift >> kDirectoryShift);
  }

  // As PostingList::seek, for a document of the segment.
  [[nodiscard]] WARPDEX_PORTABLE uint32_t seek_quickly(uint32_t document) const {
    if (filter == nullptr) return seek(document);
    const uint32_t* entry = directory_entry(document);
    return partition_point(load(entry), load(entry - 1),
                           [&](uint32_t index) { return last_document(index) < document; });
  }

  // One past the last block that can hold a document before `end`, which is not 0.
  [[nodiscard]] WARPDEX_PORTABLE uint32_t blocks_before(uint32_t end) const {
    return lesser(seek_quickly(end - 1) + 1, blocks());
  }

  [[nodiscard]] WARPDEX_PORTABLE FoundPosting find(uint32_t document) const {
    FoundPosting found;
    if (class_bound(document) == 0) return found;
    found.block_index = seek_quickly(document);
    if (found.block_index == blocks()) return found;
    found.block = block(found.block_index);
    found.index = found.block.find(document);
    return found;
  }

  // 0 for a document without the term.
  [[nodiscard]] WARPDEX_PORTABLE uint32_t frequency(uint32_t document) const {
    const FoundPosting found = find(document);
    return found.index == kNotFound ? 0 : found.block.frequency(found.index);
  }
};

// The lists of neighbouring terms, without their tables. A range may span most of a dictionary, and this
// spares the host from listing them.
struct ListRun {
  const uint32_t* postings = nullptr;
  const uint32_t* entries = nullptr;  // Two words for each term, as in TermEntry.
  uint32_t count = 0;

  WARPDEX_PORTABLE TermList operator[](uint32_t index) const {
    return {{postings + load(entries + 2 * size_t{index}), load(entries + 2 * size_t{index} + 1)}};
  }
};

}  // namespace warpdex
