#include "datasets/tables/table_shape.hpp"

#include <unicode/locid.h>
#include <unicode/unistr.h>
#include <warpdex/errors.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <optional>
#include <span>

#include "base/ascii.hpp"
#include "datasets/records.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/rows.hpp"

namespace warpdex {
namespace {

constexpr size_t kSampleRows = 200;
constexpr size_t kMostTitleRows = 20;
constexpr size_t kLongestName = 100;

constexpr size_t kIdNames = 3;  // The first of these.
constexpr std::array<std::string_view, 7> kTextNames = {"_id",  "id",       "docno", "title",
                                                        "text", "contents", "body"};

// What the two columns of a benchmark's `id<TAB>text` file are called when it has a header.
constexpr std::array<std::string_view, 8> kOtherIdNames = {"pid",        "qid",      "docid",    "doc_id",
                                                           "passage_id", "query_id", "query-id", "topic"};
constexpr std::array<std::string_view, 3> kOtherTextNames = {"passage", "query", "question"};

constexpr std::array<std::string_view, 5> kCommonNames = {"name", "key", "description", "content", "url"};

struct SampleRow {
  std::vector<std::string> cells;
  size_t end_offset = 0;
  size_t end_line = 0;

  [[nodiscard]] size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
};

struct Sample {
  char separator = ',';
  size_t offset = 0;                 // Past a line that names the separator.
  std::vector<SampleRow> rows = {};  // None is blank.
  size_t width = 1;                  // The commonest number of cells above one.
  size_t rows_of_width = 0;
  size_t bad_rows = 0;
};

Sample take_sample(std::string_view head, size_t offset, bool is_all, char separator) {
  Sample sample{.separator = separator, .offset = offset};
  RowSplitter splitter(separator);
  std::map<size_t, size_t> widths;
  size_t line = offset > 0 ? 1 : 0;
  for (std::string_view rest = head.substr(offset); !rest.empty() && sample.rows.size() < kSampleRows;) {
    const RowSplitter::Outcome outcome = splitter.take(rest, is_all || sample.rows.empty());
    if (outcome == RowSplitter::Outcome::kUnfinished) break;
    line += splitter.lines();
    SampleRow row{{splitter.cells().begin(), splitter.cells().end()}, head.size() - rest.size(), line};
    if (outcome == RowSplitter::Outcome::kBadQuotes) ++sample.bad_rows;
    if (outcome == RowSplitter::Outcome::kBadQuotes || row.filled() == 0) continue;
    if (const size_t width = row.cells.size(); width > 1 && ++widths[width] >= sample.rows_of_width) {
      sample.width = width;
      sample.rows_of_width = widths[width];
    }
    sample.rows.push_back(std::move(row));
  }
  return sample;
}

template <class Names>
std::optional<std::string_view> find_name(const Names& names, std::string_view cell) {
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return equal_ignoring_case(name, cell); });
  return found == names.end() ? std::nullopt : std::optional<std::string_view>(*found);
}

size_t count_known(const SampleRow& row, const std::vector<std::string>& known) {
  return std::ranges::count_if(row.cells, [&](const std::string& cell) {
    return find_name(kTextNames, cell) || find_name(kOtherIdNames, cell) ||
           find_name(kOtherTextNames, cell) || find_name(kCommonNames, cell) || find_name(known, cell);
  });
}

// Prose has commas and semicolons of its own, so another separator must fit the rows better than the usual
// one.
Sample best_sample(std::string_view head, bool is_all, char usual, const std::vector<std::string>& known) {
  std::string_view rest = head;
  if (const std::string_view first = take_line(rest);
      first.size() > 4 && first.size() <= 6 && first.starts_with("sep=")) {
    return take_sample(head, head.size() - rest.size(), is_all, first[4]);  // Excel's way to name it.
  }
  const auto merit = [&](const Sample& sample) {
    const bool fits = sample.rows_of_width * 2 > sample.rows.size() + sample.bad_rows;
    const bool is_named = std::ranges::any_of(sample.rows, [&](const SampleRow& row) {
      return row.cells.size() == sample.width && sample.width > 1 && count_known(row, known) > 0;
    });
    return std::pair(is_named, fits || sample.separator == usual ? sample.rows_of_width : 0);
  };
  Sample best = take_sample(head, 0, is_all, usual);
  const bool is_one_column =
      !best.rows.empty() && best.rows[0].cells.size() == 1 && count_known(best.rows[0], known) == 1;
  if (is_one_column && !merit(best).first) {
    best.width = 1;
    return best;
  }
  for (const char separator : {'\t', ';', ',', '|'}) {
    Sample sample = take_sample(head, 0, is_all, separator);
    const bool may_win = usual != '\t' || merit(sample).first;
    if (may_win && merit(sample) > merit(best)) best = std::move(sample);
  }
  return best;
}

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_ascii_digit); }

