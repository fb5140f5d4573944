// Finds the rows of a matrix, or the strings, that are most like others. An index of weights that are rounded
// up proposes them, and a Verifier scores them.
#pragma once

#include <vector>

#include "query/join/gram_matrix.hpp"
#include "query/passes.hpp"
#include "query/request.hpp"

namespace warpdex {

// Thread-safe.
class Matcher {
 public:
  // The length of the grams that a matcher by edit distance takes.
  static constexpr uint32_t kEditGrams = 2;

  // Rows can match the first `indexed` rows, which are at least one. For kEdit, `matrix` counts the grams of
  // `strings`; otherwise its rows have length 1. None is empty, and both must outlive this.
  Matcher(Verifier::Kind kind, const SparseMatrix& matrix, StringBatchView strings, uint32_t indexed);

  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }

  // Replaces hits[i] with the best `k` matches of rows[i] that score at least `minimum`, which is above 0.
  void match(Passes& passes, std::span<const uint32_t> rows, uint32_t k, float minimum,
             std::span<std::vector<ScoredRow>> hits) const;

 private:
  struct Arrays;

  [[nodiscard]] Passes::BestTickets add_by_grams(Passes& passes, uint32_t row, Goal goal) const;
  [[nodiscard]] Passes::BestTickets add(Passes& passes, const Query& bound, uint32_t row,
                                        const Goal& goal) const;
  [[nodiscard]] Verifier verifier(uint32_t row, Driver& driver) const;

  Verifier::Kind kind_;
  const SparseMatrix& matrix_;
  StringBatchView strings_;
  uint32_t indexed_;
  std::vector<StringSketch> sketches_;
  Snapshot snapshot_;
  Attachments placed_;
};

}  // namespace warpdex
