// The strings of a join, each spelled once however many rows have it.
#pragma once

#include <warpdex/join.hpp>

#include <vector>

#include "device/string_batch.hpp"

namespace warpdex {

struct JoinStrings {
  static constexpr uint32_t kEmpty = ~0U;

  // Without `left`, the right rows are the left ones too. Throws InputError.
  JoinStrings(std::optional<std::span<const std::string_view>> left, std::span<const std::string_view> right,
              const JoinOptions& options);

  // The right rows that have a string, rising.
  [[nodiscard]] std::span<const uint32_t> right_rows(uint32_t string) const {
    return std::span(rows).subspan(row_starts[string], row_starts[string + 1] - row_starts[string]);
  }

  StringBatch distinct;          // As they are compared: first the right's, in the order of their first rows.
  uint32_t right_count = 0;      // Of those.
  std::vector<uint32_t> copies;  // For each, how many rows of both sides have it.
  std::vector<uint32_t> of_left;  // Each left row's, or kEmpty.
  std::vector<uint32_t> row_starts;
  std::vector<uint32_t> rows;
};

}  // namespace warpdex
