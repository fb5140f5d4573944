#include "http/aliases.hpp"

#include <format>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "http/names.hpp"

namespace warpdex {

namespace fs = std::filesystem;

Aliases aliases_after(Aliases aliases, std::span<const AliasAction> actions,
                      const std::function<bool(std::string_view)>& exists) {
  using enum AliasAction::Kind;
  std::set<std::string_view> removed;
  for (const AliasAction& action : actions) {
    if (action.kind == kRemoveIndex) removed.insert(action.index);
  }
  for (const auto& [kind, index, alias] : actions) {
    if (!exists(index) && aliases.contains(index)) {
      throw bad_request(std::format("[{}] is an alias; name the index itself", index));
    }
    if (!exists(index)) throw no_such_index(index);
    if (kind == kAdd) {
      check_new_name(alias);
      if (exists(alias) && !removed.contains(alias)) {
        throw HttpError(400, "invalid_alias_name_exception", std::format("[{}] is already an index", alias));
      }
      aliases[alias].insert(index);
    } else if (kind == kRemove && aliases[alias].erase(index) == 0) {
      throw HttpError(404, "aliases_not_found_exception",
                      std::format("index [{}] has no alias [{}]", index, alias));
    }
  }
  for (auto& [alias, indexes] : aliases) {
    std::erase_if(indexes, [&](const std::string& index) { return removed.contains(index); });
  }
  std::erase_if(aliases, [](const auto& alias) { return alias.second.empty(); });
  return aliases;
}

Aliases read_aliases(const fs::path& path) {
  if (!fs::exists(path)) return {};
  std::ifstream file(path);
  if (!file) throw IoError(std::format("{}: cannot read it", path.string()));
  try {
    return nlohmann::json::parse(file).get<Aliases>();
  } catch (const nlohmann::json::exception&) {
    throw CorruptIndexError(std::format("{}: not a JSON object of aliases and their indexes", path.string()));
  }
}

void write_aliases(const fs::path& path, const Aliases& aliases) {
  const std::string text = nlohmann::json(aliases).dump(2) + '\n';
  const File next = File::create(fs::path(path) += ".next");
  next.write_at(0, std::as_bytes(std::span(text)));
  next.sync();
  fs::rename(next.path(), path);
  File::open(path.parent_path()).sync();
}

}  // namespace warpdex
