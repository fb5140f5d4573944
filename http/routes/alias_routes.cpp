#include <format>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "http/routes/routes.hpp"
#include "query/language/json_text.hpp"
#include "text/json_options.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;
using enum AliasAction::Kind;

// An alias is only a second name: a filter or an order of writing would change results, and is refused.
void finish_alias_options(JsonOptions& options) {
  options.ignore({"routing", "index_routing", "search_routing", "is_hidden", "must_exist"});
  options.expect("is_write_index", "true");
  options.finish();
}

std::vector<std::string> names_under(JsonOptions& options, std::string_view one, std::string_view many) {
  std::vector<std::string> names = options.texts(one);
  for (std::string& name : options.texts(many)) names.push_back(std::move(name));
  if (names.empty()) options.refuse(one, "is missing");
  return names;
}

// A removal may name its indexes and aliases by pattern, as in "take this alias off whichever has it".
void add_removals(const Aliases& aliases, std::string_view index_pattern, std::string_view alias_pattern,
                  std::vector<AliasAction>& actions) {
  const size_t before = actions.size();
  for (const auto& [alias, indexes] : aliases) {
    for (const std::string& index : indexes) {
      if (matches_pattern(alias_pattern, alias) &&
          (index_pattern == "_all" || matches_pattern(index_pattern, index))) {
        actions.push_back({.kind = kRemove, .index = index, .alias = alias});
      }
    }
  }
  if (actions.size() == before) {
    throw HttpError(404, "aliases_not_found_exception",
                    std::format("index [{}] has no alias [{}]", index_pattern, alias_pattern));
  }
}

void read_action(const Aliases& aliases, const Json& action, std::vector<AliasAction>& actions) {
  if (!action.is_object() || action.size() != 1) throw ParsingError("each of [actions] must hold one action");
  const std::string kind = action.begin().key();
  if (kind != "add" && kind != "remove" && kind != "remove_index") {
    throw ParsingError(std::format("[{}] is not add, remove or remove_index", kind));
  }
  JsonOptions options(action.front(), kind);
  for (const std::string& index : names_under(options, "index", "indices")) {
    if (kind == "remove_index") {
      actions.push_back({.kind = kRemoveIndex, .index = index, .alias = {}});
      continue;
    }
    for (const std::string& alias : names_under(options, "alias", "aliases")) {
      if (kind == "add") {
        actions.push_back({.kind = kAdd, .index = index, .alias = alias});
      } else {
        add_removals(aliases, index, alias, actions);
      }
    }
  }
  finish_alias_options(options);
}

}  // namespace

AliasAction alias_addition(std::string_view index, std::string_view alias, const Json& definition) {
  JsonOptions options(definition, "alias");
  finish_alias_options(options);
  return {.kind = kAdd, .index = std::string(index), .alias = std::string(alias)};
}

Json aliases_of(const Aliases& aliases, const std::string& index, std::string_view patterns) {
  Json found = Json::object();
  for (const auto& [alias, indexes] : aliases) {
    const auto names_it = [&](std::string_view pattern) { return matches_pattern(pattern, alias); };
    if (indexes.contains(index) && std::ranges::any_of(split(patterns, ','), names_it))
      found[alias] = Json::object();
  }
  return found;
}

HttpResponse change_aliases(Node& node, const HttpRequest& request) {
  const Json body = parse_json(request.body);
  JsonOptions options(body, "_aliases");
  const Aliases aliases = node.catalog.aliases();
  std::vector<AliasAction> actions;
  for (const Json& action : one_or_many(options.require("actions"))) read_action(aliases, action, actions);
  options.finish();
  node.catalog.change_aliases(actions);
  return acknowledged();
}

HttpResponse get_aliases(Node& node, const HttpRequest& request) {
  const Aliases aliases = node.catalog.aliases();
  Json all = Json::object();
  for (const NamedIndex& named : node.catalog.find_all(request.index)) {
    const Json found = aliases_of(aliases, named.name, request.name.empty() ? "*" : request.name);
    if (request.name.empty() || !found.empty()) all[named.name] = {{"aliases", found}};
  }
  if (all.empty() && !request.name.empty()) {
    throw HttpError(404, "aliases_not_found_exception", std::format("alias [{}] missing", request.name));
  }
  return json_response(all);
}

HttpResponse put_alias(Node& node, const HttpRequest& request) {
  node.catalog.change_aliases(
      std::array{alias_addition(request.index, request.name, parse_json(request.body))});
  return acknowledged();
}

HttpResponse delete_alias(Node& node, const HttpRequest& request) {
  std::vector<AliasAction> actions;
  add_removals(node.catalog.aliases(), request.index, request.name, actions);
  node.catalog.change_aliases(actions);
  return acknowledged();
}

}  // namespace warpdex::routes
