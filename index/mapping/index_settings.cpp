#include "index/mapping/index_settings.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>
#include <ranges>

#include "index/mapping/values.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using Json = nlohmann::json;

// Copies `from` into `to`, making a level of each dot in a key.
void nest(const Json& from, Json& to) {
  constexpr std::ptrdiff_t kMostDots = 8;
  for (const auto& [key, value] : from.items()) {
    if (std::ranges::count(key, '.') > kMostDots) {
      throw InputError(std::format("the setting {} is not supported", bracketed(key)));
    }
    Json* place = &to;
    for (const auto part : std::views::split(key, '.')) {
      if (!place->is_object()) *place = Json::object();
      place = &(*place)[std::string(part.begin(), part.end())];
    }
    if (value.is_object()) {
      if (!place->is_object()) *place = Json::object();
      nest(value, *place);
    } else {
      *place = value;
    }
  }
}

Json normalized(const Json& settings) {
  if (!settings.is_object()) throw InputError("[settings] must be an object");
  Json result = Json::object();
  nest(settings, result);
  if (result.contains("index") && result["index"].is_object()) {
    const Json inner = std::move(result["index"]);
    result.erase("index");
    nest(inner, result);
  }
  return result;
}

Similarity read_similarity(const std::string& name, const Json& definition) {
  JsonOptions options(definition, name);
  options.expect("type", "bm25");
  options.expect("discount_overlaps", "true");
  Similarity similarity;
  similarity.k1 = static_cast<float>(options.number("k1").value_or(similarity.k1));
  if (similarity.k1 < 0 || !std::isfinite(similarity.k1))
    options.refuse("k1", "must be finite and not negative");
  similarity.b = static_cast<float>(options.number("b").value_or(similarity.b));
  if (similarity.b < 0 || similarity.b > 1) options.refuse("b", "must be from 0 to 1");
  options.finish();
  return similarity;
}

void read_type(JsonOptions& options, Field& field) {
  static const std::map<std::string, std::pair<FieldType, uint32_t>> types = {
      {"text", {FieldType::kText, 64}},
      {"keyword", {FieldType::kKeyword, 64}},
      {"long", {FieldType::kInteger, 64}},
      {"integer", {FieldType::kInteger, 32}},
      {"short", {FieldType::kInteger, 16}},
      {"byte", {FieldType::kInteger, 8}},
      {"double", {FieldType::kFloat, 64}},
      {"float", {FieldType::kFloat, 32}},
      {"date", {FieldType::kDate, 64}},
      {"boolean", {FieldType::kBoolean, 64}},
      {"sparse_vector", {FieldType::kSparse, 64}},
      {"rank_features", {FieldType::kSparse, 64}},
      {"integer_row", {FieldType::kRow, 64}},
      {"token_set", {FieldType::kSet, 64}}};
  const auto found = types.find(field.type_name);
  if (found == types.end()) options.refuse("type", "does not support " + bracketed(field.type_name));
  std::tie(field.type, field.bits) = found->second;
}

void read_value_options(JsonOptions& options, Field& field) {
  // As in OpenSearch, a field that has either an index or a column can be searched.
  field.indexed = options.flag("index").value_or(true);
  field.indexed |= options.flag("doc_values").value_or(true);
  if (field.type == FieldType::kKeyword) {
    field.ignore_above = options.count("ignore_above").value_or(field.ignore_above);
    options.expect("norms", "false");
    options.expect("split_queries_on_whitespace", "false");
    options.expect("index_options", "docs");
  } else if (field.type != FieldType::kBoolean) {
    field.ignore_malformed = options.flag("ignore_malformed").value_or(false);
    if (field.type != FieldType::kDate) {
      field.coerce = options.flag("coerce").value_or(true);
    } else if (const auto format = options.text("format")) {
      field.date_format = DateFormat(*format);
    }
  }
  field.null_value = options.text("null_value");
  if (field.null_value && !term_of_value(field, *field.null_value)) {
    options.refuse("null_value", "is not of the field's type");
  }
}

