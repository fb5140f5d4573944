#include "cli/trec_run.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/search/text_search.hpp"

namespace warpdex {
namespace {

constexpr size_t kHitsInPiece = 16'384;
constexpr size_t kLineBytes = 96;  // The most that a line takes beside its two ids.
constexpr size_t kEscapedBytes = 3;

char* put(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

// White space would shift the columns, so it is written as in a URL.
char* put_id(char* out, std::string_view id) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  for (const char letter : id) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte > ' ') [[likely]] {
      *out++ = letter;
    } else {
      *out++ = '%';
      *out++ = kDigits[byte / 16];
      *out++ = kDigits[byte % 16];
    }
  }
  return out;
}

// Returns the end of the lines.
char* put_query(char* out, std::string_view query_id, std::span<const std::string_view> ids,
                const HitMatrix& hits, size_t query) {
  float previous = std::numeric_limits<float>::infinity();
  std::string_view start(out, out);  // Of every line.
  for (size_t place = 0; place < ids.size(); ++place) {
    // trec_eval ignores ranks and sorts equal scores by id, so a tie is written one float lower.
    const float score = hits.scores(query, place);
    previous = score < previous ? score : std::nextafter(previous, -std::numeric_limits<float>::infinity());
    out = place == 0 ? put(put_id(out, query_id), " Q0 ") : put(out, start);
    if (place == 0) start = {start.data(), out};
    out = put_id(out, ids[place]);
    *out++ = ' ';
    out = std::to_chars(out, out + 20, place + 1).ptr;
    *out++ = ' ';
    out = put(std::to_chars(out, out + 32, previous).ptr, " warpdex\n");
  }

  return out;
}

}  // namespace

void RunText::format(const Snapshot& snapshot, StringBatchView query_ids, const HitMatrix& hits) {
  const size_t queries = std::max<size_t>(1, kHitsInPiece / (hits.rows.columns + 1));
  pieces_.resize((query_ids.size() + queries - 1) / queries);
  tbb::parallel_for(size_t{0}, pieces_.size(), [&](size_t number) {
    Piece& piece = pieces_[number];
    piece.size = piece.lines = 0;
    std::vector<std::string_view> ids;
    for (size_t query = number * queries; query < std::min(query_ids.size(), (number + 1) * queries);
         ++query) {
      gather_ids(snapshot, hits, query, ids);
      size_t room = ids.size() * (kLineBytes + kEscapedBytes * query_ids.length(query));
      for (const std::string_view id : ids) room += kEscapedBytes * id.size();
      if (piece.size + room > piece.bytes.size()) piece.bytes.resize(piece.size + room);
      char* const start = piece.bytes.data();
      piece.size = put_query(start + piece.size, query_ids[query], ids, hits, query) - start;
      piece.lines += ids.size();
    }
  });
}

uint64_t RunText::write(std::ostream& out) const {
  uint64_t lines = 0;
  for (const Piece& piece : pieces_) {
    out.write(piece.bytes.data(), static_cast<std::streamsize>(piece.size));
    lines += piece.lines;
  }
  return lines;
}

}  // namespace warpdex
