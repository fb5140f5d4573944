#include "index/mapping/values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/numbers.hpp"

namespace warpdex {
namespace {

constexpr uint64_t kSign = uint64_t{1} << 63;

std::string big_endian(uint64_t bits) {
  std::string term(sizeof(bits), '\0');
  for (size_t i = 0; i < term.size(); ++i) term[i] = static_cast<char>(bits >> (56 - 8 * i));
  return term;
}

uint64_t from_big_endian(std::string_view term) {
  uint64_t bits = 0;
  for (const char byte : term) bits = bits << 8 | static_cast<uint8_t>(byte);
  return bits;
}

std::optional<std::string> integer_term(const Field& field, std::string_view text) {
  std::optional<int64_t> value = to_finite<int64_t>(text);
  if (!value) {
    const std::optional<double> real = to_finite<double>(text);
    if (!real || (!field.coerce && std::trunc(*real) != *real)) return std::nullopt;
    if (std::abs(*real) < 0x1p63) value = static_cast<int64_t>(*real);
    // Past 2^53 only the digits before the point are exact.
    if (std::abs(*real) > 0x1p53 && text.find_first_of("eE") == std::string_view::npos) {
      value = to_finite<int64_t>(text.substr(0, text.find('.')));
    }
  }
  if (!value) return std::nullopt;
  const int64_t above_width = *value >> (field.bits - 1);
  if (above_width != 0 && above_width != -1) return std::nullopt;
  return encode_integer(*value);
}

std::optional<std::string> float_term(const Field& field, std::string_view text) {
  const std::optional<double> value = to_finite<double>(text);
  if (!value) return std::nullopt;
  if (field.bits == 64) return encode_float(*value);
  const std::optional<float> narrow = to_finite<float>(text);  // Rounds once, where a cast would twice.
  if (!narrow && std::abs(*value) > 1) return std::nullopt;
  return encode_float(narrow ? static_cast<double>(*narrow) : std::copysign(0.0, *value));
}

}  // namespace

std::string encode_integer(int64_t value) { return big_endian(static_cast<uint64_t>(value) ^ kSign); }

int64_t decode_integer(std::string_view term) { return static_cast<int64_t>(from_big_endian(term) ^ kSign); }

std::optional<int64_t> exact_integer(std::string_view text) {
  if (const std::optional<int64_t> value = to_finite<int64_t>(text)) return value;
  const std::optional<double> real = to_finite<double>(text);
  if (!real || std::trunc(*real) != *real || std::abs(*real) >= 0x1p53) return std::nullopt;
  return static_cast<int64_t>(*real);
}

std::string encode_float(double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  return big_endian((bits & kSign) != 0 ? ~bits : bits | kSign);
}

double decode_float(std::string_view term) {
  const uint64_t bits = from_big_endian(term);
  return std::bit_cast<double>((bits & kSign) != 0 ? bits ^ kSign : ~bits);
}

double numeric_value(FieldType type, std::string_view term) {
  return type == FieldType::kFloat ? decode_float(term) : static_cast<double>(decode_integer(term));
}

std::optional<std::string> term_of_value(const Field& field, std::string_view text) {
  switch (field.type) {
    case FieldType::kInteger:
      return integer_term(field, text);
    case FieldType::kFloat:
      return float_term(field, text);
    case FieldType::kBoolean:
      if (text != "true" && text != "false" && !text.empty()) return std::nullopt;
      return encode_integer(text == "true" ? 1 : 0);
    case FieldType::kDate: {
      const std::optional<int64_t> milliseconds = field.date_format.parse(text);
      return milliseconds ? std::optional(encode_integer(*milliseconds)) : std::nullopt;
    }
    default:
      break;
  }
  return std::string(text);
}

}  // namespace warpdex
