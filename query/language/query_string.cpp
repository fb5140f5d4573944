// There is no precedence. As in Lucene, a group is a flat list of clauses, and AND and OR only change
// whether their two neighbours are required.
#include "query/language/query_string.hpp"

#include <algorithm>

#include "query/language/query_string_lexer.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using Kind = Lexeme::Kind;
using FieldName = std::optional<std::string>;

struct Clause {
  enum class Role : uint8_t { kOptional, kRequired, kExcluded };
  Query query;
  Role role = Role::kOptional;
};
using Role = Clause::Role;

Query combine(std::vector<Clause> clauses) {
  BoolQuery group;
  for (auto& [query, role] : clauses) {
    (role == Role::kOptional   ? group.should
     : role == Role::kRequired ? group.must
                               : group.must_not)
        .push_back(std::move(query));
  }
  if (group.must_not.size() == clauses.size()) group.filter.push_back({MatchAllQuery()});
  return {std::move(group)};
}

// Normalises the text between a pattern's wildcards.
std::string normalize_pattern(const Analyzer& analyzer, std::string_view pattern) {
  std::string normal;
  while (!pattern.empty()) {
    const size_t plain = std::min(pattern.find_first_of("*?\\"), pattern.size());
    const std::string_view sign = pattern.substr(plain, pattern.substr(plain).starts_with('\\') ? 2 : 1);
    normal.append(analyzer.normalize(pattern.substr(0, plain))).append(sign);
    pattern.remove_prefix(plain + sign.size());
  }
  return normal;
}

class Parser {
 public:
  Parser(QueryContext& context, std::string_view query, const QueryStringOptions& options)
      : context_(context),
        query_(query),
        options_(options),
        lexemes_(split_query_string(query)),
        default_fields_(context.resolve(options.fields)) {}

  std::optional<Query> parse(size_t depth) {
    if (peek().kind == Kind::kEnd) return std::nullopt;
    std::optional<Query> query = parse_group(std::nullopt, depth);
    if (peek().kind != Kind::kEnd) refuse("this parenthesis closes nothing");
    return query;
  }

 private:
  [[nodiscard]] const Lexeme& peek(size_t ahead = 0) const {
    return lexemes_[std::min(next_ + ahead, lexemes_.size() - 1)];
  }
  const Lexeme& take() { return lexemes_[next_++]; }
  const Lexeme* take(Kind kind) { return peek().kind == kind ? &take() : nullptr; }
  [[noreturn]] void refuse(std::string_view reason) const {
    refuse_query_string(query_, peek().offset, reason);
  }

  std::optional<Query> parse_group(const FieldName& field, size_t depth) {
    check_query_depth(depth);
    const Role usual = options_.match.all_words ? Role::kRequired : Role::kOptional;
    const size_t start = next_;
    const bool starts_with_sign = peek().kind == Kind::kPlus || peek().kind == Kind::kNot;
    std::vector<Clause> clauses;
    bool first_stands = false;
    do {
      const bool is_first = next_ == start;
      if (peek().kind == Kind::kWord && is_free_word(1)) {
        add_words(field, usual, clauses);
      } else {
        add_clause(field, usual, is_first, depth, clauses);
      }
      if (is_first) first_stands = !starts_with_sign && !clauses.empty();
    } while (peek().kind != Kind::kEnd && peek().kind != Kind::kClose);
    if (clauses.empty()) return std::nullopt;
    if (clauses.size() == 1 && first_stands) return std::move(clauses.front().query);
    return combine(std::move(clauses));
  }

  // Whether that lexeme is a word which no operator binds.
  [[nodiscard]] bool is_free_word(size_t ahead) const {
    const Lexeme& after = peek(ahead + 1);
    return peek(ahead).kind == Kind::kWord && after.kind != Kind::kColon && after.kind != Kind::kTilde &&
           after.kind != Kind::kBoost && after.kind != Kind::kAnd && after.kind != Kind::kOr &&
           !is_star(after);
  }

