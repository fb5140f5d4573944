#include "index/mapping/dates.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <format>
#include <map>
#include <ranges>

#include "base/ascii.hpp"
#include "base/numbers.hpp"
#include "datasets/tables/cells.hpp"

namespace warpdex {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view kIso = "strict_date_optional_time";
constexpr std::string_view kLooseIso = "date_optional_time";
constexpr std::string_view kEpochMilliseconds = "epoch_millis";
constexpr std::string_view kEpochSeconds = "epoch_second";
constexpr std::string_view kIsoPattern = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX";

// A date's parts, in the order of their pattern letters.
constexpr std::string_view kLetters = "yMdHmsS";
enum Part : std::uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond, kMillisecond };
using Parts = std::array<int, kLetters.size()>;

// As MMM or MMMM spells it.
std::string_view month_name(size_t month, size_t letters) {
  return kMonthNames[month - 1].substr(0, letters == 3 ? 3 : std::string_view::npos);
}

// Reads a date from left to right. Each step says whether it found what it wanted.
class Scanner {
 public:
  Scanner(std::string_view text, DateFormat::Rounding rounding)
      : text_(text),
        parts_(rounding == DateFormat::Rounding::kUp ? Parts{1970, 1, 1, 23, 59, 59, 999}
                                                     : Parts{1970, 1, 1, 0, 0, 0, 0}) {}

  [[nodiscard]] bool at_end() const { return text_.empty(); }

  bool skip(std::string_view literal) {
    if (!text_.starts_with(literal)) return false;
    text_.remove_prefix(literal.size());
    return true;
  }

  bool read(Part part, size_t fewest_digits, size_t most_digits) {
    const size_t before = text_.size();
    if (!number(parts_[part], fewest_digits, most_digits)) return false;
    if (part == kMillisecond) {
      for (size_t digits = before - text_.size(); digits > 3; --digits) parts_[part] /= 10;
      for (size_t digits = before - text_.size(); digits < 3; ++digits) parts_[part] *= 10;
    }
    return true;
  }

  bool read_month_name(size_t letters) {
    for (size_t month = 0; month < kMonthNames.size(); ++month) {
      const std::string_view name = month_name(month + 1, letters);
      if (!equal_ignoring_case(text_.substr(0, name.size()), name)) continue;
      text_.remove_prefix(name.size());
      parts_[kMonth] = static_cast<int>(month + 1);
      return true;
    }
    return false;
  }

  bool read_zone() {
    if (skip("Z")) return true;
    const bool ahead = skip("+");
    int hours = 0;
    int minutes = 0;
    if (!(ahead || skip("-")) || !number(hours, 2, 2)) return false;
    if ((skip(":") || !at_end()) && !number(minutes, 2, 2)) return false;
    offset_ = chrono::minutes((ahead ? 1 : -1) * (hours * 60 + minutes));
    return hours <= 18 && minutes < 60;
  }

  [[nodiscard]] std::optional<std::int64_t> result() const {
    const chrono::year_month_day date = chrono::year(parts_[kYear]) / parts_[kMonth] / parts_[kDay];
    if (!at_end() || !date.ok() || parts_[kHour] > 23 || parts_[kMinute] > 59 || parts_[kSecond] > 59) {
      return std::nullopt;
    }
    return (chrono::sys_days(date).time_since_epoch() + chrono::hours(parts_[kHour]) +
            chrono::minutes(parts_[kMinute]) + chrono::seconds(parts_[kSecond]) +
            chrono::milliseconds(parts_[kMillisecond]) - offset_)
        .count();
  }

 private:
  bool number(int& value, size_t fewest_digits, size_t most_digits) {
    const std::string_view most = text_.substr(0, most_digits);
    const size_t digits = std::min(most.find_first_not_of("0123456789"), most.size());
    if (digits < fewest_digits) return false;
    std::from_chars(text_.data(), text_.data() + digits, value);
    text_.remove_prefix(digits);
    return true;
  }

  std::string_view text_;
  Parts parts_;
  chrono::minutes offset_{0};
};

bool scan_iso(Scanner& in, size_t fewest_digits) {
  const auto optional = [&](std::string_view lead, Part part) {
    return !in.skip(lead) || in.read(part, fewest_digits, 2);
  };
  if (!in.read(kYear, 4, 4) || !optional("-", kMonth) || !optional("-", kDay)) return false;
  if (!in.skip("T") || in.at_end()) return true;
  if (!in.read(kHour, fewest_digits, 2) || !optional(":", kMinute) || !optional(":", kSecond)) return false;
  if ((in.skip(".") || in.skip(",")) && !in.read(kMillisecond, 1, 9)) return false;
  return in.at_end() || in.read_zone();
}

// A run of one letter, or else literal text.
struct PatternItem {
  std::string_view text;
  bool is_literal = false;

  [[nodiscard]] bool is_zone() const { return text[0] == 'X' || text[0] == 'Z'; }
  [[nodiscard]] bool is_month_name() const { return text == "MMM" || text == "MMMM"; }
  [[nodiscard]] size_t part() const { return text[0] == 'u' ? 0 : kLetters.find(text[0]); }
};

PatternItem take_item(std::string_view& pattern) {
  const char first = pattern[0];
  const bool is_letter = (first | ' ') >= 'a' && (first | ' ') <= 'z';
  size_t size = is_letter ? pattern.find_first_not_of(first) : 1;
  PatternItem item{.text = pattern.substr(0, size), .is_literal = !is_letter};
  if (first == '\'') {
    item.text = pattern.substr(1, pattern.find('\'', 1) - 1);
    size = item.text.size() + 2;
  }
  pattern.remove_prefix(std::min(size, pattern.size()));
  return item;
}

