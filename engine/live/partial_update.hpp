// Changes some members of a stored document.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpdex {

// `source` with the members of `changes` in place of its own, or nothing if that is the same. Objects merge
// and other values are replaced. Values keep their spelling. Throws InputError unless both are JSON objects.
std::optional<std::string> updated_source(std::string_view source, std::string_view changes);

}  // namespace warpdex
