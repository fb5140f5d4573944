#include "datasets/tables/cells.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <format>

#include "base/ascii.hpp"
#include "datasets/records.hpp"

namespace warpdex {
namespace {

using Words = std::initializer_list<std::string_view>;

// Each of these takes what it names off the text, if that is there.

bool take(std::string_view& text, Words choices) {
  for (const std::string_view choice : choices) {
    if (!equal_ignoring_case(text.substr(0, choice.size()), choice)) continue;
    text.remove_prefix(choice.size());
    return true;
  }
  return false;
}

bool take_last(std::string_view& text, Words choices) {
  for (const std::string_view choice : choices) {
    if (!text.ends_with(choice)) continue;
    text.remove_suffix(choice.size());
    return true;
  }
  return false;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits =
      text.substr(0, std::ranges::find_if_not(text, is_ascii_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// From 1, or 0 for none.
int take_month(std::string_view& text) {
  int number = 0;
  for (const std::string_view month : kMonthNames) {
    ++number;
    if (take(text, {month, month.substr(0, 4), month.substr(0, 3)})) return number;
  }
  return 0;
}

// The signs and the currency around a number. Returns whether it is negative.
bool take_signs(std::string_view& text) {
  const Words currencies = {"$", "€", "£", "¥", "₹"};
  const Words minuses = {"-", "−"};
  bool negative = text.starts_with('(') && text.ends_with(')');
  negative = negative ? take(text, {"("}) && take_last(text, {")"}) : take(text, minuses);
  if (take(text, currencies) || take_last(text, currencies)) text = trim_blanks(text);
  return negative || take(text, minuses) || take_last(text, minuses);
}

std::optional<std::string> read_number(std::string_view text, std::string_view mark,
                                       std::string_view other_mark) {
  constexpr size_t kExactDigits = 18;
  constexpr size_t kPhoneDigits = 7;
  const bool has_plus = take(text, {"+"});
  const bool negative = !has_plus && take_signs(text);
  std::string whole(take_digits(text));
  for (const bool may_group = !whole.empty() && whole.size() <= 3 && whole[0] != '0';
       may_group && take(text, {other_mark, " ", "'", "\u00A0", "\u202F", "’"});) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return std::nullopt;
    whole += group;
  }
  const bool has_mark = take(text, {mark});
  const std::string_view fraction = take_digits(text);
  const std::string_view exponent = text;
  if (take(text, {"e+", "e-", "e"})) {
    // 12E45 is more often a code.
    const size_t digits = take_digits(text).size();
    if (digits == 0 || digits > 2 || (!has_mark && exponent.size() == digits + 1)) return std::nullopt;
  }
  if (!text.empty() || (has_mark ? fraction.empty() : whole.empty()) || whole.size() > kExactDigits ||
      (whole.size() > 1 && whole[0] == '0') || (has_plus && whole.size() >= kPhoneDigits)) {
    return std::nullopt;
  }
  return std::format("{}{}{}{}{}", negative ? "-" : "", whole.empty() ? "0" : whole, has_mark ? "." : "",
                     fraction, exponent);
}

// -1 unless there are from `fewest` to `most` digits.
int number_of(std::string_view digits, size_t fewest, size_t most) {
  int value = -1;
  if (digits.size() >= fewest && digits.size() <= most) std::from_chars(digits.begin(), digits.end(), value);
  return value;
}

std::optional<std::string> take_day(std::string_view& text, bool day_first) {
  struct Part {
    std::string_view digits;
    int month = 0;
  };
  std::array<Part, 3> parts;
  bool has_slashes = false;
  bool has_dots = false;
  for (Part& part : parts) {
    if (&part != parts.data()) {
      take(text, {"st", "nd", "rd", "th"});
      has_slashes = text.starts_with('/');
      has_dots = text.starts_with('.');
      const bool has_name = parts[0].month != 0 || parts[1].month != 0 ||
                            std::ranges::any_of(text.substr(0, 3), [](char byte) { return byte >= 'A'; });
      if (!(has_name && take(text, {", ", ". ", " "})) && !take(text, {"-", "/", "."})) return std::nullopt;
    }
    part.digits = take_digits(text);
    if (part.digits.empty()) {
      part.month = take_month(text);
      if (part.month == 0) return std::nullopt;
    }
  }

  auto [year, month, day] = parts;
  if (year.digits.size() != 4) {
    std::swap(year, day);
    if (day.month != 0 || (month.month == 0 && !day_first && !has_dots)) std::swap(month, day);
  }
  int year_number = number_of(year.digits, 4, 4);
  if (year.digits.size() == 2 && (has_slashes || month.month != 0)) {  // 1.2.10 is more often a version.
    year_number = 1969 + (number_of(year.digits, 2, 2) + 31) % 100;    // As POSIX has it: 1969 to 2068.
  }
  const int month_number = month.month != 0 ? month.month : number_of(month.digits, 1, 2);
  const int day_number = number_of(day.digits, 1, 2);
  if (year_number < 0 || !(std::chrono::year(year_number) / month_number / day_number).ok())
    return std::nullopt;
  return std::format("{:04}-{:02}-{:02}", year_number, month_number, day_number);
}

std::optional<std::string> read_time(std::string_view text) {
  if (!take(text, {"T", ", ", " "})) return std::nullopt;
  int hour = number_of(take_digits(text), 1, 2);
  const int minute = take(text, {":"}) ? number_of(take_digits(text), 2, 2) : -1;
  const int second = take(text, {":"}) ? number_of(take_digits(text), 2, 2) : 0;
  const std::string_view fraction = take(text, {".", ","}) ? take_digits(text).substr(0, 9) : "";
  text = trim(text);
  const bool afternoon = take(text, {"pm"});
  if (afternoon || take(text, {"am"})) hour = hour < 1 || hour > 12 ? -1 : hour % 12 + (afternoon ? 12 : 0);
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) return std::nullopt;

  text = trim(text);
  std::string zone = take(text, {"Z", "UTC", "GMT"}) ? "Z" : "";
  if (const std::string_view sign = text.substr(0, 1); take(text, {"+", "-"})) {
    std::string digits(take_digits(text));
    if (take(text, {":"})) digits += take_digits(text);
    if (digits.size() == 2) digits += "00";
    if (digits.size() != 4 || digits > "1800" || digits[2] > '5') return std::nullopt;
    zone = std::format("{}{}:{}", sign, digits.substr(0, 2), digits.substr(2));
  }
  if (!text.empty()) return std::nullopt;
  return std::format("T{:02}:{:02}:{:02}{}{}{}", hour, minute, second, fraction.empty() ? "" : ".", fraction,
                     zone);
}

std::optional<std::string> read_date(std::string_view text, bool day_first) {
  const std::optional<std::string> day = take_day(text, day_first);
  if (!day) return std::nullopt;
  const std::optional<std::string> time = text.empty() ? "" : read_time(text);
  return time ? std::optional(std::format("\"{}{}\"", *day, *time)) : std::nullopt;
}

}  // namespace

std::optional<std::string> read_cell(std::string_view cell, Reading reading) {
  switch (reading) {
    case Reading::kPointNumber:
      return read_number(cell, ".", ",");
    case Reading::kCommaNumber:
      return read_number(cell, ",", ".");
    case Reading::kDayFirstDate:
    case Reading::kMonthFirstDate:
      return read_date(cell, reading == Reading::kDayFirstDate);
    case Reading::kBoolean:
      break;
  }
  const bool is_boolean = equal_ignoring_case(cell, "true") || equal_ignoring_case(cell, "false");
  return is_boolean ? std::optional(ascii_lowered(cell)) : std::nullopt;
}

bool is_missing(std::string_view cell) {
  return std::ranges::any_of(Words{"", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"},
                             [&](std::string_view word) { return equal_ignoring_case(cell, word); });
}

}  // namespace warpdex
