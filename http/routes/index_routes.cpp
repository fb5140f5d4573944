// Indexes as wholes: their life, mappings, settings and upkeep.
#include <format>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "http/names.hpp"
#include "http/routes/router.hpp"
#include "query/language/json_text.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;

// An object with a member for each index that the path names.
template <class Describe>
HttpResponse for_each_index(Node& node, const HttpRequest& request, Describe describe) {
  Json all = Json::object();
  for (const auto& [name, index] : node.catalog.find_all(request.index)) {
    all[name] = describe(name, index->view()->snapshot().mapping());
  }
  return json_response(all);
}

HttpResponse shards_response(size_t indexes) {
  return json_response({{"_shards", {{"total", indexes}, {"successful", indexes}, {"failed", 0}}}});
}

Mapping parse_mapping(const Json& body) try { return Mapping(body); } catch (const InputError& error) {
  throw HttpError(400, "mapper_parsing_exception", error.what());
}

void check_settings_change(const Json& value, const std::string& path) {
  if (value.is_object()) {
    for (const auto& member : value.items()) {
      const bool is_wrapper = path.empty() && (member.key() == "settings" || member.key() == "index");
      check_settings_change(member.value(),
                            is_wrapper ? "" : path + (path.empty() ? "" : ".") + member.key());
    }
    return;
  }
  const std::string_view name = std::string_view(path).substr(path.starts_with("index.") ? 6 : 0);
  if (!has_word("refresh_interval number_of_replicas auto_expand_replicas translog merge routing unassigned",
                name.substr(0, name.find('.')))) {
    throw bad_request(std::format("setting [{}] cannot be changed on an index that exists", name));
  }
}

}  // namespace

HttpResponse json_response(const Json& body, int status) {
  return {.status = status, .body = body.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

HttpResponse acknowledged() { return {.body = R"({"acknowledged":true})"}; }

HttpResponse create_index(Node& node, const HttpRequest& request) {
  const std::string name(request.index);
  Json body = parse_json(request.body);
  std::vector<AliasAction> aliases;
  if (body.contains("aliases")) {
    if (!body["aliases"].is_object()) throw ParsingError("[aliases] must be an object");
    for (const auto& alias : body["aliases"].items())
      aliases.push_back(alias_addition(name, alias.key(), alias.value()));
    body.erase("aliases");
  }
  node.catalog.create(name, parse_mapping(body), aliases);
  return json_response({{"acknowledged", true}, {"shards_acknowledged", true}, {"index", name}});
}

HttpResponse get_index(Node& node, const HttpRequest& request) {
  const Aliases aliases = node.catalog.aliases();
  HttpResponse response = for_each_index(node, request, [&](const std::string& name, const Mapping& mapping) {
    return Json{{"aliases", aliases_of(aliases, name, "*")},
                {"mappings", mapping.mappings_json()},
                {"settings", mapping.settings_json()}};
  });
  if (request.method == "HEAD" && response.body == "{}") response.status = 404;
  return response;
}

HttpResponse delete_index(Node& node, const HttpRequest& request) {
  if (request.index == "_all" || request.index.contains('*')) {
    throw bad_request("indexes are deleted by name, not by pattern");
  }
  for (const std::string_view name : split(request.index, ',')) {
    try {
      node.catalog.remove(std::string(name));
    } catch (const HttpError& error) {
      if (error.status() != 404 || !request.flag("ignore_unavailable")) throw;
    }
  }
  return acknowledged();
}

HttpResponse get_mapping(Node& node, const HttpRequest& request) {
  return for_each_index(node, request, [](const std::string&, const Mapping& mapping) {
    return Json{{"mappings", mapping.mappings_json()}};
  });
}

HttpResponse put_mapping(Node& node, const HttpRequest& request) {
  const Json body = parse_json(request.body);
  node.catalog.find_one(request.index).index->change_mapping([&](Mapping& mapping) { mapping.merge(body); });
  return acknowledged();
}

HttpResponse get_settings(Node& node, const HttpRequest& request) {
  return for_each_index(node, request, [](const std::string&, const Mapping& mapping) {
    return Json{{"settings", mapping.settings_json()}};
  });
}

// Loaders turn refreshes and replicas off and on again. Neither exists here.
HttpResponse put_settings(Node& node, const HttpRequest& request) {
  node.catalog.find_all(request.index);
  check_settings_change(parse_json(request.body), "");
  return acknowledged();
}

// Every acknowledged write is on disk and searchable already.
HttpResponse refresh(Node& node, const HttpRequest& request) {
  return shards_response(node.catalog.find_all(request.index).size());
}

HttpResponse force_merge(Node& node, const HttpRequest& request) {
  const std::vector<NamedIndex> targets = node.catalog.find_all(request.index);
  for (const NamedIndex& target : targets) target.index->merge_all();
  return shards_response(targets.size());
}

HttpResponse back_up(Node& node, const HttpRequest& request) {
  if (node.options.backup_folder.empty())
    throw bad_request("to take backups, start the server with --backup-dir");
  check_new_name(request.name);
  const NamedIndex target = node.catalog.find_one(request.index);
  const std::filesystem::path destination = node.options.backup_folder / request.name;
  if (std::filesystem::exists(destination)) {
    throw HttpError(400, "resource_already_exists_exception",
                    std::format("backup [{}] already exists", request.name));
  }

  target.index->back_up(destination);
  return json_response({{"acknowledged", true}, {"index", target.name}, {"backup", request.name}});
}

}  // namespace warpdex::routes
