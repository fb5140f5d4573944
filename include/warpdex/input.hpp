// How to read files of documents or queries. Each option's first value leaves the choice to the file.
#pragma once

#include <cstdint>
#include <string>

namespace warpdex {

enum class InputFormat : std::uint8_t { kAuto, kJsonLines, kJson, kCsv, kTsv, kText, kCsr, kRows, kSets };

// For cells of tables that could be read either way, such as 01/02/2024 and 1.234.
enum class DateOrder : std::uint8_t { kAuto, kDayFirst, kMonthFirst };
enum class DecimalMark : std::uint8_t { kAuto, kPoint, kComma };

struct InputOptions {
  InputFormat format = InputFormat::kAuto;
  std::string encoding = {};  // Any name that ICU knows. Empty for UTF-8, or what a byte-order mark says.
  DateOrder date_order = DateOrder::kAuto;
  DecimalMark decimal_mark = DecimalMark::kAuto;
};

}  // namespace warpdex
