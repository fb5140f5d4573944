// Lines, lists and patterns in plain text.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace warpdex {

// Takes a line off the front of `text`, and returns it without its line feed.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

// The pieces of `text` between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

// Whether `words`, which are between spaces, hold `word`.
bool has_word(std::string_view words, std::string_view word);

// A * in `pattern` stands for any text.
bool matches_pattern(std::string_view pattern, std::string_view name);

}  // namespace warpdex
