// `?pretty`.
#pragma once

#include <string>
#include <string_view>

namespace warpdex {

// Valid JSON with a member or element on each line. Unlike a parse and a dump, it keeps every digit.
std::string indent_json(std::string_view json);

}  // namespace warpdex
