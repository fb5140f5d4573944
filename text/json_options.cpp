#include "text/json_options.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/ascii.hpp"
#include "base/numbers.hpp"

namespace warpdex {
namespace {

using nlohmann::json;

// More than any object supports, so finish() refuses an object that has more.
constexpr size_t kMostOptions = 64;

}  // namespace

std::string bracketed(std::string_view name) {
  constexpr size_t kMostBytes = 200;
  return "[" + std::string(name.substr(0, kMostBytes)) + (name.size() > kMostBytes ? "...]" : "]");
}

std::string scalar_text(const json& value, std::string_view what) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_unsigned()) return std::to_string(value.get<uint64_t>());  // Far cheaper than dump().
  if (value.is_number() || value.is_boolean()) return value.dump();
  throw ParsingError(bracketed(what) + " must be a string, a number or a boolean, not " + value.type_name());
}

std::span<const json> one_or_many(const json& value) {
  if (value.is_array()) return value.get_ref<const json::array_t&>();
  return {&value, 1};
}

JsonOptions::JsonOptions(const json& object, std::string_view what) : object_(&object), what_(what) {
  if (!object.is_object())
    throw ParsingError(bracketed(what) + " must be an object, not " + object.type_name());
}

const json* JsonOptions::find(std::string_view key) {
  size_t index = 0;
  for (const auto& [name, value] : object_->get_ref<const json::object_t&>()) {
    if (name == key) {
      if (index < kMostOptions) seen_ |= uint64_t{1} << index;
      return value.is_null() ? nullptr : &value;
    }
    ++index;
  }
  return nullptr;
}

const json& JsonOptions::require(std::string_view key) {
  const json* value = find(key);
  if (value == nullptr) throw ParsingError(bracketed(what_) + " needs " + bracketed(key));
  return *value;
}

std::optional<std::string> JsonOptions::text(std::string_view key) {
  const json* value = find(key);
  if (value == nullptr) return std::nullopt;
  return scalar_text(*value, key);
}

std::optional<bool> JsonOptions::flag(std::string_view key) {
  const json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_boolean()) return value->get<bool>();
  const std::string word = scalar_text(*value, key);
  if (word != "true" && word != "false") refuse(key, "must be true or false");
  return word == "true";
}

std::optional<double> JsonOptions::number(std::string_view key) {
  const json* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_number()) return value->get<double>();
  const std::optional<double> parsed = to_finite<double>(scalar_text(*value, key));
  if (!parsed) refuse(key, "must be a number");
  return parsed;
}

std::optional<uint32_t> JsonOptions::count(std::string_view key, uint32_t least) {
  constexpr int32_t kMost = std::numeric_limits<int32_t>::max();
  const std::optional<double> value = number(key);
  if (!value) return std::nullopt;
  if (*value < least || *value > kMost) {
    refuse(key, "must be from " + std::to_string(least) + " to " + std::to_string(kMost));
  }
  return static_cast<uint32_t>(*value);
}

std::vector<std::string> JsonOptions::texts(std::string_view key) {
  std::vector<std::string> all;
  if (const json* value = find(key)) {
    for (const json& element : one_or_many(*value)) all.push_back(scalar_text(element, key));
  }
  return all;
}

size_t JsonOptions::choice(std::string_view key, std::initializer_list<std::string_view> choices) {
  const std::optional<std::string> value = text(key);
  if (!value) return 0;
  const auto* found =
      std::ranges::find_if(choices, [&](auto known) { return equal_ignoring_case(*value, known); });
  if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
  std::string reason = "does not support " + bracketed(*value) + ", only";
  for (const std::string_view known : choices) reason += " " + bracketed(known);
  refuse(key, reason);
}

void JsonOptions::ignore(std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) find(key);
}

void JsonOptions::expect(std::string_view key, std::string_view value) { choice(key, {value}); }

void JsonOptions::finish() const {
  size_t index = 0;
  for (const auto& member : object_->get_ref<const json::object_t&>()) {
    if (index == kMostOptions || (seen_ >> index & 1U) == 0) {
      throw ParsingError(bracketed(what_) + " does not support " + bracketed(member.first));
    }
    ++index;
  }
}

void JsonOptions::refuse(std::string_view key, std::string_view reason) const {
  throw ParsingError(bracketed(key) + " in " + bracketed(what_) + " " + std::string(reason));
}

}  // namespace warpdex
