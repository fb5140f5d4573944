// Reads the options of one JSON object, as leniently as OpenSearch does and refusing whatever is left over.
#pragma once

#include <warpdex/errors.hpp>

#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpdex {

// JSON that is malformed, has the wrong shape or names something unsupported. Over HTTP this is a
// `parsing_exception`, and any other InputError an `illegal_argument_exception`.
struct ParsingError : InputError {
  using InputError::InputError;
};

// "[name]", as messages quote what the user wrote.
std::string bracketed(std::string_view name);

// A string, number or boolean as text.
std::string scalar_text(const nlohmann::json& value, std::string_view what);

// An array's elements, or any other value alone.
std::span<const nlohmann::json> one_or_many(const nlohmann::json& value);

// Numbers and booleans may be written as strings. Every fault is a ParsingError that names the option.
class JsonOptions {
 public:
  // `what` names the object in messages. It and `object` must outlive this.
  JsonOptions(const nlohmann::json& object, std::string_view what);

  // Null if absent or null.
  const nlohmann::json* find(std::string_view key);
  const nlohmann::json& require(std::string_view key);

  std::optional<std::string> text(std::string_view key);
  std::optional<bool> flag(std::string_view key);
  std::optional<double> number(std::string_view key);
  // From `least` to 2^31 - 1.
  std::optional<uint32_t> count(std::string_view key, uint32_t least = 0);
  // One string or an array of them.
  std::vector<std::string> texts(std::string_view key);
  // The index in `choices` of the value, in either case. The first is the default.
  size_t choice(std::string_view key, std::initializer_list<std::string_view> choices);

  // Accepts options that cannot change a result.
  void ignore(std::initializer_list<std::string_view> keys);
  // Accepts an option only with the value that means what Warpdex does.
  void expect(std::string_view key, std::string_view value);

  // Refuses the first option that nothing has asked for.
  void finish() const;

  [[noreturn]] void refuse(std::string_view key, std::string_view reason) const;

 private:
  const nlohmann::json* object_;
  std::string_view what_;
  uint64_t seen_ = 0;  // A bit for each member, in order.
};

}  // namespace warpdex
