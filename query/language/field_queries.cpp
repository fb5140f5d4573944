#include "query/language/field_queries.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "index/mapping/values.hpp"
#include "query/language/date_math.hpp"
#include "query/language/source_filter.hpp"
#include "text/json_options.hpp"
#include "text/utf8.hpp"

namespace warpdex {
namespace {

// The next term in byte order.
std::string successor(std::string term) { return term += '\0'; }

// The first term past all that start with `prefix`.
std::optional<std::string> end_of_prefix(std::string prefix) {
  while (prefix.ends_with('\xFF')) prefix.pop_back();
  if (prefix.empty()) return std::nullopt;
  prefix.back() = static_cast<char>(static_cast<uint8_t>(prefix.back()) + 1);
  return prefix;
}

std::string as_pattern(std::string_view literal) {
  std::string pattern;
  for (const char byte : literal) {
    if (byte == '*' || byte == '?' || byte == '\\') pattern += '\\';
    pattern += byte;
  }
  return pattern;
}

// The lowest term of a number or date field that is above `value`, or nothing if there is none.
std::optional<std::string> first_term_above(const Field& field, long double value) {
  if (field.type == FieldType::kFloat) return successor(*first_term_from(field, value));
  return first_term_from(field, std::floor(value) + 1);
}

Query any_of(std::vector<Query> clauses) {
  BoolQuery any;
  any.should = std::move(clauses);
  return constant_score({std::move(any)});
}

}  // namespace

void Fuzziness::set_edits(std::string_view text) {
  constexpr uint32_t kNever = std::numeric_limits<uint32_t>::max();
  const bool automatic = text.starts_with("AUTO") || text.starts_with("auto");
  if (automatic && text.size() == 4) return;
  if (const size_t comma = text.find(','); automatic && text[4] == ':' && comma != std::string_view::npos) {
    const auto low = parse_number(text.substr(5, comma - 5));
    const auto high = parse_number(text.substr(comma + 1));
    if (low && high && *low >= 0 && *low <= *high && *high <= kNever) {
      one_edit_from = static_cast<uint32_t>(*low);
      two_edits_from = static_cast<uint32_t>(*high);
      return;
    }
  }
  const auto edits = parse_number(text);
  if (!edits || *edits < 0) throw ParsingError("[fuzziness] must be AUTO, 0, 1 or 2, not " + bracketed(text));
  one_edit_from = *edits >= 1 ? 0 : kNever;
  two_edits_from = *edits >= 2 ? 0 : kNever;
}

std::optional<std::string> first_term_from(const Field& field, long double value) {
  if (field.type == FieldType::kFloat) {
    const auto wide = static_cast<double>(value);
    return encode_float(field.bits == 64 ? wide : static_cast<float>(wide));
  }
  using Limits = std::numeric_limits<int64_t>;
  if (value > Limits::max()) return std::nullopt;
  return encode_integer(static_cast<int64_t>(std::max<long double>(std::ceil(value), Limits::min())));
}

FieldQueries::FieldQueries(QueryContext& context, std::string_view name, bool lenient)
    : context_(&context), is_id_(name == "_id"), lenient_(lenient) {
  if (const std::optional<FieldId> id = context.mapping().find(name)) {
    id_ = *id;
    field_ = &context.mapping().field(id_);
  } else if (name == "_index" || name == "_routing" || name == "_seq_no" || name == "_ignored") {
    throw ParsingError("queries on " + bracketed(name) + " are not supported");
  }
}

bool FieldQueries::holds_strings() const {
  return is_searchable() && (field_->type == FieldType::kText || field_->type == FieldType::kKeyword);
}

Query FieldQueries::unsuitable(std::string_view query) const {
  if (lenient_ || (field_ == nullptr && !is_id_)) return {MatchNoneQuery()};
  if (is_id_) throw InputError("[_id] does not support " + std::string(query));
  if (!field_->indexed) throw InputError("the field " + bracketed(field_->name) + " is not indexed");
  throw InputError("the " + field_->type_name + " field " + bracketed(field_->name) + " does not support " +
                   std::string(query));
}

Query FieldQueries::bad_value(std::string_view value) const {
  if (lenient_) return {MatchNoneQuery()};
  throw InputError(bracketed(value) + " is not a value for the " + field_->type_name + " field " +
                   bracketed(field_->name));
}

std::optional<long double> FieldQueries::number(std::string_view value, const DateFormat& format,
                                                bool round_up) const {
  if (field_->type == FieldType::kDate) {
    using enum DateFormat::Rounding;
    return evaluate_date(value, format, round_up ? kUp : kDown, context_->now());
  }
  if (field_->type == FieldType::kInteger) return parse_number(value);
  const std::optional<std::string> term = term_of_value(*field_, value);
  if (term) return numeric_value(field_->type, *term);
  return field_->type == FieldType::kFloat ? parse_number(value) : std::nullopt;
}

// OpenSearch scores one truth value with BM25, however it was asked for.
Query FieldQueries::booleans(bool with_false, bool with_true) const {
  if (with_false && with_true) return {ExistsQuery{id_}};
  if (!with_false && !with_true) return {MatchNoneQuery()};
  return {TermQuery{.field = id_, .term = encode_integer(with_true ? 1 : 0)}};
}

Query FieldQueries::term(std::string_view value) const {
  if (!is_searchable() || field_->has_column() || field_->type == FieldType::kRow)
    return terms({std::string(value)});
  context_->spend(1, value.size());
  return {TermQuery{.field = id_, .term = std::string(value)}};
}

Query FieldQueries::term_ignoring_case(std::string_view value) const {
  return holds_strings() ? wildcard(as_pattern(value), true) : unsuitable("[case_insensitive]");
}

Query FieldQueries::terms(std::vector<std::string> values) const {
  for (const std::string& value : values) context_->spend(1, value.size());
  if (is_id_) return {IdsQuery{std::move(values)}};
  if (!is_searchable() || field_->type == FieldType::kRow) return unsuitable("[term]");
  if (holds_strings() || field_->is_vector()) return {TermSetQuery{.field = id_, .terms = std::move(values)}};

  std::vector<std::string> exact;
  std::vector<Query> clauses;  // A date without a time stands for its whole day.
  for (const std::string& value : values) {
    const auto first = number(value, field_->date_format, false);
    const auto last = field_->type == FieldType::kDate ? number(value, field_->date_format, true) : first;
    if (!first || !last) return bad_value(value);
    const std::optional<std::string> term = first_term_from(*field_, *first);
    if (*first != *last) {
      clauses.push_back(range(RangeEnd{value}, RangeEnd{value}));
    } else if (term && term != first_term_above(*field_, *first)) {
      exact.push_back(*term);
    }
  }
  if (field_->type == FieldType::kBoolean) {
    const auto has = [&](int64_t value) { return std::ranges::contains(exact, encode_integer(value)); };
    return booleans(has(0), has(1));
  }
  if (!exact.empty() || clauses.empty())
    clauses.push_back({TermSetQuery{.field = id_, .terms = std::move(exact)}});
  return clauses.size() == 1 ? std::move(clauses.front()) : any_of(std::move(clauses));
}

Query FieldQueries::range(const std::optional<RangeEnd>& lower, const std::optional<RangeEnd>& upper,
                          const DateFormat* format) const {
  context_->spend(1, (lower ? lower->value.size() : 0) + (upper ? upper->value.size() : 0));
  if (!is_searchable()) return unsuitable("[range]");
  if (!lower && !upper) return {ExistsQuery{id_}};
  if (field_->is_vector()) return unsuitable("[range]");

  TermRangeQuery range{.field = id_, .lower = "", .upper = std::nullopt};
  for (const bool is_upper : {false, true}) {
    const std::optional<RangeEnd>& end = is_upper ? upper : lower;
    if (!end) continue;
    const bool past = end->inclusive == is_upper;  // Whether the range starts or ends just past the value.
    std::optional<std::string> term;
    if (holds_strings()) {
      term = past ? successor(end->value) : end->value;
    } else if (const auto value =
                   number(end->value, format != nullptr ? *format : field_->date_format, past)) {
      term = past ? first_term_above(*field_, *value) : first_term_from(*field_, *value);
    } else {
      return bad_value(end->value);
    }
    if (is_upper) {
      range.upper = std::move(term);
    } else if (term) {
      range.lower = std::move(*term);
    } else {
      return {MatchNoneQuery()};
    }
  }
  if (range.upper && *range.upper <= range.lower) return {MatchNoneQuery()};
  if (field_->type != FieldType::kBoolean) return {std::move(range)};
  const auto has = [&](int64_t value) {
    return range.lower <= encode_integer(value) && (!range.upper || encode_integer(value) < *range.upper);
  };
  return booleans(has(0), has(1));
}

Query FieldQueries::prefix(std::string_view prefix, bool ignore_case) const {
  if (!holds_strings()) return unsuitable("[prefix]");
  if (ignore_case) return wildcard(as_pattern(prefix) + '*', true);
  context_->spend(1, prefix.size());
  return {TermRangeQuery{
      .field = id_, .lower = std::string(prefix), .upper = end_of_prefix(std::string(prefix))}};
}

Query FieldQueries::wildcard(std::string_view pattern, bool ignore_case) const {
  if (!holds_strings()) return unsuitable("[wildcard]");
  context_->spend(1, pattern.size());
  return {WildcardQuery{.field = id_, .pattern = std::string(pattern), .case_insensitive = ignore_case}};
}

Query FieldQueries::fuzzy(std::string_view term, const Fuzziness& fuzziness) const {
  if (!holds_strings()) return unsuitable("[fuzziness]");
  context_->spend(1, term.size());
  const size_t length = count_code_points(term);
  return {FuzzyQuery{.field = id_,
                     .term = std::string(term),
                     .edits = length >= fuzziness.two_edits_from  ? 2U
                              : length >= fuzziness.one_edit_from ? 1U
                                                                  : 0U,
                     .prefix_length = fuzziness.prefix_length,
                     .expansions = fuzziness.expansions,
                     .transpositions = fuzziness.transpositions}};
}

Query exists_query(QueryContext& context, std::string_view pattern) {
  if (pattern == "_id") return {MatchAllQuery()};
  const Mapping& mapping = context.mapping();
  if (mapping.find(pattern)) {
    return FieldQueries(context, pattern).range(std::nullopt, std::nullopt);
  }
  const std::string beneath = std::string(pattern) + ".*";
  std::vector<Query> clauses;
  for (FieldId id = 0; id < mapping.fields().size(); ++id) {
    const Field& field = mapping.field(id);
    if (field.indexed && (matches_pattern(pattern, field.name) || matches_pattern(beneath, field.name))) {
      clauses.push_back({ExistsQuery{id}});
    }
  }
  context.spend(clauses.size(), mapping.fields().size() * pattern.size());
  return any_of(std::move(clauses));
}

}  // namespace warpdex
