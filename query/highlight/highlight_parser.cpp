#include <warpdex/limits.hpp>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "query/highlight/highlighter.hpp"
#include "query/language/query_parser.hpp"
#include "query/language/source_filter.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using nlohmann::json;

// As in OpenSearch's default highlighter, only the first of several tags is used.
void read_tag(JsonOptions& options, std::string_view key, std::string& tag) {
  const std::vector<std::string> tags = options.texts(key);
  if (!tags.empty()) tag = tags.front();
  if (tag.size() > limits::kHighlightTagBytes) {
    options.refuse(key, "is past the limit of " + std::to_string(limits::kHighlightTagBytes) + " bytes");
  }
}

// A field's options start from those of the whole `highlight`.
HighlightField read_options(const Mapping& mapping, JsonOptions& options, HighlightField field) {
  HighlightStyle& style = field.style;
  read_tag(options, "pre_tags", style.before);
  read_tag(options, "post_tags", style.after);
  if (options.find("encoder") != nullptr)
    style.escape_html = options.choice("encoder", {"html", "default"}) == 0;
  if (options.find("order") != nullptr) style.best_first = options.choice("order", {"none", "score"}) == 1;
  style.fragment_size = options.count("fragment_size").value_or(style.fragment_size);
  style.fragments = options.count("number_of_fragments").value_or(style.fragments);
  style.no_match_size = options.count("no_match_size").value_or(style.no_match_size);
  style.require_field_match = options.flag("require_field_match").value_or(style.require_field_match);
  if (const json* query = options.find("highlight_query")) {
    field.query = std::make_shared<const Query>(parse_query(mapping, *query));
  }
  options.expect("type", "unified");
  options.expect("boundary_scanner", "sentence");
  options.ignore({"force_source"});
  options.finish();
  return field;
}

void add_fields(const Mapping& mapping, std::string_view pattern, HighlightField field,
                std::vector<HighlightField>& fields) {
  for (field.field = 0; field.field < mapping.fields().size(); ++field.field) {
    const Field& definition = mapping.field(field.field);
    const bool holds_strings = definition.type == FieldType::kText || definition.type == FieldType::kKeyword;
    if (!holds_strings || !matches_pattern(pattern, definition.name)) continue;
    const auto earlier = std::ranges::find(fields, field.field, &HighlightField::field);
    if (earlier == fields.end()) {
      fields.push_back(field);
    } else if (pattern == definition.name) {
      *earlier = field;
    }
  }
}

}  // namespace

std::vector<HighlightField> parse_highlight(const Mapping& mapping, const json& highlight) {
  JsonOptions options(highlight, "highlight");
  const json* named = options.find("fields");
  const HighlightField shared = read_options(mapping, options, {});
  std::vector<HighlightField> fields;
  if (named == nullptr) return fields;
  size_t patterns = 0;
  for (const json& group : one_or_many(*named)) {
    if (!group.is_object()) options.refuse("fields", "must be an object, or an array of objects");
    check_pattern_count(patterns += group.size());
    for (const auto& [pattern, given] : group.get_ref<const json::object_t&>()) {
      JsonOptions own(given, "highlight");
      add_fields(mapping, pattern, read_options(mapping, own, shared), fields);
    }
  }
  return fields;
}

}  // namespace warpdex
