// The queries on one field whose input is not analysed, with the meaning that the field's type gives them.
#pragma once

#include "query/language/query_context.hpp"

namespace warpdex {

// How many edits a term may have: one from `one_edit_from` code points on, and so on.
struct Fuzziness {
  uint32_t one_edit_from = 3;
  uint32_t two_edits_from = 6;
  uint32_t prefix_length = 0;
  uint32_t expansions = 50;
  bool transpositions = true;

  // Reads "AUTO", "AUTO:3,6" or a number of edits.
  void set_edits(std::string_view text);
};

struct RangeEnd {
  std::string value;
  bool inclusive = true;
};

// The lowest term of a number or date field that is at least `value`, or nothing if there is none.
std::optional<std::string> first_term_from(const Field& field, long double value);

// An unmapped field matches nothing. A value or a kind of query that does not suit the field throws
// InputError, or with `lenient` matches nothing.
class FieldQueries {
 public:
  FieldQueries(QueryContext& context, std::string_view name, bool lenient = false);

  // Null for `_id` and for an unmapped field.
  [[nodiscard]] const Field* field() const { return field_; }
  [[nodiscard]] FieldId id() const { return id_; }
  [[nodiscard]] QueryContext& context() const { return *context_; }

  [[nodiscard]] Query term(std::string_view value) const;
  [[nodiscard]] Query term_ignoring_case(std::string_view value) const;
  [[nodiscard]] Query terms(std::vector<std::string> values) const;
  // Dates are read with `format` if there is one.
  [[nodiscard]] Query range(const std::optional<RangeEnd>& lower, const std::optional<RangeEnd>& upper,
                            const DateFormat* format = nullptr) const;
  [[nodiscard]] Query prefix(std::string_view prefix, bool ignore_case = false) const;
  [[nodiscard]] Query wildcard(std::string_view pattern, bool ignore_case = false) const;
  [[nodiscard]] Query fuzzy(std::string_view term, const Fuzziness& fuzziness) const;

  // What comes of `query`, such as "[prefix]", which this field cannot answer.
  [[nodiscard]] Query unsuitable(std::string_view query) const;

 private:
  [[nodiscard]] bool is_searchable() const { return field_ != nullptr && field_->indexed; }
  [[nodiscard]] bool holds_strings() const;
  [[nodiscard]] Query bad_value(std::string_view value) const;
  [[nodiscard]] std::optional<long double> number(std::string_view value, const DateFormat& format,
                                                  bool round_up) const;
  [[nodiscard]] Query booleans(bool with_false, bool with_true) const;

  QueryContext* context_;
  const Field* field_ = nullptr;
  FieldId id_{};
  bool is_id_;
  bool lenient_;
};

// Documents with a value in any field that the name or pattern stands for, or in any field beneath it.
Query exists_query(QueryContext& context, std::string_view pattern);

}  // namespace warpdex
