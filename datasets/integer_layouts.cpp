#include "datasets/integer_layouts.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/ascii.hpp"
#include "base/numbers.hpp"

namespace warpdex {
namespace {

// A line without commas, semicolons or tabs is cut at its spaces. Empty cells at its end do not count.
void split_integers(std::string_view line, std::vector<std::string_view>& cells) {
  const size_t first = line.find_first_of(",;\t");
  const char separator = first == std::string_view::npos ? ' ' : line[first];
  cells.clear();
  while (!line.empty()) {
    const std::string_view cell = line.substr(0, line.find(separator));
    line.remove_prefix(std::min(line.size(), cell.size() + 1));
    if (separator != ' ' || !cell.empty()) cells.push_back(trim(cell));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

// Takes 12, "12" and the 1.2e+01 that NumPy writes.
std::optional<int64_t> read_integer_cell(std::string_view cell) {
  if (cell.size() > 2 && cell.starts_with('"') && cell.ends_with('"')) cell = cell.substr(1, cell.size() - 2);
  if (const std::optional<int64_t> integer = to_number<int64_t>(cell)) return integer;
  const std::optional<double> real = to_number<double>(cell);
  if (real && std::trunc(*real) == *real && std::abs(*real) < 0x1p53) return static_cast<int64_t>(*real);
  return std::nullopt;
}

class IntegerLines : public Layout {
 public:
  // `width` is nothing for sets.
  explicit IntegerLines(std::optional<size_t> width) : width_(width) {}

  void decode(std::string_view text, bool /*is_last*/, Records& records) const override {
    std::vector<std::string_view> cells;
    std::string source;
    for (; !text.empty(); ++records.line_count) {
      split_integers(trim_blanks(take_line(text)), cells);
      if (cells.empty()) continue;
      if (std::string fault = spell(cells, source); fault.empty()) {
        records.add(source, records.line_count);
      } else {
        records.faults.push_back({records.line_count, std::move(fault)});
      }
    }
  }

 private:
  // Returns what is wrong, or the empty string.
  std::string spell(std::span<const std::string_view> cells, std::string& source) const {
    source = width_ ? R"({"row":[)" : R"({"set":[)";
    for (const std::string_view cell : cells) {
      const std::optional<int64_t> value = read_integer_cell(cell);
      if (!value && !cell.empty())
        return std::format("[{:.40}] is not a 64-bit integer; rows and sets have no header", cell);
      source.append(value ? std::to_string(*value) : "null") += ',';
    }
    source.back() = ']';
    source += '}';
    if (cells.size() == width_.value_or(cells.size())) return "";
    return std::format("the row has {} values and the first has {}; --format sets takes any number",
                       cells.size(), *width_);
  }

  std::optional<size_t> width_;
};

}  // namespace

std::unique_ptr<const Layout> rows_layout(std::string_view head) {
  std::vector<std::string_view> cells;
  while (cells.empty() && !head.empty()) split_integers(trim_blanks(take_line(head)), cells);
  return std::make_unique<IntegerLines>(cells.size());
}

std::unique_ptr<const Layout> sets_layout() { return std::make_unique<IntegerLines>(std::nullopt); }

}  // namespace warpdex
