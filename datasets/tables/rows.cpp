#include "datasets/tables/rows.hpp"

#include <algorithm>

#include "datasets/records.hpp"

namespace warpdex {
namespace {

// Of a cell whose opening quote is gone.
std::size_t closing_quote(std::string_view text) {
  std::size_t quote = text.find('"');
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\""))
    quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

RowSplitter::Outcome RowSplitter::take(std::string_view& text, bool is_all) {
  cells_.clear();
  unescaped_.clear();
  lines_ = 1;
  std::string_view rest = text;
  if (rest.starts_with("\uFEFF")) rest.remove_prefix(3);
  const char* line_end = nullptr;
  for (;; rest.remove_prefix(1)) {
    if (line_end == nullptr || line_end < rest.data())
      line_end = rest.data() + std::min(rest.find('\n'), rest.size());
    const std::size_t start = rest.find_first_not_of(' ');
    const bool has_quote = start != std::string_view::npos && rest[start] == '"';
    const Outcome quoted = has_quote ? take_quoted(rest, is_all) : Outcome::kBadQuotes;
    if (quoted == Outcome::kUnfinished) return quoted;
    if (quoted == Outcome::kBadQuotes && has_quote && separator_ != '\t') {
      if (!is_all && !text.contains('\n')) return Outcome::kUnfinished;
      take_line(text);
      lines_ = 1;
      return quoted;
    }
    if (quoted == Outcome::kBadQuotes) take_plain(rest, line_end - rest.data());
    if (!rest.starts_with(separator_)) break;
  }
  if (rest.empty() && !is_all) return Outcome::kUnfinished;
  take_line(rest);
  text = rest;
  return Outcome::kRow;
}

void RowSplitter::take_plain(std::string_view& text, std::size_t line_size) {
  const std::size_t size = std::min(text.substr(0, line_size).find(separator_), line_size);
  cells_.push_back(trim_blanks(text.substr(0, size)));
  text.remove_prefix(size);
}

RowSplitter::Outcome RowSplitter::take_quoted(std::string_view& text, bool is_all) {
  const std::string_view opened = text.substr(text.find('"') + 1);
  std::string_view cell = opened.substr(0, closing_quote(opened));
  if (separator_ == '\t' && cell.find('\t', cell.find('\n')) != std::string_view::npos)
    return Outcome::kBadQuotes;
  const std::size_t after = std::min(opened.find_first_not_of(" \r", cell.size() + 1), opened.size());
  if (after == opened.size() && !is_all) return Outcome::kUnfinished;
  if (cell.size() == opened.size() ||
      (after < opened.size() && opened[after] != separator_ && opened[after] != '\n')) {
    return Outcome::kBadQuotes;
  }
  text = opened.substr(after);
  lines_ += std::ranges::count(cell, '\n');
  if (cell.contains('"') || cell.contains('\r')) {
    std::string& unescaped = unescaped_.emplace_back();
    for (std::size_t at = 0; at < cell.size(); ++at) {
      if (cell[at] == '"' || cell.substr(at).starts_with("\r\n")) ++at;
      unescaped += cell[at];
    }
    cell = unescaped;
  }
  cells_.push_back(trim_blanks(cell));
  return Outcome::kRow;
}

}  // namespace warpdex
