#include "index/mapping/mapping.hpp"

#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <ranges>

#include "index/mapping/dynamic_templates.hpp"
#include "index/mapping/index_settings.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kSlashDates = "yyyy/MM/dd HH:mm:ss||yyyy/MM/dd||epoch_millis";

std::optional<Dynamic> read_dynamic(JsonOptions& options) {
  const std::optional<std::string> value = options.text("dynamic");
  if (!value) return std::nullopt;
  if (value == "strict") return Dynamic::kRefuse;
  return options.flag("dynamic").value_or(true) ? Dynamic::kAdd : Dynamic::kIgnore;
}

void check_name(const std::string& path) {
  if (path.empty() || path.starts_with('.') || path.ends_with('.') || path.contains("..")) {
    throw InputError(
        std::format("the field name {} is empty or has an empty part between dots", bracketed(path)));
  }
  if (static_cast<size_t>(std::ranges::count(path, '.')) >= limits::kJsonDepth) {
    throw InputError(
        std::format("the field {} is past the limit of {} levels", bracketed(path), limits::kJsonDepth));
  }
  if (path == "_id" || path == "_index" || path == "_source" || path == "_score") {
    throw InputError(std::format("[{}] is reserved, and cannot name a field", path));
  }
}

Json without(Json object, const char* key) {
  object.erase(key);
  return object;
}

}  // namespace

Mapping::Mapping() : Mapping(Json::object()) {}

Mapping::Mapping(const Json& body) : root_(std::make_shared<const Json>(Json::object())) {
  const Json none = Json::object();
  JsonOptions options(body.is_null() ? none : body, "index");
  const Json* settings = options.find("settings");
  const Json* mappings = options.find("mappings");
  options.finish();
  settings_ = std::make_shared<const IndexSettings>(settings != nullptr ? *settings : none);
  if (mappings != nullptr) merge_root(*mappings);
}

Json Mapping::preset(std::string_view name) {
  if (name != "anserini") throw InputError(std::format("there is no preset [{}], only [anserini]", name));
  return Json::parse(R"({
    "settings": {
      "analysis": {"analyzer": {"default": {"type": "english"}}},
      "similarity": {"default": {"type": "BM25", "k1": 0.9, "b": 0.4}}},
    "mappings": {
      "dynamic": "false",
      "properties": {"contents": {"type": "text", "join": ["title", "text", "contents"]}}}})");
}

std::string Mapping::serialize() const {
  Json definitions = Json::array();
  for (const Definition& each : definitions_) {
    definitions.push_back(Json::array({each.path, each.parent, Json::parse(each.json)}));
  }
  return Json::array({settings_->json(), *root_, definitions}).dump();
}

Mapping Mapping::deserialize(std::string_view text) {
  const Json parts = Json::parse(text);
  Mapping mapping(Json{{"settings", parts.at(0)}, {"mappings", parts.at(1)}});
  for (const Json& each : parts.at(2)) mapping.define(each.at(0), each.at(1), each.at(2));
  return mapping;
}

