// The words and signs of Lucene's classic query syntax.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/language/field_queries.hpp"

namespace warpdex {

struct Lexeme {
  enum class Kind : uint8_t {
    kEnd,
    kWord,
    kPrefix,   // `text` is without the star.
    kPattern,  // `text` keeps its escapes.
    kPhrase,
    kRange,
    kAnd,
    kOr,
    kNot,
    kPlus,
    kOpen,
    kClose,
    kColon,
    kBoost,
    kTilde,  // `text` is the number that follows, if any.
  };
  Kind kind = Kind::kEnd;
  size_t offset = 0;
  std::string text;
  std::optional<RangeEnd> lower;
  std::optional<RangeEnd> upper;
};

// Ends with a kEnd. Throws ParsingError, saying where.
std::vector<Lexeme> split_query_string(std::string_view query);

[[noreturn]] void refuse_query_string(std::string_view query, size_t offset, std::string_view reason);

}  // namespace warpdex
