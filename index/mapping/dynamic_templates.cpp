#include "index/mapping/dynamic_templates.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using Json = nlohmann::json;

// Both by ValueKind.
constexpr std::array<std::string_view, 6> kKindNames = {"object", "string",  "long",
                                                        "double", "boolean", "date"};
constexpr std::array<std::string_view, 6> kTypes = {"object", "text", "long", "float", "boolean", "date"};

bool condition_holds(const Json& rule, std::string_view key, std::string_view text, bool wanted) {
  const auto pattern = rule.find(key);
  return pattern == rule.end() || matches_pattern(pattern->get_ref<const std::string&>(), text) == wanted;
}

void replace_all(std::string& text, std::string_view placeholder, std::string_view value) {
  for (size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos; at += value.size()) {
    text.replace(at, placeholder.size(), value);
  }
}

}  // namespace

std::string_view dynamic_type(ValueKind kind) { return kTypes[static_cast<size_t>(kind)]; }

void check_templates(const Json& templates) {
  if (!templates.is_array()) throw InputError("[dynamic_templates] must be an array");
  for (const Json& named : templates) {
    if (!named.is_object() || named.size() != 1) {
      throw InputError("each of the [dynamic_templates] must be an object with one key, its name");
    }
    JsonOptions options(named.front(), named.begin().key());
    for (const char* key : {"match", "unmatch", "path_match", "path_unmatch", "match_mapping_type"}) {
      options.ignore({key});
      if (named.front().contains(key) && !named.front()[key].is_string())
        options.refuse(key, "must be a string");
    }
    const std::string kind = options.text("match_mapping_type").value_or("*");
    if (kind != "*" && !std::ranges::contains(kKindNames, kind)) {
      options.refuse("match_mapping_type", "does not support " + bracketed(kind));
    }
    options.expect("match_pattern", "simple");
    if (!options.require("mapping").is_object()) options.refuse("mapping", "must be an object");
    options.finish();
  }
}

std::optional<Json> apply_templates(const Json& templates, std::string_view path, ValueKind kind) {
  const std::string_view name = path.substr(path.rfind('.') + 1);
  for (const Json& named : templates) {
    const Json& rule = named.front();
    if (!condition_holds(rule, "match_mapping_type", kKindNames[static_cast<size_t>(kind)], true) ||
        !condition_holds(rule, "match", name, true) || !condition_holds(rule, "unmatch", name, false) ||
        !condition_holds(rule, "path_match", path, true) ||
        !condition_holds(rule, "path_unmatch", path, false)) {
      continue;
    }
    const std::string quoted_name = Json(name).dump();
    std::string text = rule["mapping"].dump();
    replace_all(text, "{dynamic_type}", dynamic_type(kind));
    replace_all(text, "{name}", std::string_view(quoted_name).substr(1, quoted_name.size() - 2));
    Json definition = Json::parse(text);
    definition.emplace("type", dynamic_type(kind));
    return definition;
  }
  return std::nullopt;
}

}  // namespace warpdex