std::optional<FieldId> Mapping::find(std::string_view name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<FieldId> Mapping::text_fields() const {
  std::vector<FieldId> ids;
  for (FieldId id = 0; id < fields_.size(); ++id) {
    if (fields_[id].type == FieldType::kText && fields_[id].indexed) ids.push_back(id);
  }
  return ids;
}

const AnalysisSettings& Mapping::analysis() const { return settings_->analysis(); }

Json Mapping::mappings_json() const {
  Json root = *root_;
  for (const Definition& each : definitions_) {  // Parents come first.
    Json* place = &root;
    for (const auto part : std::views::split(each.parent.empty() ? each.path : each.parent, '.')) {
      if (place->value("type", "") == "object") place->erase("type");
      place = &(*place)["properties"][std::string(part.begin(), part.end())];
    }
    if (!each.parent.empty()) place = &(*place)["fields"][each.path.substr(each.parent.size() + 1)];
    *place = Json::parse(each.json);
  }
  return root;
}

Json Mapping::settings_json() const { return {{"index", settings_->json()}}; }

void Mapping::merge(const Json& mappings) {
  Mapping changed = *this;
  changed.merge_root(mappings);
  *this = std::move(changed);
}

Mapping Mapping::with_similarity(std::optional<float> k1, std::optional<float> b) const {
  if (!k1 && !b) return *this;
  Json parts = Json::parse(serialize());
  Json& similarities = parts[0]["similarity"];
  similarities["default"]["type"] = "BM25";
  for (const Json& each : parts[2]) {
    if (each[2].value("similarity", Json()) == "BM25") similarities["BM25"]["type"] = "BM25";
  }
  for (Json& similarity : similarities) {
    if (k1) similarity["k1"] = std::format("{}", *k1);
    if (b) similarity["b"] = std::format("{}", *b);
  }
  return deserialize(parts.dump());
}

const Property* Mapping::property(std::string_view path) const {
  const auto found = properties_.find(path);
  return found == properties_.end() ? nullptr : &found->second;
}

Dynamic Mapping::dynamic_at(std::string_view path) const {
  Dynamic dynamic = dynamic_;
  for (size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
    const Property* parent = property(path.substr(0, dot));
    if (parent == nullptr) break;
    if (parent->kind == Property::Kind::kIgnored) return Dynamic::kIgnore;
    if (parent->kind != Property::Kind::kObject) {
      throw InputError(std::format("field [{}] holds values, so it cannot hold the key {}",
                                   path.substr(0, dot), bracketed(path.substr(dot + 1))));
    }
    dynamic = parent->dynamic.value_or(dynamic);
  }
  return dynamic;
}

ValueKind Mapping::kind_of_string(std::string_view text) const {
  static const DateFormat dates("strict_date_optional_time||yyyy/MM/dd HH:mm:ss||yyyy/MM/dd");
  const bool is_date = text.find_first_of("-/") == 4 && dates.parse(text);
  return is_date && JsonOptions(*root_, "mappings").flag("date_detection").value_or(true)
             ? ValueKind::kDate
             : ValueKind::kString;
}

void Mapping::add_dynamic(std::string_view path, ValueKind kind, std::string_view sample,
                          std::string_view type) {
  const std::string name(path);
  const auto templates = root_->find("dynamic_templates");
  const std::optional<Json> ruled =
      templates == root_->end() ? std::nullopt : apply_templates(*templates, path, kind);
  Json definition = ruled.value_or(type.empty() ? Json{{"type", dynamic_type(kind)}} : Json::parse(type));
  if (!ruled && type.empty() && kind == ValueKind::kString) {
    definition["fields"]["keyword"] = {{"type", "keyword"}, {"ignore_above", 256}};
  }
  if (kind == ValueKind::kDate && definition["type"] == "date" && sample.contains('/')) {
    definition.emplace("format", kSlashDates);
  }
  merge_property(name, definition);
  if (const std::optional<FieldId> id = find(name)) fields_[*id].guessed = !ruled;
}

void Mapping::merge_root(const Json& mappings) {
  JsonOptions options(mappings, "mappings");
  dynamic_ = read_dynamic(options).value_or(dynamic_);
  options.flag("date_detection");
  options.expect("numeric_detection", "false");
  options.ignore({"_meta"});
  if (const Json* templates = options.find("dynamic_templates")) check_templates(*templates);
  if (const Json* source = options.find("_source")) {
    JsonOptions inner(*source, "_source");
    inner.expect("enabled", "true");
    inner.finish();
  }
  const Json* properties = options.find("properties");
  options.finish();

  Json root = *root_;
  root.update(without(mappings, "properties"));
  root_ = std::make_shared<const Json>(std::move(root));
  if (properties != nullptr) merge_properties("", *properties);
}

void Mapping::merge_properties(const std::string& prefix, const Json& properties) {
  if (!properties.is_object()) throw InputError("[properties] must be an object");
  for (const auto& [name, definition] : properties.items()) merge_property(prefix + name, definition);
}

void Mapping::merge_property(const std::string& path, const Json& definition) {
  check_name(path);
  if (!definition.is_object()) throw InputError(std::format("field [{}] must be defined by an object", path));
  define_parents(path);
  if (definition.value("type", Json("object")) == "object") {
    Json own = without(definition, "properties");
    own["type"] = "object";
    define(path, "", own);
    if (definition.contains("properties")) merge_properties(path + ".", definition["properties"]);
    return;
  }
  define(path, "", without(definition, "fields"));
  const Json sub_fields = definition.value("fields", Json::object());
  if (!sub_fields.is_object())
    throw InputError(std::format("[fields] of field [{}] must be an object", path));
  for (const auto& [name, sub_field] : sub_fields.items()) {
    define(std::format("{}.{}", path, name), path, sub_field);
  }
}

void Mapping::define_parents(const std::string& path) {
  for (size_t dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
    define(path.substr(0, dot), "", {{"type", "object"}});
  }
}

void Mapping::define(const std::string& path, const std::string& parent, const Json& definition) {
  const bool is_object = parent.empty() && definition.at("type") == "object";
  const auto existing = std::ranges::find(definitions_, path, &Definition::path);
  if (existing != definitions_.end()) {
    Json before = Json::parse(existing->json);
    const Json enabled = before.value("enabled", Json(true));
    if (is_object && before["type"] == "object" && definition.value("enabled", enabled) == enabled) {
      before.update(definition);
      define_object(path, before);
      existing->json = before.dump();
    } else if (before != definition) {
      throw InputError(
          std::format("field [{}] cannot be changed from {} to {}", path, existing->json, definition.dump()));
    }
    return;
  }
  if (definitions_.size() >= limits::kFields) {
    throw InputError(
        std::format("field {} is past the limit of {} fields in an index", bracketed(path), limits::kFields));
  }
  if (is_object) {
    define_object(path, definition);
  } else {
    define_field(path, parent, definition);
  }
  definitions_.push_back({.path = path, .parent = parent, .json = definition.dump()});
}

void Mapping::define_object(const std::string& path, const Json& definition) {
  JsonOptions options(definition, path);
  options.ignore({"type"});
  Property& object = properties_[path];
  object.dynamic = read_dynamic(options);
  object.kind = options.flag("enabled").value_or(true) ? Property::Kind::kObject : Property::Kind::kIgnored;
  options.finish();
}

void Mapping::define_field(const std::string& path, const std::string& parent, const Json& definition) {
  Field field = settings_->make_field(path, definition);
  if (!parent.empty()) {
    const Field& owner = fields_[ids_.at(parent)];
    if (owner.is_vector() || field.is_vector()) {
      throw InputError(std::format("[{}] cannot be a sub-field: vectors have none and are none", path));
    }
    field.source_paths = owner.source_paths;
    field.joined = owner.joined;
    if (field.joined && field.type != FieldType::kText) {
      throw InputError(std::format("[{}] must be text, as it is a sub-field of a joined field", path));
    }
  }
  const auto id = static_cast<FieldId>(fields_.size());
  Property& values = properties_[parent.empty() ? path : parent];
  if (field.is_vector()) vector_fields_.push_back(id);
  if (field.indexed) (field.joined ? joined_fields_ : values.fields).push_back(id);
  using enum Property::Kind;
  values.kind = values.fields.empty() ? kIgnored : field.is_vector() ? kVector : kValues;
  ids_.emplace(path, id);
  fields_.push_back(std::move(field));
}

}  // namespace warpdex
