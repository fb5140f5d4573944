// Numbers from text, whatever the locale.
#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace warpdex {

// Takes a number off the front of `text`. Without one that fits, `text` stays as it is.
template <class Number>
std::optional<Number> take_number(std::string_view& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

// All of `text`.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  const std::optional<Number> number = take_number<Number>(text);
  return text.empty() ? number : std::nullopt;
}

// The same, but it takes a plus sign, and no infinity or NaN.
template <class Number>
std::optional<Number> to_finite(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::optional<Number> number = to_number<Number>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace warpdex
