#include "query/language/query_parser.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "query/language/match_parser.hpp"
#include "query/language/vector_parser.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using nlohmann::json;

// The only member of an object.
const json::object_t::value_type& only_member(const json& object, std::string_view what,
                                              std::string_view member) {
  if (!object.is_object() || object.empty()) {
    throw ParsingError(bracketed(what) + " must be an object that names one " + std::string(member));
  }
  const auto& members = object.get_ref<const json::object_t&>();
  if (members.size() > 1) {
    throw ParsingError(bracketed(what) + " takes one " + std::string(member) + ", but has " +
                       bracketed(members.begin()->first) + " and " +
                       bracketed(std::next(members.begin())->first));
  }
  return *members.begin();
}

std::optional<RangeEnd> read_range_end(JsonOptions& options, std::string_view inclusive,
                                       std::string_view exclusive, std::string_view plain,
                                       std::string_view includes) {
  std::optional<RangeEnd> end;
  const bool plain_includes = options.flag(includes).value_or(true);
  for (const std::string_view key : {inclusive, exclusive, plain}) {
    std::optional<std::string> value = options.text(key);
    if (!value) continue;
    if (end) options.refuse(key, "is a second bound for the same end");
    end = {.value = std::move(*value), .inclusive = key == plain ? plain_includes : key == inclusive};
  }
  return end;
}

Query read_range(const FieldQueries& field, JsonOptions& options) {
  const auto lower = read_range_end(options, "gte", "gt", "from", "include_lower");
  const auto upper = read_range_end(options, "lte", "lt", "to", "include_upper");
  options.choice("time_zone", {"utc", "z", "+00:00"});
  options.choice("relation", {"intersects", "within", "contains"});  // All the same for single values.
  const std::optional<std::string> format = options.text("format");
  if (!format) return field.range(lower, upper);
  const DateFormat date_format(*format);
  return field.range(lower, upper, &date_format);
}

// term, prefix, wildcard and fuzzy.
Query read_term_query(std::string_view kind, const FieldQueries& field, const std::string& value,
                      JsonOptions& options) {
  if (kind == "fuzzy") {
    return field.fuzzy(value, read_fuzziness(options, "prefix_length", "max_expansions", "transpositions"));
  }
  const bool ignore_case = options.flag("case_insensitive").value_or(false);
  if (kind == "term") return ignore_case ? field.term_ignoring_case(value) : field.term(value);
  options.choice("rewrite", {"constant_score", "constant_score_blended", "constant_score_boolean"});
  return kind == "prefix" ? field.prefix(value, ignore_case) : field.wildcard(value, ignore_case);
}

class ClauseReader {
 public:
  ClauseReader(const Mapping& mapping, std::vector<NamedQuery>* named) : context_(mapping), named_(named) {}

  Query read(const json& clause, size_t depth) {
    check_query_depth(depth);
    const auto& member = only_member(clause, "query", "kind of query");
    const std::string& kind = member.first;
    const json& body = member.second;
    if (kind == "match" || kind == "match_phrase" || kind == "match_phrase_prefix" ||
        kind == "match_bool_prefix") {
      return read_on_field(kind, body, "query",
                           [&](const std::string& field, const std::string& text, JsonOptions& options) {
                             return read_match(context_, kind, field, text, options);
                           });
    }
    if (kind == "term" || kind == "prefix" || kind == "wildcard" || kind == "fuzzy") {
      return read_on_field(kind, body, "value",
                           [&](const std::string& field, const std::string& value, JsonOptions& options) {
                             return read_term_query(kind, FieldQueries(context_, field), value, options);
                           });
    }
    if (kind == "neural_sparse") {
      const auto& [field, given] = only_member(body, kind, "field");
      JsonOptions options(given, kind);
      return finish(read_sparse_query(context_, field, "query_tokens", options), options);
    }
    if (kind == "range") {
      const auto& [field, bounds] = only_member(body, kind, "field");
      JsonOptions options(bounds, kind);
      return finish(read_range(FieldQueries(context_, field), options), options);
    }
    JsonOptions options(body, kind);
    return finish(read_options(kind, body, options, depth), options);
  }

