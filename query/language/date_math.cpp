#include "query/language/date_math.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>

namespace warpdex {
namespace {

namespace chrono = std::chrono;
using Time = chrono::sys_time<chrono::milliseconds>;

// The calendar's types hold years up to 32,767.
constexpr chrono::years kReach{15'000};

bool within_reach(Time time) { return time > Time() - kReach && time < Time() + kReach; }

std::optional<chrono::milliseconds> fixed_length(char unit) {
  switch (unit) {
    case 'w':
      return chrono::weeks(1);
    case 'd':
      return chrono::days(1);
    case 'h':
    case 'H':
      return chrono::hours(1);
    case 'm':
      return chrono::minutes(1);
    case 's':
      return chrono::seconds(1);
    default:
      return std::nullopt;
  }
}

std::optional<Time> add(Time time, int64_t count, char unit) {
  if (const auto length = fixed_length(unit)) return time + count * *length;
  if (unit != 'y' && unit != 'M') return std::nullopt;
  const chrono::months months(unit == 'y' ? 12 * count : count);
  if (chrono::abs(months) > kReach) return std::nullopt;
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date = chrono::year_month_day(midnight) + months;
  const chrono::sys_days day =
      date.ok() ? date : chrono::year_month_day(date.year() / date.month() / chrono::last);
  return day + (time - midnight);
}

std::optional<Time> start_of(Time time, char unit) {
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  if (unit == 'y') return chrono::sys_days(date.year() / 1 / 1);
  if (unit == 'M') return chrono::sys_days(date.year() / date.month() / 1);
  if (unit == 'w') return midnight - (chrono::weekday(midnight) - chrono::Monday);
  if (const auto length = fixed_length(unit)) return time - (time - midnight) % *length;
  return std::nullopt;
}

// Applies the first of `steps` and removes it.
std::optional<Time> take_step(Time time, std::string_view& steps, DateFormat::Rounding rounding) {
  const char operation = steps.front();
  uint32_t count = 1;
  const auto [end, error] = std::from_chars(steps.data() + 1, steps.data() + steps.size(), count);
  steps.remove_prefix(static_cast<size_t>(end - steps.data()));
  if (steps.empty() || error == std::errc::result_out_of_range || !within_reach(time)) return std::nullopt;
  const char unit = steps.front();
  steps.remove_prefix(1);
  if (operation == '+') return add(time, count, unit);
  if (operation == '-') return add(time, -int64_t{count}, unit);
  if (operation != '/' || count != 1) return std::nullopt;
  const std::optional<Time> start = start_of(time, unit);
  if (!start || rounding == DateFormat::Rounding::kDown) return start;
  return *add(*start, 1, unit) - chrono::milliseconds(1);
}

}  // namespace

std::optional<int64_t> evaluate_date(std::string_view text, const DateFormat& format,
                                     DateFormat::Rounding rounding, int64_t now) {
  std::optional<int64_t> anchor = now;
  if (text.starts_with("now")) {
    text.remove_prefix(3);
  } else if (const size_t bars = text.find("||"); bars != std::string_view::npos) {
    anchor = format.parse(text.substr(0, bars));
    text.remove_prefix(bars + 2);
  } else {
    return format.parse(text, rounding);
  }
  if (!anchor) return std::nullopt;
  std::optional<Time> time = Time(chrono::milliseconds(*anchor));
  while (time && !text.empty()) time = take_step(*time, text, rounding);
  if (!time) return std::nullopt;
  return time->time_since_epoch().count();
}

}  // namespace warpdex
