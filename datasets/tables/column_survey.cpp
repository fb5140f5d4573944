#include "datasets/tables/column_survey.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>

namespace warpdex {
namespace {

// How many cells show whether a column that is text could be mistaken for something else.
constexpr size_t kTellingCells = 20;
constexpr size_t kShownBytes = 40;

size_t index_of(Reading reading) { return static_cast<size_t>(reading); }

}  // namespace

bool ColumnSurvey::Column::is_open() const {
  return possible.any() || (last_straw && typed_cells + other_cells < kTellingCells);
}

ColumnSurvey::ColumnSurvey(const TableShape& shape, const InputOptions& options,
                           const std::function<bool(std::string_view)>& is_typed)
    : separator_(shape.separator) {
  allowed_.set();
  allowed_[index_of(Reading::kPointNumber)] = options.decimal_mark != DecimalMark::kComma;
  allowed_[index_of(Reading::kCommaNumber)] = options.decimal_mark != DecimalMark::kPoint;
  allowed_[index_of(Reading::kDayFirstDate)] = options.date_order != DateOrder::kMonthFirst;
  allowed_[index_of(Reading::kMonthFirstDate)] = options.date_order != DateOrder::kDayFirst;
  for (const std::string& name : shape.names) {
    columns_.push_back(
        {.name = name, .possible = !is_text_column(name) && is_typed(name) ? allowed_ : Readings()});
  }
}

void ColumnSurvey::add(Table::Row row, size_t line) {
  for (size_t index = 0; index < columns_.size(); ++index) {
    Column& column = columns_[index];
    if (!column.is_open() || is_missing(row[index])) continue;
    const auto example = [&] { return Example{std::string(row[index].substr(0, kShownBytes)), line}; };
    const Readings tried = column.possible.any() ? column.possible : allowed_;
    Readings fitting;
    std::optional<std::string> first;
    for (const Reading reading : kReadings) {
      const auto json = tried[index_of(reading)] ? read_cell(row[index], reading) : std::nullopt;
      if (!json) continue;
      fitting.set(index_of(reading));
      if (first && first != json && !column.ambiguous) column.ambiguous = example();
      first = json;
    }
    ++(fitting.any() ? column.typed_cells : column.other_cells);
    column.possible &= fitting;
    if (column.possible.none() && !column.last_straw) column.last_straw = example();
  }
}

bool ColumnSurvey::is_open() const { return std::ranges::any_of(columns_, &Column::is_open); }

std::optional<Reading> ColumnSurvey::shown_by_others(Reading one, Reading other) const {
  const auto is_needed = [&](Reading reading, Reading rival) {
    return std::ranges::any_of(
        columns_, [&](const Column& column) { return column.allows(reading) && !column.allows(rival); });
  };
  if (is_needed(one, other) == is_needed(other, one)) return std::nullopt;
  return is_needed(one, other) ? one : other;
}

Reading ColumnSurvey::choose(const Column& column, std::vector<std::string>& notes) const {
  const Reading first =
      *std::ranges::find_if(kReadings, [&](Reading reading) { return column.allows(reading); });
  if (column.possible.count() == 1 || !column.ambiguous) return first;
  const bool is_number = first == Reading::kPointNumber;
  if (const auto shown = shown_by_others(first, is_number ? Reading::kCommaNumber : Reading::kMonthFirstDate))
    return *shown;

  const auto& [cell, line] = *column.ambiguous;
  const std::string what = std::format("[{}] in column [{}] on line {}", cell, column.name, line);
  if (!is_number) {
    throw InputError(what + " could have its day or its month first: say which with --date-order dmy or mdy");
  }
  // Programs write 1.234 for a fraction, and separate cells with semicolons where people write 1,234 for one.
  const bool has_comma = cell.contains(',');
  if (separator_ == ';' || (has_comma && separator_ != ',')) {
    throw InputError(what +
                     " could have a decimal mark or a thousands separator: name the decimal mark with "
                     "--decimal point or comma");
  }
  if (has_comma) notes.push_back(what + " was read as thousands; --decimal comma reads it as a fraction");
  return first;
}

std::vector<std::optional<Reading>> ColumnSurvey::decide(std::vector<std::string>& notes) const {
  std::vector<std::optional<Reading>> readings;
  for (const Column& column : columns_) {
    const bool is_typed = column.possible.any() && column.typed_cells > 0;
    readings.push_back(is_typed ? std::optional(choose(column, notes)) : std::nullopt);
    if (column.last_straw && column.typed_cells >= column.other_cells) {
      notes.push_back(std::format("column [{}] was read as text, because of [{}] on line {}", column.name,
                                  column.last_straw->cell, column.last_straw->line));
    }
  }
  return readings;
}

}  // namespace warpdex