 private:
  // {"field": value} or {"field": {key: value, ...}}.
  template <class Read>
  Query read_on_field(std::string_view kind, const json& body, std::string_view key, const Read& read_query) {
    static const json kNoOptions = json::object();
    const auto& [field, given] = only_member(body, kind, "field");
    JsonOptions options(given.is_object() ? given : kNoOptions, kind);
    if (kind == "wildcard" && options.find(kind) != nullptr) key = kind;
    const json& value = given.is_object() ? options.require(key) : given;
    if (value.is_string())
      return finish(read_query(field, value.get_ref<const std::string&>(), options), options);
    return finish(read_query(field, scalar_text(value, field), options), options);
  }

  Query read_options(std::string_view kind, const json& body, JsonOptions& options, size_t depth) {
    if (kind == "multi_match") return read_multi_match(context_, options);
    if (kind == "query_string") return read_query_string(context_, options, depth);
    if (kind == "sparse_vector")
      return read_sparse_query(context_, scalar_text(options.require("field"), "field"), "query_vector",
                               options);
    if (kind == "rank_feature") return read_rank_feature(context_, options);
    if (kind == "match_count") return read_match_count(context_, options);
    if (kind == "terms") return read_terms(body, options);
    if (kind == "ids") return FieldQueries(context_, "_id").terms(options.texts("values"));
    if (kind == "exists") return exists_query(context_, scalar_text(options.require("field"), "field"));
    context_.spend(1);
    if (kind == "match_all") return {MatchAllQuery()};
    if (kind == "match_none") return {MatchNoneQuery()};
    if (kind == "bool") return read_bool(options, depth);
    if (kind == "constant_score") return constant_score(read(options.require("filter"), depth + 1));
    if (kind == "dis_max") {
      options.require("queries");
      return best_of(read_clauses(options, "queries", depth), read_tie_breaker(options, 0));
    }
    throw ParsingError("the query " + bracketed(kind) + " is not supported");
  }

  Query read_terms(const json& body, JsonOptions& options) {
    for (const auto& [field, values] : body.get_ref<const json::object_t&>()) {
      if (values.is_array()) return FieldQueries(context_, field).terms(options.texts(field));
      if (values.is_object()) throw ParsingError("[terms] does not support a lookup; list the values");
    }
    throw ParsingError("[terms] needs a field with an array of values");
  }

  Query read_bool(JsonOptions& options, size_t depth) {
    BoolQuery query{.must = read_clauses(options, "must", depth),
                    .filter = read_clauses(options, "filter", depth),
                    .should = read_clauses(options, "should", depth),
                    .must_not = read_clauses(options, "must_not", depth)};
    if (const auto minimum = options.text("minimum_should_match")) {
      query.minimum_should_match = required_matches(*minimum, query.should.size());
    }
    const bool from_everything = options.flag("adjust_pure_negative").value_or(true);
    if (query.must.empty() && query.filter.empty() && query.should.empty()) {
      if (query.must_not.empty()) return {MatchAllQuery()};
      if (from_everything) query.filter.push_back({MatchAllQuery()});
    }
    return {std::move(query)};
  }

  std::vector<Query> read_clauses(JsonOptions& options, std::string_view key, size_t depth) {
    std::vector<Query> clauses;
    if (const json* given = options.find(key)) {
      for (const json& clause : one_or_many(*given)) clauses.push_back(read(clause, depth + 1));
    }
    return clauses;
  }

  // Applies the options that every clause has.
  Query finish(Query query, JsonOptions& options) {
    if (const auto boost = options.number("boost")) query = boosted(std::move(query), *boost);
    if (auto name = options.text("_name"); name && named_ != nullptr)
      named_->push_back({std::move(*name), query});
    options.finish();
    return query;
  }

  QueryContext context_;
  std::vector<NamedQuery>* named_;
};

}  // namespace

Query parse_query(const Mapping& mapping, const json& clause, std::vector<NamedQuery>* named) {
  return ClauseReader(mapping, named).read(clause, 1);
}

Query free_text_query(const Mapping& mapping, std::string_view text) {
  QueryContext context(mapping);
  BoolQuery sum;
  for (const FieldId field : mapping.text_fields()) {
    if (auto query = match_query(context, mapping.field(field).name, text, {}))
      sum.should.push_back(std::move(*query));
  }
  return {std::move(sum)};
}

}  // namespace warpdex