bool is_supported(PatternItem item) {
  if (item.is_literal) return item.text != "[" && item.text != "]";
  if (item.is_zone() || item.is_month_name()) return true;
  if (item.part() == kYear) return item.text.size() == 4;
  return item.part() < kLetters.size() && item.text.size() <= (item.part() == kMillisecond ? 9 : 2);
}

bool scan_pattern(Scanner& in, std::string_view pattern) {
  while (!pattern.empty()) {
    const PatternItem item = take_item(pattern);
    const size_t digits = item.text.size();
    if (item.is_literal) {
      if (!in.skip(item.text)) return false;
    } else if (item.is_month_name()) {
      if (!in.read_month_name(item.text.size())) return false;
    } else if (!(item.is_zone()
                     ? in.read_zone()
                     : in.read(static_cast<Part>(item.part()), digits, std::max<size_t>(digits, 2)))) {
      return false;
    }
  }
  return true;
}

std::optional<std::int64_t> parse_epoch(std::string_view text, double milliseconds_each) {
  constexpr double kExact = 0x1p53;
  const double value = to_number<double>(text).value_or(NAN) * milliseconds_each;
  if (!(std::abs(value) <= kExact)) return std::nullopt;
  return static_cast<std::int64_t>(std::floor(value));
}

std::string_view resolve(std::string_view alternative) {
  static const std::map<std::string_view, std::string_view> patterns = {
      {"basic_date", "yyyyMMdd"},
      {"date", "yyyy-MM-dd"},
      {"date_hour_minute", "yyyy-MM-dd'T'HH:mm"},
      {"date_hour_minute_second", "yyyy-MM-dd'T'HH:mm:ss"},
      {"date_hour_minute_second_millis", "yyyy-MM-dd'T'HH:mm:ss.SSS"},
      {"date_time", kIsoPattern},
      {"date_time_no_millis", "yyyy-MM-dd'T'HH:mm:ssXXX"},
      {"year", "yyyy"},
      {"year_month", "yyyy-MM"},
      {"year_month_day", "yyyy-MM-dd"}};
  constexpr std::string_view kStrict = "strict_";
  if (alternative == "strict_date_optional_time_nanos") return kIso;
  if (std::ranges::contains(std::array{kIso, kLooseIso, kEpochMilliseconds, kEpochSeconds}, alternative)) {
    return alternative;
  }
  const auto named = patterns.find(alternative.substr(alternative.starts_with(kStrict) ? kStrict.size() : 0));
  if (named != patterns.end()) return named->second;
  for (std::string_view rest = alternative; !rest.empty();) {
    if (!is_supported(take_item(rest))) {
      throw InputError(std::format("the date format [{}] is not supported", alternative));
    }
  }
  return alternative;
}

}  // namespace

DateFormat::DateFormat() : DateFormat("strict_date_optional_time||epoch_millis") {}

DateFormat::DateFormat(std::string_view specification) : specification_(specification) {
  for (const auto alternative : std::views::split(specification, std::string_view("||"))) {
    if (!alternative.empty()) alternatives_.emplace_back(resolve({alternative.begin(), alternative.end()}));
  }
  if (alternatives_.empty()) throw InputError("a date format cannot be empty");
}

std::optional<std::int64_t> DateFormat::parse(std::string_view text, Rounding rounding) const {
  for (const std::string& alternative : alternatives_) {
    std::optional<std::int64_t> result;
    Scanner in(text, rounding);
    if (alternative == kEpochMilliseconds) {
      result = parse_epoch(text, 1);
    } else if (alternative == kEpochSeconds) {
      result = parse_epoch(text, 1000);
      if (result && rounding == Rounding::kUp && !text.contains('.')) *result += 999;
    } else if (alternative == kIso || alternative == kLooseIso) {
      if (scan_iso(in, alternative == kIso ? 2 : 1)) result = in.result();
    } else if (scan_pattern(in, alternative)) {
      result = in.result();
    }
    if (result) return result;
  }
  return std::nullopt;
}

std::string DateFormat::format(std::int64_t milliseconds) const {
  std::string_view pattern = alternatives_.front();
  if (pattern == kEpochMilliseconds) return std::to_string(milliseconds);
  if (pattern == kEpochSeconds) return std::to_string(milliseconds / 1000);
  if (pattern == kIso || pattern == kLooseIso) pattern = kIsoPattern;

  const chrono::sys_time<chrono::milliseconds> instant{chrono::milliseconds(milliseconds)};
  const auto day = chrono::floor<chrono::days>(instant);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss time(instant - day);
  const std::array<std::int64_t, kLetters.size()> parts = {static_cast<int>(date.year()),
                                                           static_cast<unsigned>(date.month()),
                                                           static_cast<unsigned>(date.day()),
                                                           time.hours().count(),
                                                           time.minutes().count(),
                                                           time.seconds().count(),
                                                           time.subseconds().count()};

  std::string text;
  while (!pattern.empty()) {
    const PatternItem item = take_item(pattern);
    if (item.is_literal) {
      text += item.text;
    } else if (item.is_month_name()) {
      text += month_name(parts[kMonth], item.text.size());
    } else if (item.is_zone()) {
      text += item.text[0] == 'X' ? "Z" : "+0000";
    } else if (item.part() == kMillisecond) {
      text += std::format("{:03}000000", parts[kMillisecond]).substr(0, item.text.size());
    } else {
      text += std::format("{:0{}}", parts[item.part()], item.text.size());
    }
  }
  return text;
}

}  // namespace warpdex
