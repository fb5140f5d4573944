// How the generators use every core.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "base/parallel.hpp"

namespace warpdex::bench {

inline constexpr uint64_t kItemsInPiece = 10'000;

// Writes, in order, what append(id, text) adds for each id below `count`. One thread makes each piece.
template <class Append>
void write_in_pieces(std::ostream& out, uint64_t count, Append append) {
  std::vector<std::string> pieces(64);
  for (uint64_t first = 0; first < count; first += pieces.size() * kItemsInPiece) {
    parallel_each(pieces.size(), 1, [&](size_t piece) {
      pieces[piece].clear();
      const uint64_t begin = first + piece * kItemsInPiece;
      for (uint64_t id = begin; id < std::min(begin + kItemsInPiece, count); ++id) append(id, pieces[piece]);
    });
    for (const std::string& piece : pieces) out << piece;
  }
}

}  // namespace warpdex::bench
