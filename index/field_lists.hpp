// One field's lists, made ready for searching as each is first asked for: verified and, if long, given a
// summary, a directory and a filter. None of that is stored, so tuning it never changes the file format.
#pragma once

#include <atomic>
#include <span>

#include "base/memory_map.hpp"
#include "index/segment.hpp"
#include "index/term_summary.hpp"

namespace warpdex {

struct PreparedList {
  TermList list;
  const TermSummary* summary = nullptr;  // Null for a list that is all tail.
};

// Thread-safe. Damage throws CorruptIndexError.
class FieldLists {
 public:
  FieldLists(const Segment& segment, const SegmentField& field);

  // The size of all_tables(), without deriving them.
  static size_t table_bytes(const Segment& segment, const SegmentField& field);

  [[nodiscard]] PreparedList list(uint32_t ordinal) const;

  // Planning with a list is a chain of cache misses: ask for each link, from 0 up, of all a query's lists.
  static constexpr int kLinks = 2;
  void prefetch(uint32_t ordinal, int link) const;

  // Makes the lists of the ordinals [lower, upper), and their entries, safe to read unchecked.
  void prepare_range(uint32_t lower, uint32_t upper) const;

  // Where the term's positions start.
  [[nodiscard]] const uint32_t* positions(uint32_t ordinal) const;

  // Prepare every list, in parallel, and return the memory that filters or positions point into.
  [[nodiscard]] std::span<const uint32_t> all_tables() const;
  [[nodiscard]] std::span<const uint32_t> all_positions() const;

 private:
  uint32_t prepare(uint32_t ordinal, std::atomic_ref<uint32_t> state) const;
  [[nodiscard]] uint32_t derive_tables(PostingList postings) const;
  [[nodiscard]] std::atomic_ref<uint32_t> state_of(uint32_t ordinal) const;

  const Segment& segment_;
  const SegmentField& field_;
  std::span<const uint8_t> norms_;
  ZeroedArray<uint32_t> states_;  // A word for each term: how far it is prepared, and where its tables are.
  ZeroedArray<uint32_t> tables_;  // Reserved for every long list, but only touched as they come.
  mutable std::atomic<uint32_t> used_words_;
  mutable std::atomic<bool> has_all_tables_ = false;
};

}  // namespace warpdex
