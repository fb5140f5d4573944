// Seeded random query trees over a Collection, made of words and values that its documents have.
#pragma once

#include <random>

#include "tests/conformance/collection.hpp"

namespace warpdex::testing {

class RandomQueries {
 public:
  RandomQueries(const Collection& collection, uint64_t seed) : collection_(collection), random_(seed) {}

  // Its clauses lean on one document, so that conjunctions often match.
  nlohmann::json next();

  size_t below(size_t limit) { return random_() % limit; }
  bool one_in(size_t chances) { return below(chances) == 0; }
  nlohmann::json pick(std::initializer_list<nlohmann::json> choices) {
    return choices.begin()[below(choices.size())];
  }

  // Any but a text field.
  std::string column();
  // A value that some document has in the field.
  nlohmann::json value_of(const std::string& field);
  // Up to `most` words in a row from such a value.
  std::string words(const std::string& field, size_t most);
  // Two or more ASCII letters and digits, in lower case unless the field is a keyword.
  std::string word(const std::string& field);

 private:
  nlohmann::json tree(int depth);
  nlohmann::json clause(int depth);
  nlohmann::json bool_query(int depth);
  nlohmann::json text_query();
  nlohmann::json multi_match();
  nlohmann::json value_query();
  nlohmann::json range_query();
  nlohmann::json pattern_query();
  nlohmann::json query_string();
  std::string query_string_group(int depth);
  std::string query_string_atom(int depth);

  void add_word_options(nlohmann::json& options);
  nlohmann::json minimum_should_match();
  nlohmann::json decorated(nlohmann::json options);
  std::string misspelt(std::string text);

  const Collection& collection_;
  std::mt19937_64 random_;
  size_t focus_ = 0;
  int names_ = 0;
  int level_ = 0;
};

// Whole bodies of `_search`: such trees with paging, sorts, totals, source filters and aggregations.
std::vector<nlohmann::json> random_searches(const Collection& collection, uint64_t seed, size_t count);

}  // namespace warpdex::testing
