#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>
#include <warpdex/products.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "query/batches/searcher.hpp"
#include "query/join/matcher.hpp"

namespace warpdex {
namespace {

constexpr size_t kProductsInRound = 2'000'000;
constexpr size_t kMostRowsInRound = 16'384;

// A row costs about as much as this many free-text queries.
constexpr double kProductEffort = 20;

void check_matrix(const MatrixView& matrix) {
  if (matrix.starts.empty() || matrix.starts.front() != 0 || !std::ranges::is_sorted(matrix.starts) ||
      std::cmp_not_equal(matrix.starts.back(), matrix.columns.size()) ||
      matrix.columns.size() != matrix.values.size()) {
    throw InputError("the matrix's offsets do not fit its columns and values");
  }
  if (matrix.starts.size() > std::numeric_limits<int32_t>::max())
    throw InputError("the matrix has more than the limit of 2^31 - 2 rows");
  for (size_t row = 0; row + 1 < matrix.starts.size(); ++row) {
    for (int64_t at = matrix.starts[row]; at < matrix.starts[row + 1]; ++at) {
      if (!(matrix.values[at] >= 0) || std::isinf(matrix.values[at]))
        throw InputError(
            std::format("a matrix has the value {}, which is negative or not finite", matrix.values[at]));
      if (at > matrix.starts[row] && matrix.columns[at] <= matrix.columns[at - 1])
        throw InputError(std::format("the columns of row {} do not rise", row));
    }
  }
}

// One matrix's share of the Matcher's. That takes no empty rows and none longer than 1, so they are divided
// by a power of two, which rounds nothing.
struct ScaledRows {
  ScaledRows(const MatrixView& matrix, SparseMatrix& all) : first(static_cast<uint32_t>(all.rows())) {
    check_matrix(matrix);
    double greatest = 0;
    for (const double value : matrix.values) greatest = std::max(greatest, value);
    int64_t widest = 0;
    for (size_t row = 0; row + 1 < matrix.starts.size(); ++row)
      widest = std::max(widest, matrix.starts[row + 1] - matrix.starts[row]);
    if (greatest > 0)
      exponent = std::ilogb(greatest) + std::ilogb(std::sqrt(static_cast<double>(widest))) + 2;

    for (uint32_t row = 0; row + 1 < matrix.starts.size(); ++row) {
      for (int64_t at = matrix.starts[row]; at < matrix.starts[row + 1]; ++at) {
        if (matrix.values[at] == 0) continue;
        all.columns.push_back(matrix.columns[at]);
        all.values.push_back(std::ldexp(matrix.values[at], -exponent));
        if (all.values.back() < kLeastValue)
          throw InputError("a matrix's values are too far apart: some are under about 1e-16 of its greatest");
      }
      if (all.columns.size() == all.starts.back()) continue;
      all.starts.push_back(all.columns.size());
      rows.push_back(row);
    }
  }

  // The product of two of these is still a normal float.
  static constexpr double kLeastValue = 0x1p-63;

  uint32_t first;
  int exponent = 0;
  std::vector<uint32_t> rows;  // In the caller's matrix.
};

double dot_product(const SparseRow& a, const SparseRow& b) {
  double sum = 0;
  for_each_shared(a, b, [&](uint32_t in_a, uint32_t in_b) { sum += a.values[in_a] * b.values[in_b]; });
  return sum;
}

}  // namespace

Device top_products(const MatrixView& left, const MatrixView& right, const ProductOptions& options,
                    const ProductSink& sink) {
  limits::check_hits(options.k);
  if (std::isnan(options.threshold)) throw InputError("the threshold is not a number");
  Searcher searcher(options.device);
  SparseMatrix all;
  const ScaledRows indexed(right, all);
  const ScaledRows asked(left, all);
  const auto k = static_cast<uint32_t>(std::min(options.k, indexed.rows.size()));
  Device device = Device::kCpu;
  if (k == 0) return device;

  std::optional<Matcher> matcher;
  with_threads(options.device.threads,
               [&] { matcher.emplace(Verifier::Kind::kDotProduct, all, StringBatchView(), asked.first); });
  const int exponent = indexed.exponent + asked.exponent;
  const auto minimum = static_cast<float>(
      std::clamp<double>(std::ldexp(options.threshold, -exponent), std::numeric_limits<float>::min(), 1));
  const size_t round = std::min(kProductsInRound / k, kMostRowsInRound);
  for (size_t first = 0; first < asked.rows.size(); first += round) {
    std::vector<uint32_t> rows(std::min(round, asked.rows.size() - first));
    std::ranges::iota(rows, asked.first + first);
    std::vector<std::vector<RowProduct>> found(rows.size());
    const auto work = [&](Passes& passes, size_t begin, size_t end) {
      std::vector<std::vector<ScoredRow>> hits(end - begin);
      matcher->match(passes, std::span(rows).subspan(begin, end - begin), k, minimum, hits);
      for (size_t index = begin; index < end; ++index) {
        found[index].clear();
        for (const ScoredRow& hit : hits[index - begin]) {
          const double value = std::ldexp(dot_product(all.row(rows[index]), all.row(hit.row)), exponent);
          if (value > options.threshold)
            found[index].push_back({asked.rows[first + index], indexed.rows[hit.row], value});
        }
        std::ranges::stable_sort(found[index], std::greater(), &RowProduct::value);
      }
    };
    if (searcher.run(matcher->snapshot(), {.queries = rows.size(), .k = k, .effort = kProductEffort}, work) ==
        Device::kGpu) {
      device = Device::kGpu;
    }
    std::vector<RowProduct> products;
    for (const std::vector<RowProduct>& each : found) products.append_range(each);
    sink(products);
  }
  return device;
}

}  // namespace warpdex
