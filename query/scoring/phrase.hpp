// How often a phrase occurs in a document, as Lucene counts it.
#pragma once

#include <warpdex/limits.hpp>

#include "query/plan/plan.hpp"

namespace warpdex {

// Empty for a document without the term.
WARPDEX_PORTABLE_CALL Positions positions_in(const TermLeaf& term, uint32_t document) {
  const FoundPosting found = term.list.find(document);
  if (found.index == kNotFound) return {};
  return Positions::of(term.positions, found.block_index, found.block, found.index);
}

// Past the terms that share a position with `first`.
WARPDEX_PORTABLE const Clause* end_of_slot(const Clause* first, const Clause* end) {
  const Clause* next = first + 1;
  while (next < end && next->number == first->number) ++next;
  return next;
}

// Of the starts [first, first + 32) that are set in `wanted`, those that have a position `distance` further
// on.
WARPDEX_PORTABLE uint32_t starts_followed_by(Positions starts, uint32_t first, uint32_t wanted,
                                             Positions positions, uint32_t distance) {
  uint32_t followed = 0;
  for (uint32_t next = 0; wanted != 0; wanted &= wanted - 1) {
    const uint32_t target = starts[first + lowest_one(wanted)] + distance;
    next = partition_point(next, positions.count, [&](uint32_t index) { return positions[index] < target; });
    if (next == positions.count) break;
    if (positions[next] == target) followed |= 1U << lowest_one(wanted);
  }
  return followed;
}

// The terms are [begin, end). Thirty-two starts are followed at a time, so any length needs no memory.
WARPDEX_PORTABLE_CALL float exact_phrase_frequency(const Clause* begin, const Clause* end,
                                                   uint32_t document) {
  const Clause* second_slot = end_of_slot(begin, end);
  uint32_t frequency = 0;
  for (const Clause* opening = begin; opening < second_slot; ++opening) {
    const Positions starts = positions_in(opening->term, document);
    for (uint32_t first = 0; first < starts.count; first += 32) {
      uint32_t alive = starts.count - first >= 32 ? ~0U : low_mask(starts.count - first);
      for (const Clause* term = second_slot; term < end && alive != 0;) {
        uint32_t filled = 0;
        for (const Clause* slot_end = end_of_slot(term, end); term < slot_end; ++term) {
          filled |= starts_followed_by(starts, first, alive, positions_in(term->term, document),
                                       term->number - begin->number);
        }
        alive = filled;
      }
      frequency += count_ones(alive);
    }
  }
  return static_cast<float>(frequency);
}

// Slides a window over one cursor for each term, always moving the one furthest back. Each shortest window
// within the slop adds 1 / (1 + its length). A term that repeats never takes one position twice.
class SloppyPhrase {
 public:
  WARPDEX_PORTABLE SloppyPhrase(const Clause* begin, const Clause* end)  // NOLINT(*-member-init)
      : terms_(begin), count_(static_cast<uint32_t>(end - begin)) {}

  WARPDEX_PORTABLE float frequency(uint32_t document, uint32_t slop) {
    if (!start(document)) return 0;
    float total = 0;
    for (bool more = true; more;) {
      const uint32_t moving = furthest_back(count_);
      const int64_t next = cursors_[furthest_back(moving)].start;
      int64_t length = end_ - cursors_[moving].start;
      for (uint32_t moved = moving; (more = advance(moving) && part_repeats(moved));) {
        if (cursors_[moving].start > next) break;
        length = lesser(length, end_ - cursors_[moving].start);
      }
      if (length <= slop) total += 1.0F / (1.0F + static_cast<float>(length));
    }
    return total;
  }

 private:
  struct Cursor {
    Positions positions;
    uint32_t next;
    int64_t start;  // Where the phrase would start, going by this term.
  };

  [[nodiscard]] WARPDEX_PORTABLE bool same_term(uint32_t a, uint32_t b) const {
    return terms_[a].term.list.words == terms_[b].term.list.words;
  }

  WARPDEX_PORTABLE bool start(uint32_t document) {
    for (uint32_t term = 0; term < count_; ++term) {
      cursors_[term] = {positions_in(terms_[term].term, document), 0, 0};
      for (uint32_t earlier = 0; earlier < term; ++earlier) cursors_[term].next += same_term(earlier, term);
      if (!advance(term)) return false;
    }
    return true;
  }

  WARPDEX_PORTABLE bool advance(uint32_t term) {
    Cursor& cursor = cursors_[term];
    if (cursor.next >= cursor.positions.count) return false;
    cursor.start = int64_t{cursor.positions[cursor.next++]} - terms_[term].number;
    end_ = greater(end_, cursor.start);
    return true;
  }

  [[nodiscard]] WARPDEX_PORTABLE uint32_t furthest_back(uint32_t except) const {
    uint32_t found = except == 0 ? 1 : 0;
    for (uint32_t term = found + 1; term < count_; ++term) {
      if (term != except && cursors_[term].start < cursors_[found].start) found = term;
    }
    return found;
  }

  // While two cursors of one term stand on one position, moves on the one that is later in the phrase.
  WARPDEX_PORTABLE bool part_repeats(uint32_t moved) {
    for (uint32_t other = 0; other < count_; ++other) {
      if (other == moved || !same_term(other, moved)) continue;
      if (cursors_[other].start + terms_[other].number != cursors_[moved].start + terms_[moved].number)
        continue;
      moved = greater(moved, other);
      if (!advance(moved)) return false;
      other = ~0U;  // Start over.
    }
    return true;
  }

  const Clause* terms_;
  uint32_t count_;
  int64_t end_ = std::numeric_limits<int64_t>::min();
  std::array<Cursor, limits::kSloppyPhraseTerms> cursors_;
};

WARPDEX_PORTABLE_CALL float sloppy_phrase_frequency(const Clause* begin, const Clause* end, uint32_t document,
                                                    uint32_t slop) {
  return SloppyPhrase(begin, end).frequency(document, slop);
}

}  // namespace warpdex
