// The later steps of analysis. Each filter rewrites a Tokens in place.
#pragma once

#include <variant>

#include "text/stop_words.hpp"
#include "text/tokenizers.hpp"

namespace warpdex {

// The simple mapping, which ignores context and language.
char32_t to_lower_case(char32_t code_point);

struct LowerCaseFilter {
  void operator()(Tokens& tokens) const;
};

struct AsciiFoldingFilter {
  bool keep_original = false;  // At the same position, after the folded term.
  void operator()(Tokens& tokens) const;
};

struct StopFilter {
  StopWords words;
  bool ignore_case = false;  // If so, `words` are in lower case.
  void operator()(Tokens& tokens) const;
};

// Removes a final 's.
struct PossessiveFilter {
  void operator()(Tokens& tokens) const;
};

struct PorterFilter {
  void operator()(Tokens& tokens) const;
};

// Replaces each word with its n-grams, which keep its position and offsets.
struct GramFilter {
  GramSizes sizes;
  bool keep_original = false;
  void operator()(Tokens& tokens) const;
};

using TokenFilter =
    std::variant<LowerCaseFilter, AsciiFoldingFilter, StopFilter, PossessiveFilter, PorterFilter, GramFilter>;

struct AnalysisChain {
  Tokenizer tokenizer;
  std::vector<TokenFilter> filters;
};

// The recipe of a built-in analyzer, with `stop_words` in place of its own if given. Throws InputError,
// listing the analyzers, for any other name.
AnalysisChain built_in_chain(std::string_view name, const StopWords* stop_words = nullptr);

}  // namespace warpdex
