#include "index/mapping/vector_terms.hpp"

#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <cstring>
#include <format>

#include "base/numbers.hpp"
#include "index/mapping/values.hpp"
#include "index/weight_code.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

constexpr size_t kDimensionBytes = 2;
static_assert(limits::kDimensions <= size_t{1} << 8 * kDimensionBytes);

[[noreturn]] void refuse_shape(const Field& field, std::string_view wanted, const Leaf& leaf) {
  throw InputError(std::format("field [{}] of type [{}] takes {}, not {}", field.name, field.type_name,
                               wanted,
                               leaf.type == Leaf::Type::kObject ? "an object" : bracketed(leaf.text)));
}

double weight_of(const Leaf& member) {
  return to_number<double>(member.text).value_or(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace

std::string row_term(uint32_t dimension, int64_t value) {
  return std::string{static_cast<char>(dimension >> 8), static_cast<char>(dimension)} + encode_integer(value);
}

uint32_t dimension_of(std::string_view row_term) {
  return uint32_t{static_cast<uint8_t>(row_term.at(0))} << 8 | static_cast<uint8_t>(row_term.at(1));
}

void check_weight(std::string_view field, std::string_view token, double weight) {
  if (weight >= 0 && weight <= WeightCode::kMost) return;
  throw InputError(std::format("the weight of {} in field [{}] is {}; weights go from 0 to 1e38",
                               bracketed(token), field,
                               weight < 0              ? "negative"
                               : std::isfinite(weight) ? "too great"
                                                       : "not a finite number"));
}

void append_code(std::string& token, uint32_t code) {
  token.append(reinterpret_cast<const char*>(&code), sizeof code);
}

uint32_t take_code(std::string_view& value) {
  uint32_t code = 0;
  std::memcpy(&code, value.data() + value.size() - sizeof code, sizeof code);
  value.remove_suffix(sizeof code);
  return code;
}

void read_vector_terms(const Field& field, std::span<const Leaf> leaves,
                       const std::function<void(std::string_view, uint32_t)>& visit) {
  uint32_t dimension = 0;
  for (const Leaf& leaf : leaves) {
    if (leaf.path != field.name) continue;
    const bool is_null = leaf.type == Leaf::Type::kNull;
    if (field.type == FieldType::kRow) {
      if (dimension == limits::kDimensions) {
        throw InputError(
            std::format("field [{}] is past the limit of {} dimensions", field.name, limits::kDimensions));
      }
      const std::optional<int64_t> value = exact_integer(leaf.text);
      if (!value && !is_null) refuse_shape(field, "an array of 64-bit integers", leaf);
      if (value) visit(row_term(dimension, *value), 0);
      ++dimension;
    } else if (field.type == FieldType::kSet) {
      if (leaf.type == Leaf::Type::kObject) refuse_shape(field, "an array of strings or numbers", leaf);
      if (!is_null) visit(leaf.text, 0);
    } else if (leaf.type != Leaf::Type::kObject && !is_null) {
      refuse_shape(field, "an object of tokens and weights", leaf);
    }
    for (const Leaf& member : leaf.members()) {
      const std::string_view token = member.path.substr(leaf.path.size() + 1);
      const double weight = weight_of(member);
      check_weight(field.name, token, weight);
      if (weight >= WeightCode::kLeast) visit(token, WeightCode::nearest(weight));
    }
  }
}

}  // namespace warpdex
