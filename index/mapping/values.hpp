// Every value that is not text is a term whose byte order is its value order. Integers, dates (in
// milliseconds), booleans (0 and 1) and floats take 8 big-endian bytes; a keyword is itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "index/mapping/field.hpp"

namespace warpdex {

std::string encode_integer(int64_t value);
int64_t decode_integer(std::string_view term);

// Of a number such as 12, +12 or 1.2e1. Nothing if it has a fraction or is no number.
std::optional<int64_t> exact_integer(std::string_view text);

// -0.0 comes just before 0.0.
std::string encode_float(double value);
double decode_float(std::string_view term);

// The value of a term of any type but text and keyword.
double numeric_value(FieldType type, std::string_view term);

// The term for a value of a field that is not text, given as a JSON string's contents or as a number,
// `true` or `false` is spelled. An integer drops its fraction and a 32-bit float is rounded. Nothing if the
// text is no such value, or out of the field's range.
std::optional<std::string> term_of_value(const Field& field, std::string_view text);

}  // namespace warpdex
