// The first step of analysis. Each tokenizer adds to an empty Tokens.
#pragma once

#include <string>
#include <variant>

#include "text/tokens.hpp"

namespace warpdex {

// Lucene cuts longer words, counted in UTF-16 units, into pieces.
inline constexpr uint32_t kMaxTokenLength = 255;

// A set of Unicode general categories, as ICU's U_GC_*_MASK, and what is not a category.
struct CharacterSet {
  uint32_t categories = 0;
  bool whitespace = false;
  std::u32string others;

  [[nodiscard]] bool contains(char32_t code_point) const;
};

// Unicode's words, numbers, ideographs and emoji.
struct StandardTokenizer {
  uint32_t max_length = kMaxTokenLength;
  bool lower_case = false;  // Does a following LowerCaseFilter's work in the same pass.
  void operator()(std::string_view text, Tokens& tokens) const;
};

struct WhitespaceTokenizer {
  uint32_t max_length = kMaxTokenLength;
  void operator()(std::string_view text, Tokens& tokens) const;
};

struct LetterTokenizer {
  void operator()(std::string_view text, Tokens& tokens) const;
};

// The whole text, even if it is empty.
struct KeywordTokenizer {
  void operator()(std::string_view text, Tokens& tokens) const;
};

// Which stretches of a word, counted in code points, become terms.
struct GramSizes {
  uint32_t shortest = 1;
  uint32_t longest = 2;
  bool prefixes_only = false;
};

// The n-grams of each run of `characters`, or of the whole text if that set is empty.
struct GramTokenizer {
  GramSizes sizes;
  CharacterSet characters;
  void operator()(std::string_view text, Tokens& tokens) const;
};

using Tokenizer =
    std::variant<StandardTokenizer, WhitespaceTokenizer, LetterTokenizer, KeywordTokenizer, GramTokenizer>;

// Adds text[start, end) as a token, mending malformed bytes.
void add_token(std::string_view text, size_t start, size_t end, bool lower_case, Tokens& tokens);

}  // namespace warpdex
