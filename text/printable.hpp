// Anyone's text, made safe for a terminal or a log.
#pragma once

#include <string>
#include <string_view>

#include "text/utf8.hpp"

namespace warpdex {

// Valid UTF-8 on one line: control characters become spaces, and malformed bytes U+FFFD.
inline std::string printable(std::string_view text) {
  std::string shown;
  for (size_t at = 0; at < text.size();) {
    const char32_t code_point = next_code_point(text, at);
    const bool is_control = code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0);
    append_code_point(shown, is_control ? U' ' : code_point);
  }
  return shown;
}

}  // namespace warpdex
