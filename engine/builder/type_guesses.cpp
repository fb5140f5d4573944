#include "engine/builder/type_guesses.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/ascii.hpp"
#include "base/numbers.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/table_shape.hpp"
#include "engine/builder/date_spellings.hpp"

namespace warpdex {
namespace {

constexpr std::string_view kText = "text";

// Whether a float, printed, gives the number back.
bool fits_float(double value) {
  if (std::abs(value) > 0x1p24) return false;
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), static_cast<float>(value)).ptr;
  return to_number<double>({digits.data(), end}) == value || static_cast<float>(value) == value;
}

// The narrowest type that holds it.
std::string_view type_of_number(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const bool is_code = digits.size() > 1 && digits[0] == '0' && is_ascii_digit(digits[1]);
  if (digits.empty() || !is_ascii_digit(digits[0]) || is_code) return kText;
  if (std::ranges::all_of(digits, is_ascii_digit)) return to_number<int64_t>(text) ? "long" : kText;
  const std::optional<double> value = to_number<double>(text);
  return !value ? kText : fits_float(*value) ? "float" : "double";
}

// Empty if the field holds the leaf as it is.
std::string_view wider_type(const Field& field, const Leaf& leaf) {
  if (field.type == FieldType::kBoolean) return leaf.text == "true" || leaf.text == "false" ? "" : kText;
  if (field.type == FieldType::kText || field.type == FieldType::kKeyword || leaf.text.empty()) return "";
  if (field.type == FieldType::kDate) return is_date_in(field.date_format, leaf.text) ? "" : kText;
  const std::string_view type = type_of_number(leaf.text);
  if (field.type == FieldType::kInteger) return type == "long" ? "" : type;
  if (type == kText) return kText;
  return field.bits == 32 && type != "float" && !fits_float(to_number<double>(leaf.text).value()) ? "double"
                                                                                                  : "";
}

std::optional<Guess> wider_guess(const Field& field, const Leaf& leaf, DateOrder order) {
  const std::string_view type = wider_type(field, leaf);
  if (type.empty()) return std::nullopt;
  Guess guess{.type = field.type_name, .has_gaps = field.ignore_malformed};
  const bool is_date = field.type == FieldType::kDate;
  if (is_date) guess.date_format = field.date_format.specification();
  if (field.type != FieldType::kBoolean && is_missing(leaf.text)) {
    return std::exchange(guess.has_gaps, true) ? std::nullopt : std::optional(guess);
  }
  if (is_date) guess.date_format = find_date_spelling(leaf.text, order, guess.date_format);
  if (guess.date_format.empty()) guess.type = type;
  return guess;
}

std::string definition_of(const Guess& guess) {
  nlohmann::json definition = {{"type", guess.type}};
  if (!guess.date_format.empty()) definition["format"] = guess.date_format;
  if (guess.has_gaps) definition["ignore_malformed"] = true;
  return definition.dump();
}

}  // namespace

std::optional<Misfit> find_misfit(const Mapping& mapping, std::span<const Leaf> leaves, DateOrder order) {
  for (const Leaf& leaf : leaves) {
    if (leaf.property == nullptr || leaf.property->fields.empty() || leaf.type < Leaf::Type::kString)
      continue;
    const FieldId id = leaf.property->fields.front();
    if (!mapping.field(id).guessed) continue;
    if (std::optional<Guess> wider = wider_guess(mapping.field(id), leaf, order)) {
      return Misfit{.field = id,
                    .path = std::string(leaf.path),
                    .value = std::string(leaf.text),
                    .wider = std::move(*wider)};
    }
  }
  return std::nullopt;
}

std::optional<Guess> guess_from(const Mapping& mapping, const Leaf& leaf, DateOrder order) {
  const ValueKind kind = kind_of_leaf(mapping, leaf);
  if (kind == ValueKind::kInteger) return Guess{.type = "long"};
  if (kind == ValueKind::kFloat) return Guess{.type = "float"};
  if (kind == ValueKind::kDate) return Guess{.type = "date"};
  const bool detects_dates = mapping.kind_of_string("2000-01-01") == ValueKind::kDate;
  const std::string_view format = detects_dates ? find_date_spelling(leaf.text, order) : "";
  if (format.empty()) return std::nullopt;
  return Guess{.type = "date", .date_format = std::string(format)};
}

void TypeGuesses::add(Mapping& mapping, const Leaf& leaf, bool is_id, std::optional<Guess> guess) const {
  if (const auto wider = wider_.find(leaf.path); wider != wider_.end()) guess = wider->second;
  const bool is_prose = leaf.path == "text" || leaf.path == "contents" || leaf.path == "body";
  const bool is_title = leaf.path == "title";
  ValueKind kind = kind_of_leaf(mapping, leaf);
  std::string definition;
  if (kind == ValueKind::kObject) {
    const auto is_weight = [](const Leaf& member) {
      return member.type == Leaf::Type::kNull || to_number<double>(member.text);
    };
    const bool has_weights =
        leaf.path == "vector" && (leaf.inside == 0 || std::ranges::any_of(leaf.members(), is_weight));
    definition = definition_of({.type = has_weights ? "sparse_vector" : "object"});
  } else if (is_prose || is_title || (guess ? guess->type == kText : kind == ValueKind::kString)) {
    kind = ValueKind::kString;
    // Free text searches every text field, and an id is not something that a document says.
    if (is_id && !is_title && is_text_column(leaf.path)) definition = definition_of({.type = "keyword"});
    if (is_prose) definition = definition_of({.type = "text"});
  } else if (guess) {
    definition = definition_of(*guess);
  }
  mapping.add_dynamic(leaf.path, kind, leaf.text, definition);
}

}  // namespace warpdex
