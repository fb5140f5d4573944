#include "engine/type_guesses.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "datasets/ascii.hpp"
#include "datasets/table_shape.hpp"

namespace warpdex {
namespace {

constexpr std::string_view kText = "text";

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// Whether a float, printed, gives the number back.
bool fits_float(double value) {
  if (std::abs(value) > 0x1p24) return false;
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), static_cast<float>(value)).ptr;
  return parse<double>({digits.data(), end}) == value || static_cast<float>(value) == value;
}

// The narrowest type that holds it.
std::string_view type_of_number(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const bool is_code = digits.size() > 1 && digits[0] == '0' && is_ascii_digit(digits[1]);
  if (digits.empty() || !is_ascii_digit(digits[0]) || is_code) return kText;
  if (std::ranges::all_of(digits, is_ascii_digit)) return parse<int64_t>(text) ? "long" : kText;
  const std::optional<double> value = parse<double>(text);
  return !value ? kText : fits_float(*value) ? "float" : "double";
}

// Empty if the field holds the leaf as it is.
std::string_view wider_type(const Field& field, const Leaf& leaf) {
  if (field.type == FieldType::kBoolean) return leaf.text == "true" || leaf.text == "false" ? "" : kText;
  if (field.type == FieldType::kText || field.type == FieldType::kKeyword || leaf.text.empty()) return "";
  if (field.type == FieldType::kDate) {
    return leaf.text.find_first_of("-/") == 4 && field.date_format.parse(leaf.text) ? "" : kText;
  }
  const std::string_view type = type_of_number(leaf.text);
  if (field.type == FieldType::kInteger) return type == "long" ? "" : type;
  if (type == kText) return kText;
  return field.bits == 32 && type != "float" && !fits_float(parse<double>(leaf.text).value()) ? "double" : "";
}

}  // namespace

std::optional<Misfit> find_misfit(const Mapping& mapping, std::span<const Leaf> leaves) {
  for (const Leaf& leaf : leaves) {
    if (leaf.property == nullptr || leaf.property->fields.empty() || leaf.type < Leaf::Type::kString)
      continue;
    const FieldId id = leaf.property->fields.front();
    if (!mapping.field(id).guessed) continue;
    if (const std::string_view type = wider_type(mapping.field(id), leaf); !type.empty()) {
      return Misfit{
          .field = id, .path = std::string(leaf.path), .value = std::string(leaf.text), .wider_type = type};
    }
  }
  return std::nullopt;
}

void TypeGuesses::add(Mapping& mapping, const Leaf& leaf, bool is_id) const {
  const bool is_prose = leaf.path == "text" || leaf.path == "contents" || leaf.path == "body";
  ValueKind kind = kind_of_leaf(mapping, leaf);
  std::string_view type;
  if (const auto wider = wider_.find(leaf.path); wider != wider_.end() && kind != ValueKind::kObject) {
    type = wider->second;
    kind = type == kText ? ValueKind::kString : ValueKind::kFloat;
  }
  // Free text searches every text field, and an id is not something that a document says.
  if (kind == ValueKind::kString)
    type = is_prose ? kText : is_id && leaf.path != "title" && is_text_column(leaf.path) ? "keyword" : "";
  mapping.add_dynamic(leaf.path, kind, leaf.text, type);
}

}  // namespace warpdex
