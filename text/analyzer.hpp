// Turns text into terms, token for token as Lucene 10 does.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "text/tokens.hpp"

namespace warpdex {

struct AnalysisChain;

// Immutable, cheap to copy and thread-safe. Text is UTF-8; a malformed byte counts as U+FFFD.
class Analyzer {
 public:
  // The `standard` analyzer.
  Analyzer();
  Analyzer(std::string name, AnalysisChain chain);

  // A built-in analyzer. Throws InputError, listing them, for any other name.
  static Analyzer named(std::string_view name);

  [[nodiscard]] const std::string& name() const;

  // Replaces the contents of `tokens`.
  void analyze(std::string_view text, Tokens& tokens) const;

  // `analyze` in two steps, for callers that cache by surface form. `tokenize` stops before the closing run
  // of filters that turn one term into at most one, and `filter` applies those to any of its tokens, in
  // place. A token for which `filter` returns false is dropped; the others keep their positions.
  void tokenize(std::string_view text, Tokens& tokens) const;
  [[nodiscard]] bool filter(std::string& term) const;

  // Applies only the filters that work character by character: for prefix, wildcard and fuzzy input.
  [[nodiscard]] std::string normalize(std::string_view term) const;

  // Whether two tokens can share a position.
  [[nodiscard]] bool stacks_tokens() const;

  // Whether two analyzers are copies of one.
  friend bool operator==(const Analyzer&, const Analyzer&) = default;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace warpdex
