#include "query/language/sorting.hpp"

#include <warpdex/limits.hpp>

#include <nlohmann/json.hpp>

#include "index/mapping/values.hpp"
#include "query/language/field_queries.hpp"
#include "query/language/json_text.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using nlohmann::json;
using By = SortKey::By;

// OpenSearch shows a missing number as the end of its type's range to which it sorts.
std::string missing_value(std::string_view type, bool greatest) {
  if (type == "keyword") return "null";
  if (type == "float" || type == "double") return greatest ? "\"Infinity\"" : "\"-Infinity\"";
  if (type == "integer" || type == "short" || type == "byte" || type == "boolean") {
    return greatest ? "2147483647" : "-2147483648";
  }
  return greatest ? "9223372036854775807" : "-9223372036854775808";
}

// `given` is "asc", "desc" or an object of options.
SortColumn read_key(const Mapping& mapping, const std::string& name, const json& given,
                    std::vector<SortKey>& keys) {
  const json object = given.is_object() ? given : json{{"order", given}};
  JsonOptions options(object, "sort");
  SortKey key;
  key.by = name == "_score" ? By::kScore : name == "_doc" ? By::kRow : By::kField;
  key.descending =
      options.find("order") != nullptr ? options.choice("order", {"asc", "desc"}) == 1 : key.by == By::kScore;
  SortColumn column{.key = keys.size(), .missing = "null"};
  if (key.by == By::kField) {
    key.use_greatest =
        options.find("mode") != nullptr ? options.choice("mode", {"min", "max"}) == 1 : key.descending;
    key.missing_first = options.choice("missing", {"_last", "_first"}) == 1;
    std::optional<std::string> type = options.text("unmapped_type");
    if (const std::optional<FieldId> field = find_column(mapping, name)) {
      key.field = *field;
      type = mapping.field(*field).type_name;
    } else if (type) {
      column.key.reset();
    } else {
      throw InputError("no mapping found for " + bracketed(name) + " to sort on; give an [unmapped_type]");
    }
    column.missing = missing_value(*type, key.descending == key.missing_first);
  }
  options.finish();
  if (column.key) keys.push_back(key);
  return column;
}

SortValue read_value(const Mapping& mapping, const SortKey& key, const json& value) {
  std::string text = scalar_text(value, "search_after");
  const std::optional<long double> number = parse_number(text);
  if (key.by == By::kScore && number) return static_cast<float>(*number);
  if (key.by == By::kRow && number && *number >= 0 && *number <= std::numeric_limits<Row>::max()) {
    return static_cast<Row>(*number);
  }
  if (key.by == By::kField) {
    const Field& field = mapping.field(key.field);
    if (field.type == FieldType::kKeyword) return text;
    if (field.type != FieldType::kFloat && value.is_number_integer()) {
      if (auto term = first_term_from(field, *number)) return std::move(*term);
    } else if (auto term = term_of_value(field, text)) {
      return std::move(*term);
    }
  }
  throw InputError(bracketed(text) + " in [search_after] does not suit its sort key");
}

}  // namespace

std::optional<FieldId> find_column(const Mapping& mapping, std::string_view name) {
  if (name == "_id" || name == "_index" || name == "_script" || name == "_geo_distance") {
    throw ParsingError("sorting or aggregating on " + bracketed(name) +
                       " is not supported; [_doc] breaks ties");
  }
  const std::optional<FieldId> id = mapping.find(name);
  if (!id) return std::nullopt;
  if (!mapping.field(*id).has_column()) {
    throw InputError("the " + mapping.field(*id).type_name + " field " + bracketed(name) +
                     " cannot be sorted or aggregated; use a keyword field");
  }
  if (!mapping.field(*id).indexed) throw InputError("the field " + bracketed(name) + " is not indexed");
  return id;
}

std::vector<SortColumn> parse_sort(const Mapping& mapping, const json& sort, SearchRequest& request) {
  std::vector<SortColumn> columns;
  for (const json& entry : one_or_many(sort)) {
    if (columns.size() == limits::kSortKeys) {
      throw InputError("[sort] has more than the limit of " + std::to_string(limits::kSortKeys) + " keys");
    }
    if (entry.is_string()) {
      columns.push_back(read_key(mapping, entry.get<std::string>(), nullptr, request.sort));
    } else if (entry.is_object() && entry.size() == 1) {
      columns.push_back(read_key(mapping, entry.begin().key(), entry.front(), request.sort));
    } else if (!entry.is_object() || !entry.empty()) {
      throw ParsingError(
          "each key in [sort] must be a name or an object with one name; list several in an array");
    }
  }
  if (columns.size() == 1 && columns[0].key && request.sort[0].by == By::kScore &&
      request.sort[0].descending) {
    request.sort.clear();
    return {};
  }
  if (!columns.empty() && request.sort.empty()) request.sort.push_back({.by = By::kRow});
  return columns;
}

void parse_search_after(const Mapping& mapping, const json& values, std::span<const SortColumn> columns,
                        SearchRequest& request) {
  if (columns.empty()) throw InputError("[search_after] needs a [sort] on more than the score");
  if (!values.is_array() || values.size() != columns.size()) {
    throw InputError("[search_after] must be an array with one value for each of the " +
                     std::to_string(columns.size()) + " sort keys");
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto& [key, missing] = columns[i];
    const bool is_missing = (!key || request.sort[*key].by == By::kField) && values[i].dump() == missing;
    if (key) {
      request.after.push_back(is_missing ? SortValue() : read_value(mapping, request.sort[*key], values[i]));
    } else if (!is_missing) {
      throw InputError("[search_after] must be " + missing + " for an unmapped field");
    }
  }
  // With unmapped keys alone all documents tie, and none comes after.
  if (request.after.empty()) request.after.emplace_back(std::numeric_limits<Row>::max());
}

void append_term(std::string& out, FieldType type, std::string_view term) {
  if (type == FieldType::kKeyword) {
    append_json_string(out, term);
  } else if (type == FieldType::kFloat) {
    append_json_number(out, decode_float(term));
  } else {
    append_json_integer(out, decode_integer(term));
  }
}

void append_sort_values(std::string& out, const Mapping& mapping, std::span<const SortColumn> columns,
                        std::span<const SortKey> keys, std::span<const SortValue> values) {
  char separator = '[';
  for (const auto& [key, missing] : columns) {
    out += std::exchange(separator, ',');
    if (!key || std::holds_alternative<std::monostate>(values[*key])) {
      out += missing;
    } else if (const auto* score = std::get_if<float>(&values[*key])) {
      append_json_number(out, *score);
    } else if (const auto* row = std::get_if<Row>(&values[*key])) {
      append_json_integer(out, *row);
    } else {
      const Field& field = mapping.field(keys[*key].field);
      const auto& term = std::get<std::string>(values[*key]);
      if (field.type == FieldType::kFloat && field.bits < 64) {
        append_json_number(out, static_cast<float>(decode_float(term)));
      } else {
        append_term(out, field.type, term);
      }
    }
  }
  out += ']';
}

}  // namespace warpdex
