#include "query/language/match_parser.hpp"

#include <warpdex/limits.hpp>

#include <algorithm>
#include <array>

#include "query/language/query_string.hpp"

namespace warpdex {
namespace {

using Type = MatchOptions::Type;

void read_shared_options(const QueryContext& context, JsonOptions& options, MatchOptions& match) {
  if (const auto name = options.text("analyzer"))
    match.analyzer = context.mapping().analysis().analyzer(*name);
  match.lenient = options.flag("lenient").value_or(match.lenient);
  options.ignore({"auto_generate_synonyms_phrase_query"});  // No filter makes synonyms of several words.
}

MatchOptions read_match_options(const QueryContext& context, JsonOptions& options, Type type, bool lenient) {
  MatchOptions match;
  match.type = type;
  match.lenient = lenient;
  read_shared_options(context, options, match);
  match.all_words = options.choice("operator", {"or", "and"}) == 1;
  match.slop = options.count("slop").value_or(0);
  match.minimum_should_match = options.text("minimum_should_match");
  const Fuzziness fuzziness =
      read_fuzziness(options, "prefix_length", "max_expansions", "fuzzy_transpositions");
  match.prefix_expansions = fuzziness.expansions;
  if (options.find("fuzziness") != nullptr) match.fuzziness = fuzziness;

  if (type == Type::kWords || type == Type::kWordsThenPrefix) {
    if (match.slop > 0) options.refuse("slop", "applies only to phrases");
  } else if (match.fuzziness || match.minimum_should_match) {
    options.refuse(match.fuzziness ? "fuzziness" : "minimum_should_match", "does not apply to phrases");
  }
  return match;
}

bool matches_all_without_terms(JsonOptions& options) {
  return options.choice("zero_terms_query", {"none", "all"}) == 1;
}

// Every field if none is named. Values that do not suit a field are then passed over.
std::vector<std::string> read_fields(JsonOptions& options) {
  std::vector<std::string> fields = options.texts("fields");
  if (fields.empty()) fields.emplace_back("*");
  return fields;
}

bool names_every_field(const std::vector<std::string>& fields) {
  return std::ranges::any_of(
      fields, [](const std::string& field) { return field == "*" || field.starts_with("*^"); });
}

}  // namespace

Fuzziness read_fuzziness(JsonOptions& options, std::string_view prefix_length, std::string_view expansions,
                         std::string_view transpositions) {
  Fuzziness fuzziness;
  if (const auto edits = options.text("fuzziness")) fuzziness.set_edits(*edits);
  fuzziness.prefix_length = options.count(prefix_length).value_or(fuzziness.prefix_length);
  fuzziness.expansions = options.count(expansions, 1).value_or(fuzziness.expansions);
  fuzziness.transpositions = options.flag(transpositions).value_or(fuzziness.transpositions);
  if (fuzziness.expansions > limits::kQueryClauses) {
    options.refuse(expansions, "is past the limit of " + std::to_string(limits::kQueryClauses));
  }
  return fuzziness;
}

float read_tie_breaker(JsonOptions& options, float otherwise) {
  const double tie_breaker = options.number("tie_breaker").value_or(otherwise);
  if (tie_breaker < 0 || tie_breaker > 1) options.refuse("tie_breaker", "must be from 0 to 1");
  return static_cast<float>(tie_breaker);
}

Query read_match(QueryContext& context, std::string_view kind, std::string_view field, std::string_view text,
                 JsonOptions& options) {
  Type type = Type::kWords;
  if (kind == "match_phrase") type = Type::kPhrase;
  if (kind == "match_phrase_prefix") type = Type::kPhrasePrefix;
  if (kind == "match_bool_prefix") type = Type::kWordsThenPrefix;
  const bool all = matches_all_without_terms(options);
  if (auto query = match_query(context, field, text, read_match_options(context, options, type, false))) {
    return std::move(*query);
  }
  return all ? Query{MatchAllQuery()} : Query{MatchNoneQuery()};
}

Query read_multi_match(QueryContext& context, JsonOptions& options) {
  constexpr std::array kTypes{Type::kWords, Type::kWords, Type::kWordsThenPrefix, Type::kPhrase,
                              Type::kPhrasePrefix};
  const size_t type =
      options.choice("type", {"best_fields", "most_fields", "bool_prefix", "phrase", "phrase_prefix"});
  const std::vector<std::string> patterns = read_fields(options);
  MatchOptions match = read_match_options(context, options, kTypes.at(type), names_every_field(patterns));
  const float tie_breaker = read_tie_breaker(options, type == 1 || type == 2 ? 1 : 0);
  const bool all = matches_all_without_terms(options);
  const std::string text = scalar_text(options.require("query"), "query");

  std::vector<Query> queries;
  for (const auto& [field, boost] : context.resolve(patterns)) {
    std::optional<Query> query = match_query(context, field, text, match);
    if (query || all) queries.push_back(boosted(query ? std::move(*query) : Query{MatchAllQuery()}, boost));
  }
  return across_fields(std::move(queries), tie_breaker);
}

Query read_query_string(QueryContext& context, JsonOptions& options, size_t depth) {
  QueryStringOptions syntax;
  syntax.fields = read_fields(options);
  if (auto field = options.text("default_field")) {
    if (!options.texts("fields").empty()) options.refuse("default_field", "cannot be used with [fields]");
    syntax.fields = {std::move(*field)};
  }
  syntax.match.lenient = names_every_field(syntax.fields);
  read_shared_options(context, options, syntax.match);
  syntax.match.all_words = options.choice("default_operator", {"or", "and"}) == 1;
  syntax.match.slop = options.count("phrase_slop").value_or(0);
  syntax.match.tie_breaker =
      read_tie_breaker(options, options.choice("type", {"best_fields", "most_fields"}) == 1 ? 1 : 0);
  syntax.fuzziness =
      read_fuzziness(options, "fuzzy_prefix_length", "fuzzy_max_expansions", "fuzzy_transpositions");
  syntax.minimum_should_match = options.text("minimum_should_match");
  syntax.allow_leading_wildcard = options.flag("allow_leading_wildcard").value_or(true);
  options.expect("analyze_wildcard", "false");
  options.expect("enable_position_increments", "true");
  options.expect("escape", "false");
  options.ignore({"max_determinized_states"});
  return parse_query_string(context, scalar_text(options.require("query"), "query"), syntax, depth);
}

}  // namespace warpdex
