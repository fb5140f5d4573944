// Dates in queries: "2024-01-31", "2024-01-31||+1M/d" or "now-7d".
#pragma once

#include "index/mapping/dates.hpp"

namespace warpdex {

// Milliseconds since 1970, or nothing if the text is no such date. `rounding` also says which end of its
// unit a "/d" stands for. Everything is in UTC.
std::optional<int64_t> evaluate_date(std::string_view text, const DateFormat& format,
                                     DateFormat::Rounding rounding, int64_t now);

}  // namespace warpdex
