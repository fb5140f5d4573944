#include "cli/trec_run.hpp"

#include <tbb/parallel_for.h>
#include <warpdex/errors.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <fstream>
#include <iterator>
#include <sstream>

#include "datasets/file.hpp"
#include "engine/text_search.hpp"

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

// Returns the end of the lines, and adds their number to `lines`.
char* put_query(char* out, std::string_view query_id, std::span<const std::string_view> ids,
                const HitMatrix& hits, size_t query, const RunFormat& format, uint64_t& lines) {
  const auto excluded = format.exclusions.find(query_id);
  size_t rank = 0;
  float previous = std::numeric_limits<float>::infinity();
  for (size_t place = 0; place < ids.size() && rank < format.k; ++place) {
    if (format.skip_self && ids[place] == query_id) continue;
    if (excluded != format.exclusions.end() &&
        std::ranges::binary_search(excluded->second, hits.rows(query, place)))
      continue;

    // trec_eval ignores ranks and sorts equal scores by id, so a tie is written one float lower.
    const float score = hits.scores(query, place);
    previous = score < previous ? score : std::nextafter(previous, -std::numeric_limits<float>::infinity());
    out = put_id(put(put_id(out, query_id), " Q0 "), ids[place]);
    *out++ = ' ';
    out = std::to_chars(out, out + 20, ++rank).ptr;
    *out++ = ' ';
    out = put(std::to_chars(out, out + 32, previous).ptr, " warpdex\n");
  }
  lines += rank;
  return out;
}

}  // namespace

Exclusions read_exclusions(const std::filesystem::path& qrels, const Snapshot& snapshot) {
  Exclusions exclusions;
  std::ifstream lines(qrels);
  if (!lines) throw_io_error("open", qrels);
  bool is_first = true;
  size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    std::istringstream text(line.starts_with("\xEF\xBB\xBF") ? line.substr(3) : line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
    if (words.empty()) continue;
    double relevance = 0;
    const std::string& last = words.back();
    const bool is_judgment =
        (words.size() == 3 || words.size() == 4) &&
        std::from_chars(last.data(), last.data() + last.size(), relevance).ec == std::errc{};
    const bool may_be_header = std::exchange(is_first, false);
    if (!is_judgment && !may_be_header) {
      throw InputError(std::format("{}:{}: not `query [0] document relevance`", qrels.string(), number));
    }
    if (relevance <= 0) continue;
    if (const auto row = snapshot.find(words[words.size() - 2])) exclusions[words[0]].push_back(*row);
  }
  for (auto& [query, rows] : exclusions) std::ranges::sort(rows);
  return exclusions;
}

size_t RunFormat::hits_needed() const {
  size_t most_excluded = 0;
  for (const auto& [query, rows] : exclusions) most_excluded = std::max(most_excluded, rows.size());
  return k + most_excluded + (skip_self ? 1 : 0);
}

void RunText::format(const Snapshot& snapshot, StringBatchView query_ids, const HitMatrix& hits,
                     const RunFormat& format) {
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
      piece.size =
          put_query(start + piece.size, query_ids[query], ids, hits, query, format, piece.lines) - start;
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
