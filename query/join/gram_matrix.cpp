#include "query/join/gram_matrix.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/parallel.hpp"
#include "text/utf8.hpp"

namespace warpdex {
namespace {

constexpr size_t kMostRowsInPiece = 16'384;
constexpr size_t kRowsForThreads = 1024;

// Some neighbouring strings. They number their own grams at first.
struct GramPiece {
  std::string padded;
  std::vector<std::string_view> grams;
  std::vector<uint32_t> numbers;  // Of each gram of each string.
  std::vector<size_t> ends;       // For each string, in `numbers`.

  void read(StringBatchView strings, uint32_t length) {
    const std::string padding(length - 1, ' ');
    padded.reserve(strings.offsets[strings.size()] - strings.offsets[0] +
                   2 * padding.size() * strings.size());
    std::unordered_map<std::string_view, uint32_t> known;
    for (size_t index = 0; index < strings.size(); ++index) {
      size_t begin = padded.size();
      size_t end = begin;
      padded.append(padding).append(strings[index]).append(padding);
      for (uint32_t taken = 1; end < padded.size(); ++taken) {
        next_code_point(padded, end);
        if (taken < length) continue;
        const auto [found, is_new] = known.try_emplace({padded.data() + begin, end - begin}, grams.size());
        if (is_new) grams.push_back(found->first);
        numbers.push_back(found->second);
        next_code_point(padded, begin);
      }
      ends.push_back(numbers.size());
    }
  }

  [[nodiscard]] std::span<uint32_t> row(size_t index) {
    const size_t begin = index == 0 ? 0 : ends[index - 1];
    return std::span(numbers).subspan(begin, ends[index] - begin);
  }

  // Makes each string's numbers into columns, in order, and tells how many distinct ones it has.
  void renumber(std::span<const std::string_view> all, uint64_t* sizes) {
    std::vector<uint32_t> columns;
    columns.reserve(grams.size());
    for (const std::string_view gram : grams)
      columns.push_back(std::ranges::lower_bound(all, gram) - all.begin());
    for (size_t index = 0; index < ends.size(); ++index) {
      const std::span<uint32_t> own = row(index);
      for (uint32_t& number : own) number = columns[number];
      std::ranges::sort(own);
      for (size_t at = 0; at < own.size(); ++at) sizes[index] += at == 0 || own[at] != own[at - 1] ? 1 : 0;
    }
  }
};

template <class WeightOf>
void weigh_rows(SparseMatrix& matrix, WeightOf weight_of) {
  parallel_each(matrix.rows(), kRowsForThreads, [&](size_t row) {
    double squares = 0;
    for (uint64_t at = matrix.starts[row]; at < matrix.starts[row + 1]; ++at) {
      matrix.values[at] = weight_of(matrix.columns[at], matrix.values[at]);
      squares += matrix.values[at] * matrix.values[at];
    }
    const double length = std::sqrt(squares);
    for (uint64_t at = matrix.starts[row]; at < matrix.starts[row + 1]; ++at) matrix.values[at] /= length;
  });
}

}  // namespace

SparseMatrix count_grams(StringBatchView strings, uint32_t length) {
  const size_t piece_rows = std::clamp(strings.size() / 16, kRowsForThreads, kMostRowsInPiece);
  std::vector<GramPiece> pieces(divide_up(strings.size(), piece_rows));
  parallel_each(pieces.size(), 1, [&](size_t index) {
    const size_t first = index * piece_rows;
    pieces[index].read(strings.slice(first, std::min(piece_rows, strings.size() - first)), length);
  });
  std::vector<std::string_view> all;
  for (const GramPiece& piece : pieces) all.append_range(piece.grams);
  tbb::parallel_sort(all.begin(), all.end());
  all.erase(std::ranges::unique(all).begin(), all.end());

  SparseMatrix matrix;
  matrix.width = static_cast<uint32_t>(all.size());
  matrix.starts.resize(strings.size() + 1);
  parallel_each(pieces.size(), 1,
                [&](size_t index) { pieces[index].renumber(all, &matrix.starts[index * piece_rows + 1]); });
  std::partial_sum(matrix.starts.begin(), matrix.starts.end(), matrix.starts.begin());
  matrix.columns.resize(matrix.starts.back());
  matrix.values.resize(matrix.starts.back());
  parallel_each(strings.size(), kRowsForThreads, [&](size_t row) {
    const std::span<const uint32_t> own = pieces[row / piece_rows].row(row % piece_rows);
    uint64_t end = matrix.starts[row];
    for (size_t at = 0; at < own.size(); ++at) {
      if (at == 0 || own[at] != own[at - 1]) matrix.columns[end++] = own[at];
      ++matrix.values[end - 1];
    }
  });
  return matrix;
}

void weigh_by_rarity(SparseMatrix& counts, std::span<const uint32_t> copies) {
  std::vector<double> rarity(counts.width);
  double strings = 0;
  for (size_t row = 0; row < counts.rows(); ++row) {
    strings += copies[row];
    for (uint64_t at = counts.starts[row]; at < counts.starts[row + 1]; ++at)
      rarity[counts.columns[at]] += copies[row];
  }
  for (double& each : rarity) each = std::log((1 + strings) / (1 + each)) + 1;
  weigh_rows(counts, [&](uint32_t column, double count) { return count * rarity[column]; });
}

void weigh_evenly(SparseMatrix& counts) {
  weigh_rows(counts, [](uint32_t /*column*/, double /*count*/) { return 1.0; });
}

}  // namespace warpdex
