// JSON as text: reading it within the limits, and appending values to a response.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace warpdex {

// Blank text is an empty object. Throws ParsingError for malformed JSON or a repeated key, and past
// limits::kJsonDepth or limits::kJsonValues.
nlohmann::json parse_json(std::string_view text);

// In quotes and escaped. A malformed byte becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text);

void append_json_integer(std::string& out, int64_t value);

// The shortest digits that read back as the same value. What is not finite becomes a string, as "Infinity".
void append_json_number(std::string& out, float value);
void append_json_number(std::string& out, double value);

}  // namespace warpdex
