// CSV and TSV as records: a row becomes an object with a key for each column.
#pragma once

#include <warpdex/input.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "datasets/records.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/table_shape.hpp"

namespace warpdex {

// Passes over blank rows, rules made of dashes, and the header where joined files repeat it.
class Table : public Layout {
 public:
  using Row = std::span<const std::string_view>;

  explicit Table(TableShape shape) : shape_(std::move(shape)), readings_(shape_.names.size()) {}

  [[nodiscard]] const TableShape& shape() const { return shape_; }

  // For each column. One that has none is text, as all are at first.
  void set_readings(std::vector<std::optional<Reading>> readings) { readings_ = std::move(readings); }

  [[nodiscard]] bool has_single_lines() const override { return false; }
  [[nodiscard]] size_t cut(std::string_view text) const override;
  void decode(std::string_view text, bool is_last, Records& records) const override;

  // Calls `visit` with a cell for each column and the row's line. Counts lines and adds faults to `records`.
  void for_each_row(std::string_view text, Records& records,
                    const std::function<void(Row, size_t)>& visit) const;

 private:
  TableShape shape_;
  std::vector<std::optional<Reading>> readings_;
};

}  // namespace warpdex
