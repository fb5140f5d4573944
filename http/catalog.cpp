#include "http/catalog.hpp"

#include <warpdex/limits.hpp>

#include <algorithm>
#include <format>

#include "base/file.hpp"
#include "base/random_id.hpp"
#include "base/strings.hpp"
#include "engine/storage/index_folder.hpp"
#include "http/log.hpp"
#include "http/names.hpp"
#include "http/transport/message.hpp"

namespace warpdex {
namespace {

namespace fs = std::filesystem;

// No index can have either name.
constexpr std::string_view kAliasesFile = "_aliases.json";
constexpr std::string_view kDeletedPrefix = "_deleted-";

}  // namespace

Catalog::Catalog(const fs::path& path, LiveOptions options) : options_(std::move(options)) {
  if (IndexFolder::exists(path)) {
    open(index_name(path), path);
    return;
  }
  folder_ = fs::absolute(path);
  if (!fs::exists(folder_) && options_.writable) {
    create_synced_folders(folder_);
    log_info(std::format("made {}, an empty folder for indexes", path.string()));
  }
  if (!fs::is_directory(folder_))
    throw InputError(std::format("{}: not an index or a folder of indexes", path.string()));
  if (options_.writable) {
    for (const auto& entry : fs::directory_iterator(folder_)) {
      if (entry.path().filename().string().starts_with(kDeletedPrefix)) fs::remove_all(entry.path());
    }
  }
  publish({.indexes = {}, .broken = {}, .aliases = read_aliases(folder_ / kAliasesFile)});
  open_folder();
}

std::shared_ptr<const Catalog::Contents> Catalog::contents() const {
  const std::scoped_lock lock(publishing_);
  return contents_;
}

void Catalog::publish(Contents contents) {
  auto next = std::make_shared<const Contents>(std::move(contents));
  const std::scoped_lock lock(publishing_);
  contents_.swap(next);
}

void Catalog::require_changeable() const {
  if (!options_.writable) throw ReadOnlyError("the server was started with --read-only");
  if (folder_.empty()) {
    throw bad_request(
        "this server holds one index; to add or delete indexes and aliases, serve the folder above it");
  }
}

bool Catalog::is_in_folder(std::string_view name) const {
  return !folder_.empty() && is_plain_name(name) && IndexFolder::exists(folder_ / name);
}

void Catalog::open(const std::string& name, const fs::path& path) {
  Contents next = *contents();
  if (next.indexes.contains(name)) return;
  try {
    const auto index = std::make_shared<LiveIndex>(path, options_);
    log_info(std::format("opened index [{}] with {} documents", name, index->view()->snapshot().documents()));
    next.indexes.emplace(name, index);
    next.broken.erase(name);
  } catch (const std::exception& error) {
    next.broken[name] = error.what();
    publish(std::move(next));
    throw;
  }
  publish(std::move(next));
}

void Catalog::open_folder() {
  if (folder_.empty()) return;
  for (const auto& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    if (const auto now = contents(); now->indexes.contains(name) || now->broken.contains(name)) continue;
    try {
      find_named(name);
    } catch (const std::exception& error) {
      log_error(std::format("index [{}] does not open: {}", name, error.what()));
    }
  }
}

std::vector<NamedIndex> Catalog::find_named(std::string_view name) {
  std::vector<NamedIndex> found;
  const auto now = contents();
  const auto add = [&](std::string_view index) {
    auto holder = now;
    if (!holder->indexes.contains(index) && is_in_folder(index)) {
      const std::scoped_lock lock(changing_);
      if (is_in_folder(index)) open(std::string(index), folder_ / index);
      holder = contents();
    }
    const auto entry = holder->indexes.find(index);
    if (entry != holder->indexes.end()) found.push_back({.name = entry->first, .index = entry->second});
  };
  if (const auto alias = now->aliases.find(name); alias != now->aliases.end()) {
    std::ranges::for_each(alias->second, add);
  } else {
    add(name);
  }
  return found;
}

std::vector<NamedIndex> Catalog::find_all(std::string_view expression) {
  std::vector<NamedIndex> found;
  const auto add = [&](std::string_view name) {
    const std::vector<NamedIndex> named = find_named(name);
    found.append_range(named);
    return !named.empty();
  };
  for (const std::string_view part :
       split(expression.empty() || expression == "_all" ? "*" : expression, ',')) {
    if (!part.contains('*')) {
      if (!add(part)) throw no_such_index(part);
      continue;
    }
    open_folder();
    const auto now = contents();
    for (const auto& [name, index] : now->indexes) {
      if (matches_pattern(part, name)) found.push_back({.name = name, .index = index});
    }
    for (const auto& [alias, indexes] : now->aliases) {
      if (matches_pattern(part, alias)) add(alias);
    }
  }
  std::ranges::sort(found, {}, &NamedIndex::name);
  found.erase(std::ranges::unique(found, {}, &NamedIndex::name).begin(), found.end());
  return found;
}

NamedIndex Catalog::find_one(std::string_view expression) {
  std::vector<NamedIndex> found = find_all(expression);
  if (found.size() == 1) return std::move(found[0]);
  const std::string_view shown = expression.empty() ? "_all" : expression;
  if (found.empty()) throw no_such_index(shown);
  throw bad_request(
      std::format("[{}] stands for {} indexes, and this request takes one", shown, found.size()));
}

NamedIndex Catalog::find_or_create(std::string_view name) {
  if (find_named(name).empty()) {
    const std::scoped_lock lock(changing_);
    if (find_named(name).empty()) create(std::string(name), Mapping(), {});
  }
  return find_one(name);
}

void Catalog::create(const std::string& name, const Mapping& mapping, std::span<const AliasAction> aliases) {
  const std::scoped_lock lock(changing_);
  const auto taken = [&] {
    return HttpError(400, "resource_already_exists_exception",
                     std::format("index [{}] already exists", name));
  };
  if (contents()->indexes.contains(name)) throw taken();
  check_new_name(name);
  require_changeable();
  if (contents()->aliases.contains(name)) {
    throw HttpError(400, "invalid_index_name_exception", std::format("[{}] is already an alias", name));
  }
  if (fs::exists(fs::symlink_status(folder_ / name))) throw taken();
  if (contents()->indexes.size() >= limits::kIndexes) {
    throw bad_request(std::format("the server is at its limit of {} indexes", limits::kIndexes));
  }
  const Aliases next = aliases_after(contents()->aliases, aliases, [&](std::string_view index) {
    return index == name || is_in_folder(index);
  });
  IndexFolder::create(folder_ / name, std::make_shared<const Mapping>(mapping));
  open(name, folder_ / name);
  apply(next, aliases);
}

void Catalog::remove(const std::string& name) {
  change_aliases(
      std::array{AliasAction{.kind = AliasAction::Kind::kRemoveIndex, .index = name, .alias = {}}});
}

void Catalog::change_aliases(std::span<const AliasAction> actions) {
  const std::scoped_lock lock(changing_);
  require_changeable();
  const Aliases next = aliases_after(contents()->aliases, actions,
                                     [&](std::string_view index) { return is_in_folder(index); });
  for (const AliasAction& action : actions) {  // So that no alias turns to an index that is broken or cold.
    if (action.kind != AliasAction::Kind::kAdd) continue;
    open(action.index, folder_ / action.index);
    if (options_.warm_up) options_.warm_up(contents()->indexes.at(action.index)->view()->snapshot());
  }
  apply(next, actions);
}

void Catalog::apply(const Aliases& aliases, std::span<const AliasAction> actions) {
  Contents next = *contents();
  if (aliases != next.aliases) write_aliases(folder_ / kAliasesFile, aliases);
  next.aliases = aliases;
  std::map<std::string, std::shared_ptr<LiveIndex>> removed;
  for (const AliasAction& action : actions) {
    if (action.kind != AliasAction::Kind::kRemoveIndex) continue;
    auto entry = next.indexes.extract(action.index);
    removed.emplace(action.index, entry ? entry.mapped() : nullptr);
    next.broken.erase(action.index);
  }
  publish(std::move(next));

  // Renamed first, so that a crash never leaves half an index under its name.
  for (const auto& [name, index] : removed) {
    if (index) index->close();
    const fs::path deleted = folder_ / (std::string(kDeletedPrefix) + random_id());
    fs::rename(folder_ / name, deleted);
    File::open(folder_).sync();
    fs::remove_all(deleted);
    log_info(std::format("deleted index [{}]", name));
  }
}

std::vector<NamedIndex> Catalog::open_indexes() const {
  std::vector<NamedIndex> all;
  const auto now = contents();
  for (const auto& [name, index] : now->indexes) all.push_back({.name = name, .index = index});
  return all;
}

void Catalog::close() {
  const std::scoped_lock lock(changing_);
  for (const NamedIndex& named : open_indexes()) named.index->close();
}

}  // namespace warpdex