bool has_space(std::string_view text) { return text.contains(' '); }

bool could_be_name(const std::string& cell) {
  const bool is_year = cell.size() == 4 && std::ranges::all_of(cell, is_ascii_digit);
  return cell.size() <= kLongestName && !cell.starts_with("http") &&
         (is_year || std::ranges::none_of(
                         kReadings, [&](Reading reading) { return read_cell(cell, reading).has_value(); }));
}

// The header is the first row about as full as the rest, below any title, unless that row looks like data.
std::optional<size_t> find_header(const Sample& sample, const std::vector<std::string>& known) {
  const auto rows = std::span(sample.rows).first(std::min(sample.rows.size(), kMostTitleRows));
  if (sample.width == 1) return 0;
  if (sample.width == 2 && count_known(rows[0], known) == 0) {  // A title may fill both cells.
    const auto named =
        std::ranges::find(rows, 2, [&](const SampleRow& row) { return count_known(row, known); });
    if (named != rows.end()) return named - rows.begin();
  }
  const size_t fullest = std::ranges::max(rows, {}, [&](const SampleRow& row) {
                           return row.cells.size() == sample.width ? row.filled() : 0;
                         }).filled();
  const auto candidate = std::ranges::find_if(rows, [&](const SampleRow& row) {
    const bool has_index_column = row.cells[0].empty() && row.filled() + 1 == fullest;  // As pandas writes.
    return row.filled() >= fullest || has_index_column || count_known(row, known) >= 2;
  });
  const auto index = static_cast<size_t>(candidate - rows.begin());
  if (!std::ranges::all_of(candidate->cells, could_be_name)) return std::nullopt;
  const size_t known_names = count_known(*candidate, known);
  if (known_names >= 2) return index;

  const std::span<const SampleRow> below = rows.subspan(index + 1);
  const bool ids_have_digits = !below.empty() && std::ranges::all_of(below, [](const SampleRow& row) {
    return has_digit(row.cells[0]);
  });
  if (has_digit(candidate->cells[0]) && (ids_have_digits || below.empty())) return std::nullopt;
  if (sample.separator != '\t' || fullest != 2) return index;
  const bool stands_out = ids_have_digits && below.size() > 1 && !has_space(candidate->cells[1]);
  return stands_out || find_name(kTextNames, candidate->cells[0]) ||
                 find_name(kOtherIdNames, candidate->cells[0]) || find_name(known, candidate->cells[0])
             ? std::optional(index)
             : std::nullopt;
}

std::string name_of(std::string_view cell, size_t column, const std::vector<std::string>& known) {
  if (std::ranges::contains(known, cell)) return std::string(cell);
  if (const auto name = find_name(known, cell)) return std::string(*name);
  std::string lowered;
  icu::UnicodeString::fromUTF8(cell).toLower(icu::Locale::getRoot()).toUTF8String(lowered);
  std::string name;  // A dot makes a level of a path, so the one in "No." has to go.
  for (const char byte : lowered) {
    if (byte != '.' || !(name.empty() || name.ends_with('.'))) name += byte;
  }
  if (name.ends_with('.')) name.pop_back();
  return name.empty() ? std::format("column_{}", column + 1) : name;
}

std::vector<std::string> names_without_header(const Sample& sample) {
  const std::vector<std::string>& first = sample.rows[0].cells;
  if (sample.separator == '\t' && sample.width == 4 && first.size() == 4 && first[1].starts_with("http")) {
    return {"_id", "url", "title", "text"};
  }
  const bool are_pairs =
      std::ranges::all_of(sample.rows, [](const SampleRow& row) { return row.filled() <= 2; });
  if (sample.width > 2 && !are_pairs) {
    throw InputError(std::format("the table has {} columns and no header: add a first line that names them",
                                 sample.width));
  }
  return {"_id", "text"};
}

