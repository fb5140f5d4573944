// Decides how each column of a table is read, from all its cells.
#pragma once

#include <warpdex/input.hpp>

#include <bitset>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "datasets/tables/table.hpp"

namespace warpdex {

// A column holds numbers, dates or booleans only if every cell that has a value can be read that way.
class ColumnSurvey {
 public:
  // Columns for whose names `is_typed` is false are text.
  ColumnSurvey(const TableShape& shape, const InputOptions& options,
               const std::function<bool(std::string_view)>& is_typed);

  void add(Table::Row row, size_t line);

  // Whether more rows could change anything.
  [[nodiscard]] bool is_open() const;

  // Throws InputError if a column can be read in two ways that differ, and nothing in the file settles which.
  // Adds a note for a column that a few cells make text.
  [[nodiscard]] std::vector<std::optional<Reading>> decide(std::vector<std::string>& notes) const;

 private:
  using Readings = std::bitset<kReadings.size()>;

  struct Example {
    std::string cell;
    size_t line = 0;
  };

  struct Column {
    std::string name;
    Readings possible;
    size_t typed_cells = 0;  // That have some reading, whether or not the same.
    size_t other_cells = 0;
    std::optional<Example> ambiguous = {};
    std::optional<Example> last_straw = {};  // The cell that left it no reading.

    [[nodiscard]] bool is_open() const;
    [[nodiscard]] bool allows(Reading reading) const { return possible[static_cast<size_t>(reading)]; }
  };

  // The one of two readings that other columns need, if they agree.
  [[nodiscard]] std::optional<Reading> shown_by_others(Reading one, Reading other) const;
  [[nodiscard]] Reading choose(const Column& column, std::vector<std::string>& notes) const;

  char separator_;
  Readings allowed_;
  std::vector<Column> columns_;
};

}  // namespace warpdex
