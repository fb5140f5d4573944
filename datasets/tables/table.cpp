#include "datasets/tables/table.hpp"

#include <algorithm>
#include <format>

#include "datasets/ids.hpp"
#include "datasets/tables/rows.hpp"

namespace warpdex {
namespace {

bool is_blank_or_rule(std::string_view cell) {
  return cell.empty() || (cell.size() >= 3 && cell.find_first_not_of("-=") == std::string_view::npos);
}

}  // namespace

size_t Table::cut(std::string_view text) const {
  RowSplitter splitter(shape_.separator);
  for (std::string_view rest = text;;) {
    rest.remove_prefix(rest.substr(0, rest.find('"')).rfind('\n') + 1);  // Lines without quotes are rows.
    if (splitter.take(rest, false) == RowSplitter::Outcome::kUnfinished) return text.size() - rest.size();
  }
}

void Table::for_each_row(std::string_view text, Records& records,
                         const std::function<void(Row, size_t)>& visit) const {
  const size_t width = shape_.names.size();
  const bool is_id_and_text = shape_.header.empty() && width == 2 && shape_.separator == '\t';
  RowSplitter splitter(shape_.separator);
  std::string joined;
  for (; !text.empty(); records.line_count += splitter.lines()) {
    const size_t line = records.line_count;
    if (splitter.take(text, true) == RowSplitter::Outcome::kBadQuotes) {
      records.faults.push_back(
          {line, "a quoted cell does not end with a quote; a quote inside one is written twice"});
      continue;
    }
    Row row = splitter.cells();
    while (row.size() > width && row.back().empty()) row = row.first(row.size() - 1);
    if (std::ranges::all_of(row, is_blank_or_rule) || std::ranges::equal(row, shape_.header)) continue;
    if (row.size() == width) {
      visit(row, line);
    } else if (is_id_and_text && row.size() > width) {  // The text has tabs of its own.
      joined = row[1];
      for (const std::string_view cell : row.subspan(2)) joined.append(1, '\t').append(cell);
      visit(std::array<std::string_view, 2>{row[0], joined}, line);
    } else if (shape_.header.empty() && row.size() == 1 && width == 2) {
      records.faults.push_back({line, std::format("the line has no {} between an id and a text",
                                                  shape_.separator == '\t' ? "tab" : "separator")});
    } else {
      records.faults.push_back(
          {line, std::format("the row has {} cell(s) and the table {} columns; a cell that holds "
                             "the separator or a line break needs double quotes",
                             row.size(), width)});
    }
  }
}

void Table::decode(std::string_view text, bool /*is_last*/, Records& records) const {
  const ObjectWriter object;
  records.are_rows = true;
  for_each_row(text, records, [&](Row row, size_t line) {
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string& name = shape_.names[column];
      const std::optional<Reading> reading = readings_[column];
      if (reading ? is_missing(row[column]) : row[column].empty() && !is_text_column(name)) {
        object.add_json(name, "null");
      } else if (const std::optional<std::string> json =
                     reading ? read_cell(row[column], *reading) : std::nullopt) {
        object.add_json(name, *json);
      } else {
        object.add_string(name, clean_id(row[column], column == shape_.float_ids));
      }
    }
    object.finish(records, line);
  });
}

}  // namespace warpdex