  static bool is_star(const Lexeme& lexeme) { return lexeme.kind == Kind::kPattern && lexeme.text == "*"; }

  // Free words in a row are analysed as one text.
  void add_words(const FieldName& field, Role role, std::vector<Clause>& clauses) {
    std::string text = take().text;
    while (is_free_word(0)) text.append(" ").append(take().text);
    std::optional<Query> query = word_query(field, text);
    if (!query) return;
    // As in Lucene, the words join the group unless a boost wraps them.
    if (auto* words = std::get_if<BoolQuery>(&query->node); words != nullptr && query->boost == 1) {
      for (Query& word : role == Role::kRequired ? words->must : words->should)
        clauses.push_back({std::move(word), role});
    } else {
      clauses.push_back({std::move(*query), role});
    }
  }

  void add_clause(const FieldName& field, Role usual, bool is_first, size_t depth,
                  std::vector<Clause>& clauses) {
    Role role = usual;
    if (!is_first && (peek().kind == Kind::kAnd || peek().kind == Kind::kOr)) {
      role = take().kind == Kind::kAnd ? Role::kRequired : Role::kOptional;
      const bool binds_left = role == Role::kRequired || usual == Role::kRequired;
      if (binds_left && !clauses.empty() && clauses.back().role != Role::kExcluded)
        clauses.back().role = role;
    }
    if (take(Kind::kNot) != nullptr) {
      role = Role::kExcluded;
    } else if (take(Kind::kPlus) != nullptr && usual == Role::kOptional) {
      role = Role::kRequired;
    }
    if (auto query = parse_clause(field, depth)) clauses.push_back({std::move(*query), role});
  }

  std::optional<Query> parse_clause(FieldName field, size_t depth) {
    if (peek(1).kind == Kind::kColon && (peek().kind == Kind::kWord || is_star(peek()))) {
      field = take().text;
      take();
    }
    std::optional<Query> query;
    std::optional<double> boost;
    if (take(Kind::kOpen) != nullptr) {
      query = parse_group(field, depth + 1);
      if (take(Kind::kClose) == nullptr) refuse("a parenthesis is never closed");
    } else {
      if (peek().kind == Kind::kEnd || peek().kind > Kind::kRange)
        refuse("a word, phrase, range or group must come here");
      const Lexeme& atom = take();
      boost = take_boost();
      query = atom_query(field, atom, atom.kind == Kind::kRange ? nullptr : take(Kind::kTilde));
    }
    if (!boost) boost = take_boost();
    if (query && boost) return boosted(std::move(*query), *boost);
    return query;
  }

  std::optional<double> take_boost() {
    if (peek().kind != Kind::kBoost) return std::nullopt;
    if (!parse_number(peek().text)) refuse("a number must follow ^");
    return static_cast<double>(*parse_number(take().text));
  }

  std::optional<Query> atom_query(const FieldName& field, const Lexeme& atom, const Lexeme* tilde) {
    if (atom.kind == Kind::kRange) return range_query(field, atom.lower, atom.upper);
    if (atom.kind == Kind::kPattern) return pattern_query(field, atom.text);
    if (atom.kind == Kind::kPhrase) return phrase_query(field, atom.text, tilde);
    if (atom.kind == Kind::kPrefix) {
      return for_each_field(field,
                            [&](const FieldQueries& one) { return one.prefix(normalize(one, atom.text)); });
    }
    if (tilde == nullptr) return word_query(field, atom.text);
    Fuzziness fuzziness = options_.fuzziness;
    if (!tilde->text.empty()) fuzziness.set_edits(tilde->text);
    return for_each_field(
        field, [&](const FieldQueries& one) { return one.fuzzy(normalize(one, atom.text), fuzziness); });
  }

