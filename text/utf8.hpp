// Code points in and out of UTF-8.
#pragma once

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpdex {

// Reads the code point at `at` and steps past it. A malformed sequence gives U+FFFD.
inline char32_t next_code_point(std::string_view text, size_t& at) {
  UChar32 code_point = 0;
  U8_NEXT_OR_FFFD(text, at, text.size(), code_point);  // NOLINT(readability-*, bugprone-*): ICU's macro.
  return static_cast<char32_t>(code_point);
}

inline void append_code_point(std::string& text, char32_t code_point) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code_point);  // NOLINT(readability-*, bugprone-*): ICU's macro.
  text.append(bytes.data(), size);
}

// Lucene measures tokens in Java's characters, which are UTF-16 units.
constexpr size_t utf16_units(char32_t code_point) { return code_point > 0xFFFF ? 2 : 1; }

constexpr bool is_continuation_byte(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) == 0x80; }

inline size_t count_code_points(std::string_view text) {
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, is_continuation_byte));
}

inline bool is_ascii(std::string_view text) {
  uint8_t bits = 0;
  for (const char byte : text) bits |= static_cast<uint8_t>(byte);
  return bits < 0x80;
}

}  // namespace warpdex
