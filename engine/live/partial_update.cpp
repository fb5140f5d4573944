#include "engine/live/partial_update.hpp"

#include <simdjson.h>
#include <warpdex/errors.hpp>

#include <unordered_map>
#include <vector>

#include "base/ascii.hpp"
#include "query/language/json_text.hpp"

namespace warpdex {
namespace {

struct Member {
  std::string key;
  std::string value;  // As JSON.
};

std::vector<Member> members_of(std::string_view object) try {
  std::vector<Member> members;
  const simdjson::padded_string padded(object);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document = parser.iterate(padded);
  for (simdjson::ondemand::field field : document.get_object()) {
    const std::string_view key = field.unescaped_key();
    const std::string_view value = field.value().raw_json();
    members.push_back({std::string(key), std::string(trim(value))});
  }
  if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  return members;
} catch (const simdjson::simdjson_error& error) {
  throw InputError(std::string("the changes are not a JSON object: ") + error.what());
}

}  // namespace

std::optional<std::string> updated_source(std::string_view source, std::string_view changes) {
  std::vector<Member> members = members_of(source);
  std::unordered_map<std::string, size_t> places;
  for (size_t place = 0; place < members.size(); ++place) places[members[place].key] = place;

  bool changed = false;
  for (Member& change : members_of(changes)) {
    const auto [known, is_new] = places.emplace(change.key, members.size());
    if (is_new) members.push_back({.key = change.key, .value = {}});
    std::string& value = members[known->second].value;
    if (value.starts_with('{') && change.value.starts_with('{')) {
      change.value = updated_source(value, change.value).value_or(value);
    }
    changed |= value != change.value;
    value = std::move(change.value);
  }
  if (!changed) return std::nullopt;

  std::string merged;
  for (const auto& [key, value] : members) {
    merged += merged.empty() ? '{' : ',';
    append_json_string(merged, key);
    merged.append(":").append(value);
  }
  return merged + '}';
}

}  // namespace warpdex
