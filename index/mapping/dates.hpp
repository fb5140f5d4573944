// Dates as text and as milliseconds since 1970, in UTC.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpdex {

// The `format` of a date field: alternatives with "||" between them, each a name such as `epoch_millis`
// or a pattern such as `yyyy-MM-dd HH:mm:ss`.
class DateFormat {
 public:
  // What stands in for a time of day that is not given: its first instant, or its last.
  enum class Rounding : std::uint8_t { kDown, kUp };

  // "strict_date_optional_time||epoch_millis".
  DateFormat();

  // Throws InputError for an unsupported name or pattern letter.
  explicit DateFormat(std::string_view specification);

  [[nodiscard]] const std::string& specification() const { return specification_; }

  [[nodiscard]] std::optional<std::int64_t> parse(std::string_view text,
                                                  Rounding rounding = Rounding::kDown) const;

  // In the first alternative; 2024-01-31T12:00:00.000Z by default.
  [[nodiscard]] std::string format(std::int64_t milliseconds) const;

 private:
  std::string specification_;
  std::vector<std::string> alternatives_;
};

}  // namespace warpdex
