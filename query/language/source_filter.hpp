// The part of a stored document that a response shows.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace warpdex {

// Patterns are dotted paths in which * stands for any text.
struct SourceFilter {
  bool enabled = true;
  std::vector<std::string> includes;  // Empty for everything.
  std::vector<std::string> excludes;
};

// Reads the value of `_source`: a boolean, one or more patterns, or an object with `includes` and `excludes`.
SourceFilter parse_source_filter(const nlohmann::json& value);

// Appends what the patterns leave of `source`, a JSON object. Values keep their order and their spelling.
void append_source(std::string& out, std::string_view source, const SourceFilter& filter);

// Throws InputError if a list of field names or patterns is longer than an index has room for fields.
void check_pattern_count(size_t count);

}  // namespace warpdex
