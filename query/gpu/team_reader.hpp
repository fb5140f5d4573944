// As ExactReader, for a team of neighbouring lanes, each of which looks up some of a flat plan's terms. A
// look-up is a chain of reads from memory, and this runs them side by side. The whole warp must score
// together.
#pragma once

#include "query/scoring/readers.hpp"

namespace warpdex {

template <class Lanes>
struct TeamReader : DocumentReader {
  uint32_t size;               // Of the team: a power of two, up to a warp.
  mutable uint32_t asked = 0;  // Terms are asked for once each, in order.
  mutable uint32_t own = 0;

  [[nodiscard]] WARPDEX_COOPERATIVE uint32_t frequency(const Clause& clause) const {
    const uint32_t member = Lanes::lane() & (size - 1);
    const uint32_t turn = asked++ & (size - 1);
    if (turn == 0 && asked + member < plan->clauses)
      own = ExactReader{{plan, document, rank}}.frequency((&clause)[member]);
    return Lanes::shuffle(own, Lanes::lane() - member + turn);
  }

  [[nodiscard]] WARPDEX_COOPERATIVE float product(const TermLeaf& term, uint32_t frequency) const {
    return own_product(term, frequency);
  }
};

}  // namespace warpdex
