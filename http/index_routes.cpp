// Indexes as wholes: their life, mappings, settings and upkeep.
#include <format>
#include <nlohmann/json.hpp>

#include "http/router.hpp"
#include "query/language/json_text.hpp"
#include "text/json_options.hpp"
#include "text/utf8.hpp"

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

// A tokenizer and filters, by name or defined in place, beside what the index defines.
Analyzer custom_analyzer(const Mapping& mapping, const Json& tokenizer, const Json* filters) {
  const Json settings = mapping.settings_json();
  Json analysis = settings.value(Json::json_pointer("/index/analysis"), Json::object());
  const auto name_of = [&](const char* kind, const Json& part) -> Json {
    if (!part.is_object()) return part;
    std::string name = std::format("unnamed {}", analysis[kind].size());
    analysis[kind][name] = part;
    return name;
  };
  Json chain{{"type", "custom"}, {"tokenizer", name_of("tokenizer", tokenizer)}, {"filter", Json::array()}};
  if (filters != nullptr) {
    for (const Json& filter : one_or_many(*filters)) chain["filter"].push_back(name_of("filter", filter));
  }
  analysis["analyzer"]["unnamed"] = chain;
  return AnalysisSettings(analysis).analyzer("unnamed");
}

Analyzer analyzer_asked_for(const Mapping& mapping, JsonOptions& options) {
  if (const Json* tokenizer = options.find("tokenizer")) {
    return custom_analyzer(mapping, *tokenizer, options.find("filter"));
  }
  if (const auto name = options.text("analyzer")) return mapping.analysis().analyzer(*name);
  if (const auto field = mapping.find(options.text("field").value_or(""))) {
    return mapping.field(*field).type == FieldType::kText ? mapping.field(*field).analyzer
                                                          : Analyzer::named("keyword");
  }
  return mapping.analysis().analyzer("default");
}

// Clients count offsets in UTF-16 units. For each byte of the text and its end, how many come before.
std::vector<uint32_t> utf16_offsets(std::string_view text) {
  std::vector<uint32_t> offsets(text.size() + 1);
  uint32_t units = 0;
  for (size_t at = 0; at < text.size();) {
    units += utf16_units(next_code_point(text, at));
    offsets[at] = units;
  }
  return offsets;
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
  if (request.index == "_all" || request.index.find('*') != std::string_view::npos) {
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

HttpResponse analyze(Node& node, const HttpRequest& request) {
  const Json body = parse_json(request.body);
  JsonOptions options(body, "_analyze");
  const auto mapping = request.index.empty()
                           ? std::make_shared<const Mapping>()
                           : node.catalog.find_one(request.index).index->view()->snapshot().shared_mapping();
  const Analyzer analyzer = analyzer_asked_for(*mapping, options);
  options.require("text");
  const std::vector<std::string> texts = options.texts("text");
  options.expect("explain", "false");
  options.finish();

  Json listed = Json::array();
  Tokens tokens;
  size_t first_position = 0;
  size_t first_offset = 0;
  for (const std::string& text : texts) {
    if (text.size() > limits::kQueryBytes)
      throw bad_request(std::format("_analyze is limited to texts of {} bytes", limits::kQueryBytes));
    analyzer.analyze(text, tokens);
    if (listed.size() + tokens.size() > limits::kAnalyzedTokens) {
      throw bad_request(std::format("_analyze is limited to {} tokens", limits::kAnalyzedTokens));
    }
    const std::vector<uint32_t> offsets = utf16_offsets(text);
    for (size_t index = 0; index < tokens.size(); ++index) {
      listed.push_back({{"token", tokens.term(index)},
                        {"start_offset", first_offset + offsets[tokens.start(index)]},
                        {"end_offset", first_offset + offsets[tokens.end(index)]},
                        {"type", "word"},
                        {"position", first_position + tokens.position(index)}});
    }
    first_position += tokens.positions() + Field().position_gap;
    first_offset += offsets.back() + 1;
  }
  return json_response({{"tokens", listed}});
}

}  // namespace warpdex::routes