// Without a header, a title is a phrase alone in the first column, above ids that are single words.
void start_without_header(const Sample& sample, TableShape& shape) {
  shape.names = names_without_header(sample);
  const auto data = std::ranges::find_if_not(sample.rows, [&](const SampleRow& row) {
    return row.cells.size() == sample.width && row.filled() == 1 && has_space(row.cells[0]);
  });
  if (data == sample.rows.begin() || data == sample.rows.end() || has_space(data->cells[0])) return;
  shape.data_offset = data[-1].end_offset;
  shape.data_line = data[-1].end_line;
  shape.notes.push_back(
      std::format("what is above line {} is taken for a title, and was passed over", shape.data_line + 1));
}

void start_below_header(const Sample& sample, size_t header, const std::vector<std::string>& known,
                        TableShape& shape) {
  const SampleRow& row = sample.rows[header];
  shape.header = row.cells;
  while (shape.header.back().empty()) shape.header.pop_back();
  shape.data_offset = row.end_offset;
  shape.data_line = row.end_line;
  std::vector<std::string>& names = shape.names;
  names.clear();
  for (const std::string& cell : shape.header) names.push_back(name_of(cell, names.size(), known));

  if (header > 0) {
    shape.notes.push_back(
        std::format("the header is taken to be line {}, and what is above it was passed over", row.end_line));
  } else if (count_known(row, known) == 0) {
    shape.notes.push_back(std::format("line {}, which starts with [{}], is taken to be the header",
                                      row.end_line, row.cells[0]));
  }
  if (const auto [cell, name] = std::ranges::mismatch(shape.header, names); cell != shape.header.end()) {
    shape.notes.push_back(
        std::format("column names are put in a plain form: [{}] becomes [{}]", *cell, *name));
  }
  if (names.size() == 2 && std::ranges::find_first_of(names, known) == names.end()) {
    if (find_name(kOtherIdNames, names[0])) names[0] = "_id";
    if (find_name(kOtherTextNames, names[1])) names[1] = "text";
  }
  std::vector<std::string> sorted = names;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw InputError(std::format("the header on line {} has two columns named [{}]", row.end_line, *twice));
  }
}

std::optional<size_t> find_float_ids(const Sample& sample, const TableShape& shape) {
  const auto name = std::ranges::find_first_of(shape.names, std::span(kTextNames).first(kIdNames));
  const auto column = static_cast<size_t>(name - shape.names.begin());
  const bool are_floats =
      name != shape.names.end() && std::ranges::all_of(sample.rows, [&](const SampleRow& row) {
        if (row.end_line <= shape.data_line || column >= row.cells.size() || row.cells[column].empty())
          return true;
        const std::string_view id = row.cells[column];
        return id.size() > 2 && id.ends_with(".0") &&
               std::ranges::all_of(id.substr(0, id.size() - 2), is_ascii_digit);
      });
  return are_floats ? std::optional(column) : std::nullopt;
}

template <class Fits>
std::optional<char> find_separator(std::string_view head, Fits fits) {
  for (const char separator : {';', ','}) {
    const Sample sample = take_sample(head, 0, false, separator);
    if (!sample.rows.empty() && fits(sample.rows)) return separator;
  }
  return std::nullopt;
}

}  // namespace

TableShape find_table_shape(std::string_view head, bool is_all, char separator,
                            const std::vector<std::string>& known_names) {
  const Sample sample = best_sample(head, is_all, separator, known_names);
  TableShape shape;
  shape.separator = sample.separator;
  shape.names = {"_id", "text"};
  shape.data_offset = sample.offset;
  shape.data_line = sample.offset > 0 ? 1 : 0;
  if (sample.rows.empty() ||
      (sample.width == 1 && separator == '\t' && count_known(sample.rows[0], known_names) == 0))
    return shape;
  if (const std::optional<size_t> header = find_header(sample, known_names)) {
    start_below_header(sample, *header, known_names, shape);
  } else {
    start_without_header(sample, shape);
  }
  shape.float_ids = find_float_ids(sample, shape);
  return shape;
}

std::optional<char> separator_in_header(std::string_view head) {
  return find_separator(head,
                        [](const std::vector<SampleRow>& rows) { return count_known(rows[0], {}) >= 2; });
}

std::optional<char> separator_after_ids(std::string_view head) {
  return find_separator(head, [](const std::vector<SampleRow>& rows) {
    return std::ranges::all_of(rows, [](const SampleRow& row) {
      return row.cells.size() > 1 && has_digit(row.cells[0]) && !has_space(row.cells[0]);
    });
  });
}

bool is_text_column(std::string_view name) { return find_name(kTextNames, name).has_value(); }

}  // namespace warpdex
