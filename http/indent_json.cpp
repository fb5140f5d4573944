#include "http/indent_json.hpp"

namespace warpdex {

std::string indent_json(std::string_view json) {
  std::string out;
  size_t depth = 0;
  bool just_opened = false;
  const auto new_line = [&] { out.append("\n").append(2 * depth, ' '); };
  for (size_t at = 0; at < json.size(); ++at) {
    const char mark = json[at];
    if (mark == ' ' || mark == '\t' || mark == '\r' || mark == '\n') continue;
    const bool closes = mark == '}' || mark == ']';
    if (closes && depth > 0) --depth;
    if (closes != just_opened) new_line();
    just_opened = mark == '{' || mark == '[';
    if (just_opened) ++depth;

    const size_t start = at;
    if (mark == '"') {
      for (++at; at < json.size() && json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
    }
    out += json.substr(start, at + 1 - start);
    if (mark == ':') out += ' ';
    if (mark == ',') new_line();
  }
  return out + '\n';
}

}  // namespace warpdex
