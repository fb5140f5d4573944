// Numbers, dates and booleans as people and spreadsheets spell them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpdex {

// A way to read a column.
enum class Reading : std::uint8_t { kPointNumber, kCommaNumber, kDayFirstDate, kMonthFirstDate, kBoolean };

inline constexpr std::array kReadings = {Reading::kPointNumber, Reading::kCommaNumber, Reading::kDayFirstDate,
                                         Reading::kMonthFirstDate, Reading::kBoolean};

inline constexpr std::array<std::string_view, 12> kMonthNames = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};

// The cell as JSON, if it can be read that way: a number, a boolean or an ISO 8601 string. Codes that only
// look like numbers, such as 007 and +4930123456, are none.
std::optional<std::string> read_cell(std::string_view cell, Reading reading);

// Whether it is empty, or a word such as N/A that among numbers and dates means no value.
bool is_missing(std::string_view cell);

}  // namespace warpdex
