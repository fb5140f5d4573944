// OpenSearch's `dynamic_templates`: rules that map new keys by their names and the kinds of their values.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

#include "index/mapping/mapping.hpp"

namespace warpdex {

// The type that dynamic mapping gives a kind of value.
std::string_view dynamic_type(ValueKind kind);

// Throws InputError, naming it, for anything unsupported in the array `templates`.
void check_templates(const nlohmann::json& templates);

// The definition from the first of the checked `templates` that fits.
std::optional<nlohmann::json> apply_templates(const nlohmann::json& templates, std::string_view path,
                                              ValueKind kind);

}  // namespace warpdex
