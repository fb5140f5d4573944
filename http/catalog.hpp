// The indexes that a server holds, and their aliases.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/live/live_index.hpp"
#include "http/aliases.hpp"

namespace warpdex {

struct NamedIndex {
  std::string name;
  std::shared_ptr<LiveIndex> index;
};

// Thread-safe. Refusals are HttpErrors. An index that appears in the folder is opened when it is first named.
class Catalog {
 public:
  // `path` is one index, or a folder of them that is made if need be. In a folder, an index that does not
  // open is logged and the others are served.
  Catalog(const std::filesystem::path& path, LiveOptions options);

  // An expression is names, aliases and patterns with *, between commas. Empty or `_all` is every index.
  std::vector<NamedIndex> find_all(std::string_view expression);
  NamedIndex find_one(std::string_view expression);
  NamedIndex find_or_create(std::string_view name);

  void create(const std::string& name, const Mapping& mapping, std::span<const AliasAction> aliases);
  void remove(const std::string& name);

  // All of them take effect at one moment, or none does.
  void change_aliases(std::span<const AliasAction> actions);
  [[nodiscard]] Aliases aliases() const { return contents()->aliases; }

  // Those that are open, without a look at the folder.
  [[nodiscard]] std::vector<NamedIndex> open_indexes() const;
  // For each index that would not open, why.
  [[nodiscard]] std::map<std::string, std::string> broken() const { return contents()->broken; }

  void close();

 private:
  struct Contents {
    std::map<std::string, std::shared_ptr<LiveIndex>, std::less<>> indexes;
    std::map<std::string, std::string> broken;
    Aliases aliases;
  };

  [[nodiscard]] std::shared_ptr<const Contents> contents() const;
  void publish(Contents contents);
  void require_changeable() const;
  [[nodiscard]] bool is_in_folder(std::string_view name) const;
  void open_folder();
  std::vector<NamedIndex> find_named(std::string_view name);

  // These need `changing_`.
  void open(const std::string& name, const std::filesystem::path& path);
  void apply(const Aliases& aliases, std::span<const AliasAction> actions);

  std::filesystem::path folder_;  // Empty when one index is served.
  LiveOptions options_;
  std::recursive_mutex changing_;  // Held across file operations, so searches never take it.
  mutable std::mutex publishing_;
  std::shared_ptr<const Contents> contents_ = std::make_shared<Contents>();
};

}  // namespace warpdex
