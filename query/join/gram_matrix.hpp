// Strings as rows of a sparse matrix, with a column for each character n-gram.
#pragma once

#include <span>
#include <vector>

#include "device/string_batch.hpp"
#include "query/scoring/verifier.hpp"

namespace warpdex {

struct SparseMatrix {
  std::vector<uint64_t> starts{0};  // For each row, and then the end.
  std::vector<uint32_t> columns;
  std::vector<double> values;
  uint32_t width = 0;

  [[nodiscard]] size_t rows() const { return starts.size() - 1; }
  [[nodiscard]] SparseRow row(size_t index) const {
    return {columns.data() + starts[index], values.data() + starts[index],
            static_cast<uint32_t>(starts[index + 1] - starts[index])};
  }
};

// How often each string has each run of `length` code points, once padded with `length` - 1 spaces at both
// ends. The strings are UTF-8. Columns are in the order of their grams, whatever the number of threads.
SparseMatrix count_grams(StringBatchView strings, uint32_t length);

// Turns counts into TF-IDF weights, in rows of length 1. Each row stands for `copies` strings.
void weigh_by_rarity(SparseMatrix& counts, std::span<const uint32_t> copies);

// Makes each row's values equal, and its length 1.
void weigh_evenly(SparseMatrix& counts);

}  // namespace warpdex
