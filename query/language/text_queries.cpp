#include "query/language/text_queries.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using Type = MatchOptions::Type;

// Where the tokens that share the position of token `first` end.
size_t end_of_stack(const Tokens& tokens, size_t first) {
  size_t end = first + 1;
  while (end < tokens.size() && tokens.position(end) == tokens.position(first)) ++end;
  return end;
}

std::vector<std::string> stacked_terms(const FieldQueries& field, const Tokens& tokens, size_t first) {
  const size_t end = end_of_stack(tokens, first);
  field.context().spend(end - first);
  std::vector<std::string> terms;
  for (size_t i = first; i < end; ++i) terms.emplace_back(tokens.term(i));
  return terms;
}

Query word_query(const FieldQueries& field, std::string_view term, bool is_last,
                 const MatchOptions& options) {
  if (is_last && options.type == Type::kWordsThenPrefix) return field.prefix(term);
  return options.fuzziness ? field.fuzzy(term, *options.fuzziness) : field.term(term);
}

Query words_query(const FieldQueries& field, const Tokens& tokens, size_t text_size,
                  const MatchOptions& options) {
  BoolQuery words;
  std::vector<Query>& clauses = options.all_words ? words.must : words.should;
  clauses.reserve(std::min<size_t>(tokens.size(), 64));
  for (size_t first = 0, end = 0; first < tokens.size(); first = end) {
    end = end_of_stack(tokens, first);
    if (end - first > 1) {
      clauses.push_back({SynonymQuery{.field = field.id(), .terms = stacked_terms(field, tokens, first)}});
    } else {
      const bool is_last = end == tokens.size() && tokens.end(first) == text_size;
      clauses.push_back(word_query(field, tokens.term(first), is_last, options));
    }
  }
  // Lucene makes no Boolean query of one word, so no minimum applies to it.
  if (clauses.size() == 1 && (tokens.size() == 1 || tokens.position(0) == 0))
    return std::move(clauses.front());
  if (options.minimum_should_match) {
    words.minimum_should_match = required_matches(*options.minimum_should_match, words.should.size());
  }
  return {std::move(words)};
}

bool has_positions(const Mapping& mapping) {
  return std::ranges::any_of(mapping.text_fields(), [&](FieldId id) { return mapping.field(id).positions; });
}

Query phrase_query(const FieldQueries& field, const Tokens& tokens, const MatchOptions& options) {
  PhraseQuery phrase;
  phrase.field = field.id();
  for (size_t first = 0; first < tokens.size(); first = end_of_stack(tokens, first)) {
    phrase.slots.push_back({.position = tokens.position(first) - tokens.position(0),
                            .terms = stacked_terms(field, tokens, first)});
  }
  if (options.type == Type::kPhrasePrefix) phrase.prefix_expansions = options.prefix_expansions;
  if (phrase.slots.size() > 1) {
    if (field.field()->type != FieldType::kText || !field.field()->positions) {
      // A lenient query passes over such a field, but must not come back empty for want of any other.
      if (!has_positions(field.context().mapping()))
        throw InputError("phrases need positions, and this index has none");
      return field.unsuitable("phrases, as it has no positions");
    }
    phrase.slop = options.slop;
  } else if (options.type == Type::kPhrase) {
    BoolQuery any;
    for (const std::string& term : phrase.slots.front().terms) any.should.push_back(field.term(term));
    return {std::move(any)};
  }
  if (phrase.slop > 0 && options.type == Type::kPhrasePrefix) {
    throw ParsingError("[slop] is not supported in a phrase that ends with a prefix");
  }
  if (phrase.slop > 0 && phrase.slots.size() < tokens.size()) {
    throw ParsingError("[slop] is not supported where an analyzer puts several terms at one position");
  }
  return {std::move(phrase)};
}

int64_t take_integer(std::string_view& text, std::string_view specification) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  const std::optional<int32_t> value = take_number<int32_t>(text);
  if (!value) throw ParsingError(bracketed(specification) + " is no [minimum_should_match]");
  return *value;
}

// Removes `sign` and the spaces around it, if it comes next.
bool take_sign(std::string_view& text, char sign) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (!text.starts_with(sign)) return false;
  text.remove_prefix(std::min(text.find_first_not_of(' ', 1), text.size()));
  return true;
}

}  // namespace

std::optional<Query> match_query(QueryContext& context, std::string_view name, std::string_view text,
                                 const MatchOptions& options) {
  const FieldQueries field(context, name, options.lenient);
  const Field* definition = field.field();
  const bool is_text = definition != nullptr && definition->indexed && definition->type == FieldType::kText;
  const bool is_keyword =
      definition != nullptr && definition->indexed && definition->type == FieldType::kKeyword;
  if (options.type == Type::kPhrasePrefix && !is_text) return field.unsuitable("[match_phrase_prefix]");
  if (!is_text && !(is_keyword && options.analyzer)) return word_query(field, text, is_keyword, options);

  thread_local Tokens tokens;
  context.spend(0, text.size());
  (options.analyzer ? *options.analyzer : definition->search_analyzer).analyze(text, tokens);
  if (tokens.empty()) return std::nullopt;
  const bool one_word = tokens.size() == 1 || tokens.position(tokens.size() - 1) == 0;
  if (options.type == Type::kPhrasePrefix || (options.type == Type::kPhrase && !one_word)) {
    return phrase_query(field, tokens, options);
  }
  return words_query(field, tokens, text.size(), options);
}

std::optional<Query> multi_match_query(QueryContext& context, std::span<const WeightedField> fields,
                                       std::string_view text, const MatchOptions& options) {
  if (fields.empty()) return Query{MatchNoneQuery()};
  std::vector<Query> queries;
  for (const WeightedField& field : fields) {
    if (auto query = match_query(context, field.name, text, options)) {
      queries.push_back(boosted(std::move(*query), field.boost));
    }
  }
  if (queries.empty()) return std::nullopt;
  return across_fields(std::move(queries), options.tie_breaker);
}

Query across_fields(std::vector<Query> queries, float tie_breaker) {
  return queries.size() == 1 ? std::move(queries.front()) : best_of(std::move(queries), tie_breaker);
}

uint32_t required_matches(std::string_view specification, size_t optional) {
  const auto all = static_cast<int64_t>(optional);
  int64_t required = all;
  std::string_view rest = specification;
  bool settled = false;
  do {
    int64_t amount = take_integer(rest, specification);
    if (take_sign(rest, '<')) {
      settled |= all <= amount;
      amount = take_integer(rest, specification);
    }
    const bool may_miss = amount < 0;
    // In float, as OpenSearch has it: the product can fall just short of a whole number.
    if (take_sign(rest, '%')) amount = static_cast<int64_t>(static_cast<float>(all * amount) * 0.01F);
    if (!settled) required = may_miss ? all + amount : amount;
  } while (!rest.empty());
  return static_cast<uint32_t>(std::clamp<int64_t>(required, 0, all + 1));
}

}  // namespace warpdex
