#include "datasets/simple_layouts.hpp"

#include <algorithm>
#include <cstring>

#include "base/ascii.hpp"

namespace warpdex {
namespace {

constexpr std::string_view kNan = "NaN";

bool mentions_nan(std::string_view text) {
  return memmem(text.data(), text.size(), kNan.data(), kNan.size()) != nullptr;
}

// The closing quote of the string that opens at `open`, or the end of the text.
size_t end_of_string(std::string_view text, size_t open) {
  for (size_t quote = open; (quote = text.find('"', quote + 1)) != std::string_view::npos;) {
    const size_t backslashes = quote - 1 - text.find_last_not_of('\\', quote - 1);
    if (backslashes % 2 == 0) return quote;
  }
  return text.size();
}

void add_record(std::string_view source, size_t line, bool may_have_nan, Records& records) {
  if (!may_have_nan || !mentions_nan(source)) {
    records.add(source, line);
    return;
  }
  std::string mended;
  for (size_t at = 0; at < source.size();) {
    const bool is_nan = source.substr(at).starts_with(kNan);
    const size_t size = is_nan ? kNan.size() : source[at] == '"' ? end_of_string(source, at) + 1 - at : 1;
    mended += is_nan ? "null" : source.substr(at, size);
    at += size;
  }
  records.add(mended, line);
}

class JsonLines : public Layout {
 public:
  void decode(std::string_view text, bool /*is_last*/, Records& records) const override {
    const bool may_have_nan = mentions_nan(text);
    for (; !text.empty(); ++records.line_count) {
      std::string_view line = trim_blanks(take_line(text));
      if (line.ends_with("},")) line.remove_suffix(1);
      if (!line.empty()) add_record(line, records.line_count, may_have_nan, records);
    }
  }
};

// Values are found by matching brackets. Parsing them is left to whoever takes the records.
class JsonValues : public Layout {
 public:
  explicit JsonValues(bool is_array) : is_array_(is_array) {}

  [[nodiscard]] bool has_single_lines() const override { return false; }

  [[nodiscard]] size_t cut(std::string_view text) const override {
    size_t whole = 0;
    for (size_t end = 0; (end = end_of_value(text, start_of_value(text, whole))) < text.size();) whole = end;
    return whole;
  }

  void decode(std::string_view text, bool is_last, Records& records) const override {
    const bool may_have_nan = mentions_nan(text);
    size_t counted = 0;
    const auto line_at = [&](size_t place) {
      records.line_count += std::ranges::count(text.substr(counted, place - counted), '\n');
      counted = place;
      return records.line_count;
    };
    size_t end = 0;
    for (size_t start = 0; (start = start_of_value(text, end)) < text.size();) {
      end = end_of_value(text, start);
      add_record(text.substr(start, end - start), line_at(start), may_have_nan, records);
    }
    if (is_last && is_array_ && text.find(']', end) == std::string_view::npos) {
      records.faults.push_back(
          {line_at(end), "the array has no closing bracket, so the file may be cut short"});
    }
    line_at(text.size());
  }

 private:
  static size_t start_of_value(std::string_view text, size_t from) {
    return std::min(text.find_first_not_of(" \t\r\n,[]", from), text.size());
  }

  static size_t end_of_value(std::string_view text, size_t start) {
    size_t depth = 0;
    for (size_t at = start; at < text.size(); ++at) {
      const char byte = text[at];
      if (byte == '"') {
        at = end_of_string(text, at);
      } else if (depth == 0 && (byte == ',' || byte == ']' || byte == '\n')) {
        return at;
      } else if (byte == '{' || byte == '[') {
        ++depth;
      } else if ((byte == '}' || byte == ']') && depth > 0) {
        if (--depth == 0) return at + 1;
      }
    }
    return text.size();
  }

  bool is_array_;
};

class Lines : public Layout {
 public:
  void decode(std::string_view text, bool /*is_last*/, Records& records) const override {
    const ObjectWriter object;
    for (; !text.empty(); ++records.line_count) {
      const std::string_view line = trim_blanks(take_line(text));
      if (line.empty()) continue;
      object.add_string("text", line);
      object.finish(records, records.line_count);
    }
  }
};

}  // namespace

std::unique_ptr<const Layout> json_layout(std::string_view head) {
  head = trim(head);
  if (head.starts_with('[')) return std::make_unique<JsonValues>(true);
  const std::string_view first = trim(take_line(head));
  const bool goes_on = first == "{" || (first.starts_with('{') && trim(head).starts_with('"'));
  if (goes_on) return std::make_unique<JsonValues>(false);
  return std::make_unique<JsonLines>();
}

std::unique_ptr<const Layout> lines_layout() { return std::make_unique<Lines>(); }

}  // namespace warpdex