void read_join(JsonOptions& options, Field& field) {
  const Json* keys = options.find("join");
  if (keys == nullptr) return;
  if (!keys->is_array() || !std::ranges::all_of(*keys, &Json::is_string)) {
    options.refuse("join", "must be an array of keys");
  }
  field.joined = true;
  field.source_paths = keys->get<std::vector<std::string>>();
}

}  // namespace

IndexSettings::IndexSettings(const Json& settings)
    : json_(normalized(settings)), similarities_{{"default", {}}, {"BM25", {}}} {
  JsonOptions options(json_, "settings");
  if (const Json* analysis = options.find("analysis")) analysis_ = AnalysisSettings(*analysis);
  if (const Json* similarities = options.find("similarity")) {
    if (!similarities->is_object()) options.refuse("similarity", "must be an object");
    for (const auto& [name, definition] : similarities->items()) {
      similarities_[name] = read_similarity(name, definition);
    }
  }
  if (const Json* mapping = options.find("mapping")) {
    JsonOptions inner(*mapping, "settings.mapping");
    inner.ignore({"total_fields", "depth", "nested_fields", "nested_objects", "field_name_length"});
    inner.finish();
  }
  positions_ = options.flag("positions").value_or(true);
  options.ignore({"auto_expand_replicas",
                  "codec",
                  "creation_date",
                  "gc_deletes",
                  "highlight",
                  "indexing",
                  "knn",
                  "max_ngram_diff",
                  "max_result_window",
                  "max_terms_count",
                  "merge",
                  "number_of_replicas",
                  "number_of_routing_shards",
                  "number_of_shards",
                  "priority",
                  "provided_name",
                  "queries",
                  "refresh_interval",
                  "replication",
                  "requests",
                  "routing",
                  "search",
                  "soft_deletes",
                  "store",
                  "translog",
                  "unassigned",
                  "uuid",
                  "version",
                  "write"});
  options.finish();
}

Field IndexSettings::make_field(const std::string& name, const Json& definition) const {
  JsonOptions options(definition, name);
  Field field;
  field.name = name;
  field.source_paths = {name};
  field.type_name = scalar_text(options.require("type"), "type");
  if (field.type_name == "dense_vector" || field.type_name == "knn_vector") {
    field.type = FieldType::kKeyword;
    field.indexed = false;
    return field;
  }
  read_type(options, field);
  options.ignore({"store", "meta", "eager_global_ordinals"});
  if (options.number("boost").value_or(1) != 1) options.refuse("boost", "is not supported; boost the query");
  const auto similarity = similarities_.find(options.text("similarity").value_or("default"));
  if (similarity == similarities_.end()) options.refuse("similarity", "names none that the settings define");
  field.similarity = similarity->second;

  if (field.type == FieldType::kText) {
    const std::optional<std::string> analyzer = options.text("analyzer");
    field.analyzer = analysis_.analyzer(analyzer.value_or("default"));
    field.search_analyzer =
        analysis_.analyzer(options.text("search_analyzer").value_or(analyzer.value_or("default_search")));
    field.indexed = options.flag("index").value_or(true);
    const std::string kept = options.text("index_options").value_or(positions_ ? "positions" : "freqs");
    field.positions = kept == "positions" || kept == "offsets";
    if (!field.positions && kept != "freqs") {
      options.refuse("index_options", "does not support " + bracketed(kept));
    }
    field.position_gap = options.count("position_increment_gap").value_or(field.position_gap);
    options.expect("norms", "true");
    options.ignore({"term_vector", "fielddata"});
    read_join(options, field);
  } else if (field.is_vector()) {
    options.expect("positive_score_impact", "true");
  } else {
    read_value_options(options, field);
  }
  options.finish();
  return field;
}

}  // namespace warpdex
