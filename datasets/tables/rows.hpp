// Splits CSV (RFC 4180) and TSV into cells.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace warpdex {

// A quote counts only at the start of a cell. TSV is often written without quoting, so there a cell that is
// not properly quoted, or that would swallow what looks like another row, is taken as it stands.
class RowSplitter {
 public:
  enum class Outcome : std::uint8_t {
    kRow,
    kBadQuotes,   // The row is taken to be its first line.
    kUnfinished,  // Nothing was taken.
  };

  explicit RowSplitter(char separator) : separator_(separator) {}

  // Takes a row off the front of `text`. `is_all` says that no more text follows.
  Outcome take(std::string_view& text, bool is_all);

  // Of the last row, until the next. They have no quotes or blanks around them, and CRLF has become LF.
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
  [[nodiscard]] std::size_t lines() const { return lines_; }

 private:
  // Each takes a cell and leaves `text` at the separator or line feed after it.
  Outcome take_quoted(std::string_view& text, bool is_all);
  void take_plain(std::string_view& text, std::size_t line_size);

  char separator_;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
  std::size_t lines_ = 0;
};

}  // namespace warpdex
