// Second names for indexes: the rules for changing them, and their file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace warpdex {

// For each alias, the indexes that it stands for.
using Aliases = std::map<std::string, std::set<std::string>, std::less<>>;

struct AliasAction {
  enum class Kind : uint8_t { kAdd, kRemove, kRemoveIndex };
  Kind kind = Kind::kAdd;
  std::string index;
  std::string alias;
};

// `exists` tells the names of indexes. Throws HttpError if any action is refused.
Aliases aliases_after(Aliases aliases, std::span<const AliasAction> actions,
                      const std::function<bool(std::string_view)>& exists);

// None if there is no such file.
Aliases read_aliases(const std::filesystem::path& path);

// Replaces the file at one moment, durably.
void write_aliases(const std::filesystem::path& path, const Aliases& aliases);

}  // namespace warpdex