  std::optional<Query> word_query(const FieldName& field, const std::string& text) {
    if (field == "_exists_") return exists_query(context_, text);
    if (field && text.size() > 1 && (text[0] == '<' || text[0] == '>')) {
      const bool inclusive = text.size() > 2 && text[1] == '=';
      const RangeEnd end{.value = text.substr(inclusive ? 2 : 1), .inclusive = inclusive};
      return text[0] == '>' ? range_query(field, end, std::nullopt) : range_query(field, std::nullopt, end);
    }
    return multi_match_query(context_, fields_of(field), text, options_.match);
  }

  std::optional<Query> phrase_query(const FieldName& field, const std::string& text, const Lexeme* tilde) {
    if (field == "_exists_") return exists_query(context_, text);
    MatchOptions options = options_.match;
    options.type = MatchOptions::Type::kPhrase;
    if (const auto slop = tilde != nullptr ? parse_number(tilde->text) : std::nullopt) {
      if (*slop < 0 || *slop > std::numeric_limits<int32_t>::max())
        refuse("the slop before this is out of range");
      options.slop = static_cast<uint32_t>(*slop);
    }
    return multi_match_query(context_, fields_of(field), text, options);
  }

  Query range_query(const FieldName& field, const std::optional<RangeEnd>& lower,
                    const std::optional<RangeEnd>& upper) {
    return for_each_field(field, [&](const FieldQueries& one) {
      const auto normal = [&](std::optional<RangeEnd> end) {
        if (end) end->value = normalize(one, end->value);
        return end;
      };
      return one.range(normal(lower), normal(upper));
    });
  }

  Query pattern_query(const FieldName& field, const std::string& pattern) {
    if (pattern == "*") {
      if (field ? field == "*" : options_.fields == std::vector<std::string>{"*"}) return {MatchAllQuery()};
      if (field) return exists_query(context_, *field);
      return for_each_field(field,
                            [](const FieldQueries& one) { return one.range(std::nullopt, std::nullopt); });
    }
    if (!options_.allow_leading_wildcard && (pattern[0] == '*' || pattern[0] == '?')) {
      throw ParsingError(bracketed(pattern) +
                         " starts with a wildcard, and [allow_leading_wildcard] is false");
    }
    return for_each_field(field, [&](const FieldQueries& one) {
      const Analyzer* analyzer = analyzer_of(one);
      return one.wildcard(analyzer != nullptr ? normalize_pattern(*analyzer, pattern) : pattern);
    });
  }

  [[nodiscard]] const Analyzer* analyzer_of(const FieldQueries& one) const {
    if (one.field() == nullptr || one.field()->type != FieldType::kText) return nullptr;
    return options_.match.analyzer ? &*options_.match.analyzer : &one.field()->search_analyzer;
  }

  [[nodiscard]] std::string normalize(const FieldQueries& one, const std::string& text) const {
    const Analyzer* analyzer = analyzer_of(one);
    return analyzer != nullptr ? analyzer->normalize(text) : text;
  }

  std::vector<WeightedField> fields_of(const FieldName& field) {
    return field ? context_.resolve({&*field, 1}) : default_fields_;
  }

  template <class Build>
  Query for_each_field(const FieldName& field, const Build& build) {
    std::vector<Query> queries;
    for (const auto& [name, boost] : fields_of(field)) {
      queries.push_back(boosted(build(FieldQueries(context_, name, options_.match.lenient)), boost));
    }
    return across_fields(std::move(queries), options_.match.tie_breaker);
  }

  QueryContext& context_;
  std::string_view query_;
  const QueryStringOptions& options_;
  std::vector<Lexeme> lexemes_;
  std::vector<WeightedField> default_fields_;
  size_t next_ = 0;
};

}  // namespace

Query parse_query_string(QueryContext& context, std::string_view query, const QueryStringOptions& options,
                         size_t depth) {
  Query parsed = Parser(context, query, options).parse(depth).value_or(Query{MatchNoneQuery()});
  if (auto* group = std::get_if<BoolQuery>(&parsed.node); group != nullptr && options.minimum_should_match) {
    group->minimum_should_match = required_matches(*options.minimum_should_match, group->should.size());
  }
  return parsed;
}

}  // namespace warpdex
