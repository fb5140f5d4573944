// The query tree: analysed terms and the ways to combine them, with Lucene's meaning for each.
// Terms are bytes as the field's dictionary holds them, so numbers and dates are already encoded.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "index/mapping/mapping.hpp"

namespace warpdex {

struct Query;

struct MatchAllQuery {};
struct MatchNoneQuery {};

// BM25, in which every document of a field without norms has length 1. In a sparse vector it scores the
// token's weight, and in a row or a set 1.
struct TermQuery {
  FieldId field{};
  std::string term;
  uint64_t blended_frequency = 0;  // Stands in for the term's document frequency unless 0.
};

// Terms scored as one: their frequencies add up, and the highest document frequency counts.
struct SynonymQuery {
  FieldId field{};
  std::vector<std::string> terms;
};

struct PhraseQuery {
  struct Slot {
    uint32_t position = 0;           // Rising from slot to slot.
    std::vector<std::string> terms;  // Any one of them fills the slot. Exactly one if there is slop.
  };
  FieldId field{};
  std::vector<Slot> slots;  // At least two, unless the last is still to be expanded.
  uint32_t slop = 0;
  uint32_t prefix_expansions = 0;  // Unless 0, the last slot holds prefixes, to become this many terms.
};

// The five that follow score their boost.

struct TermSetQuery {
  FieldId field{};
  std::vector<std::string> terms;
};

// Terms in [lower, upper), in byte order. A prefix is such a range.
struct TermRangeQuery {
  FieldId field{};
  std::string lower;
  std::optional<std::string> upper;
};

struct WildcardQuery {
  FieldId field{};
  std::string pattern;  // With *, ? and \ as the escape.
  bool case_insensitive = false;
};

struct ExistsQuery {
  FieldId field{};
};

struct IdsQuery {
  std::vector<std::string> ids;
};

struct FuzzyQuery {
  FieldId field{};
  std::string term;
  uint32_t edits = 2;  // At most 2.
  uint32_t prefix_length = 0;
  uint32_t expansions = 50;
  bool transpositions = true;
};

// Scores the sum of the matching `must` and `should` clauses. With neither `must` nor `filter`, at least
// one `should` clause has to match, so exclusions alone match nothing.
struct BoolQuery {
  std::vector<Query> must;
  std::vector<Query> filter;
  std::vector<Query> should;
  std::vector<Query> must_not;
  uint32_t minimum_should_match = 0;
};

// Scores the best clause plus `tie_breaker`, from 0 to 1, times the others.
struct DisMaxQuery {
  std::vector<Query> clauses;
  float tie_breaker = 0;
};

struct ConstantScoreQuery {
  std::vector<Query> filter;  // Exactly one.
};

struct Query {
  std::variant<MatchAllQuery, MatchNoneQuery, TermQuery, SynonymQuery, PhraseQuery, TermSetQuery,
               TermRangeQuery, WildcardQuery, ExistsQuery, IdsQuery, FuzzyQuery, BoolQuery, DisMaxQuery,
               ConstantScoreQuery>
      node;
  float boost = 1;  // Finite and not negative.
};

// Calls visit(query) for each leaf.
template <class QueryType, class Visit>
void for_each_leaf(QueryType& query, const Visit& visit) {
  const auto descend = [&](auto& clauses) {
    for (auto& clause : clauses) for_each_leaf(clause, visit);
  };
  if (auto* boolean = std::get_if<BoolQuery>(&query.node)) {
    for (auto* clauses : {&boolean->must, &boolean->filter, &boolean->should, &boolean->must_not})
      descend(*clauses);
  } else if (auto* best = std::get_if<DisMaxQuery>(&query.node)) {
    descend(best->clauses);
  } else if (auto* constant = std::get_if<ConstantScoreQuery>(&query.node)) {
    descend(constant->filter);
  } else {
    visit(query);
  }
}

}  // namespace warpdex
