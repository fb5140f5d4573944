// Rows padded to one width, so that any entry's address is a multiplication (ELLPACK, Rice and Boisvert
// 1985).
#pragma once

#include <span>
#include <vector>

#include "device/portable.hpp"

namespace warpdex {

// Row-major suits a block that reads one row; column-major, a warp whose lanes each read their own.
enum class Major : uint8_t { kRow, kColumn };

template <class T, Major kMajor = Major::kRow>
struct EllpackView {
  const T* values = nullptr;
  uint32_t rows = 0;  // A multiple of 32 if column-major, so that every column starts aligned.
  uint32_t width = 0;

  [[nodiscard]] WARPDEX_PORTABLE size_t index(uint32_t row, uint32_t column) const {
    return kMajor == Major::kRow ? size_t{row} * width + column : size_t{column} * rows + row;
  }
  WARPDEX_PORTABLE const T& operator()(uint32_t row, uint32_t column) const {
    return values[index(row, column)];
  }

  // The same matrix, once its values have been copied to `elsewhere`.
  [[nodiscard]] EllpackView moved_to(const T* elsewhere) const { return {elsewhere, rows, width}; }
};

// The owner. One long row pads all the others, so keep a matrix for each range of lengths.
template <class T, Major kMajor = Major::kRow>
class Ellpack {
 public:
  // Empties the matrix and keeps its memory. A row-major one can grow past `rows`.
  void reset(uint32_t width, uint32_t rows = 0) {
    width_ = width;
    used_ = 0;
    rows_ = kMajor == Major::kRow ? rows : divide_up(rows, kWarpLanes) * kWarpLanes;
    values_.assign(size_t{rows_} * width_, T{});
  }

  // Adds a row of at most the matrix's width, padded with T{}, and returns its number.
  uint32_t push_back(std::span<const T> row) {
    if (kMajor == Major::kRow && used_ == rows_) values_.resize(size_t{++rows_} * width_);
    const EllpackView<T, kMajor> shape = view();
    for (uint32_t column = 0; column < row.size(); ++column)
      values_[shape.index(used_, column)] = row[column];
    return used_++;
  }

  [[nodiscard]] uint32_t size() const { return used_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }
  [[nodiscard]] EllpackView<T, kMajor> view() const { return {values_.data(), rows_, width_}; }

 private:
  std::vector<T> values_;
  uint32_t rows_ = 0;
  uint32_t width_ = 0;
  uint32_t used_ = 0;
};

}  // namespace warpdex
