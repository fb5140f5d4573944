// Counts and sizes for people to read.
#pragma once

#include <cstdint>
#include <format>
#include <string>

namespace warpdex {

// "1,234,567".
inline std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : std::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

// "12.3 MB", in powers of 1000.
inline std::string readable_size(double bytes) {
  if (bytes < 1000) return std::format("{:.0f} B", bytes);
  const char* unit = "kMGT";
  bytes /= 1000;
  for (; *unit != 'T'; ++unit) {
    if (bytes < 999.95) break;
    bytes /= 1000;
  }
  return std::format("{:.1f} {}B", bytes, *unit);
}

}  // namespace warpdex
