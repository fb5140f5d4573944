#include "engine/builder/date_spellings.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <vector>

#include "text/json_options.hpp"

namespace warpdex {
namespace {

struct DateSpelling {
  explicit DateSpelling(std::string_view day, DateOrder day_order = DateOrder::kAuto)
      : format(std::format("strict_date_optional_time||{0}||{0} H:mm||{0} H:mm:ss", day)), order(day_order) {}

  DateFormat format;
  DateOrder order;  // kAuto unless it has a twin.
};

const std::vector<DateSpelling>& date_spellings() {
  static const std::vector spellings = {DateSpelling("yyyy-M-d"),
                                        DateSpelling("yyyy/M/d"),
                                        DateSpelling("d.M.yyyy"),
                                        DateSpelling("d/M/yyyy", DateOrder::kDayFirst),
                                        DateSpelling("M/d/yyyy", DateOrder::kMonthFirst),
                                        DateSpelling("d-M-yyyy", DateOrder::kDayFirst),
                                        DateSpelling("M-d-yyyy", DateOrder::kMonthFirst),
                                        DateSpelling("d MMM yyyy"),
                                        DateSpelling("d MMMM yyyy"),
                                        DateSpelling("d-MMM-yyyy"),
                                        DateSpelling("MMM d, yyyy"),
                                        DateSpelling("MMMM d, yyyy")};
  return spellings;
}

const DateSpelling* spelling_of(std::string_view specification) {
  const auto found = std::ranges::find(
      date_spellings(), specification,
      [](const DateSpelling& each) -> std::string_view { return each.format.specification(); });
  return found == date_spellings().end() ? nullptr : &*found;
}

}  // namespace

std::string_view find_date_spelling(std::string_view text, DateOrder order, std::string_view tried) {
  const std::span<const DateSpelling> all = date_spellings();
  const DateSpelling* last = spelling_of(tried);
  for (const DateSpelling& each : all.subspan(last == nullptr ? 0 : last + 1 - all.data())) {
    const bool is_allowed =
        order == DateOrder::kAuto || each.order == DateOrder::kAuto || each.order == order;
    if (is_allowed && is_date_in(each.format, text)) return each.format.specification();
  }
  return {};
}

bool is_date_in(const DateFormat& format, std::string_view text) {
  double number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr != text.end() && format.parse(text);
}

void DateEvidence::add(const Mapping& mapping, std::span<const Leaf> leaves, size_t line) {
  constexpr int kMonths = 12;
  for (const Leaf& leaf : leaves) {
    if (shows_day_first || leaf.property == nullptr || leaf.property->fields.empty()) continue;
    const Field& field = mapping.field(leaf.property->fields.front());
    if (field.type != FieldType::kDate || !field.guessed) continue;
    const DateSpelling* spelling = spelling_of(field.date_format.specification());
    const size_t day_digits = leaf.text.find_first_of("/-");
    if (spelling == nullptr || spelling->order != DateOrder::kDayFirst || day_digits > 2) continue;
    int day = 0;
    int month = 0;
    std::from_chars(leaf.text.begin(), leaf.text.end(), day);
    std::from_chars(leaf.text.begin() + day_digits + 1, leaf.text.end(), month);
    shows_day_first = day > kMonths;
    if (doubt || day == month) continue;
    doubt = {
        line,
        std::format(
            "{} in field [{}] could have its day or its month first: say which with --date-order dmy or mdy",
            bracketed(leaf.text), field.name)};
  }
}

}  // namespace warpdex
