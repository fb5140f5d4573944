// Small helpers for the ASCII parts of text: names, digits and white space.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace warpdex {

constexpr bool is_ascii_space(char byte) {
  return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}
constexpr bool is_ascii_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr char ascii_lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | ' ') : byte;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_ascii_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_ascii_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ascii_lower, ascii_lower);
}

inline std::string ascii_lowered(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), ascii_lower);
  return lowered;
}

}  // namespace warpdex
