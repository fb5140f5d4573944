#include "text/analyzer.hpp"

#include <warpdex/errors.hpp>

#include <array>
#include <map>
#include <ranges>

#include "text/token_filters.hpp"

namespace warpdex {
namespace {

constexpr auto kBuiltInNames =
    std::to_array<std::string_view>({"standard", "english", "whitespace", "keyword", "simple", "stop"});

bool multiplies_tokens(const TokenFilter& filter) {
  const auto* folding = std::get_if<AsciiFoldingFilter>(&filter);
  return std::holds_alternative<GramFilter>(filter) || (folding != nullptr && folding->keep_original);
}

void apply_filters(std::span<const TokenFilter> filters, Tokens& tokens) {
  for (const TokenFilter& filter : filters) std::visit([&](const auto& step) { step(tokens); }, filter);
}

// A Tokens that holds `term` alone, until this thread's next call.
Tokens& single_token(std::string_view term) {
  thread_local Tokens tokens;
  tokens.clear();
  KeywordTokenizer()(term, tokens);
  return tokens;
}

[[noreturn]] void refuse_name(std::string_view name) {
  std::string message = "unknown analyzer [" + std::string(name) + "]; the built-in ones are";
  for (const std::string_view known : kBuiltInNames) message.append(" [").append(known).append("]");
  throw InputError(message);
}

}  // namespace

AnalysisChain built_in_chain(std::string_view name, const StopWords* stop_words) {
  const StopFilter stop{.words = stop_words != nullptr ? *stop_words : StopWords(StopWords::english())};
  if (name == "standard" && stop_words != nullptr) return {StandardTokenizer(), {LowerCaseFilter(), stop}};
  if (name == "standard") return {StandardTokenizer(), {LowerCaseFilter()}};
  if (name == "english") {
    return {StandardTokenizer(), {LowerCaseFilter(), PossessiveFilter(), stop, PorterFilter()}};
  }
  if (name == "whitespace") return {WhitespaceTokenizer(), {}};
  if (name == "keyword") return {KeywordTokenizer(), {}};
  if (name == "simple") return {LetterTokenizer(), {LowerCaseFilter()}};
  if (name == "stop") return {LetterTokenizer(), {LowerCaseFilter(), stop}};
  refuse_name(name);
}

struct Analyzer::State {
  std::string name;
  Tokenizer tokenizer;
  std::vector<TokenFilter> early;  // What `tokenize` applies: up to the last that multiplies tokens.
  std::vector<TokenFilter> late;   // What `filter` applies.
  std::vector<TokenFilter> normalizers;
};

Analyzer::Analyzer() : Analyzer(named("standard")) {}

Analyzer::Analyzer(std::string name, AnalysisChain chain) {
  auto state = std::make_shared<State>();
  state->name = std::move(name);
  state->tokenizer = std::move(chain.tokenizer);
  for (const TokenFilter& filter : chain.filters) {
    if (std::holds_alternative<LowerCaseFilter>(filter)) state->normalizers.emplace_back(LowerCaseFilter());
    if (std::holds_alternative<AsciiFoldingFilter>(filter))
      state->normalizers.emplace_back(AsciiFoldingFilter());
  }

  std::span<const TokenFilter> filters = chain.filters;
  auto* standard = std::get_if<StandardTokenizer>(&state->tokenizer);
  if (standard != nullptr && !filters.empty() && std::holds_alternative<LowerCaseFilter>(filters.front())) {
    standard->lower_case = true;
    filters = filters.subspan(1);
  }
  const auto split = std::ranges::find_if(filters | std::views::reverse, multiplies_tokens).base();
  state->early.assign(filters.begin(), split);
  state->late.assign(split, filters.end());
  state_ = std::move(state);
}

Analyzer Analyzer::named(std::string_view name) {
  static const auto kBuiltIn = [] {
    std::map<std::string_view, Analyzer> analyzers;
    for (const std::string_view known : kBuiltInNames) {
      analyzers.emplace(known, Analyzer(std::string(known), built_in_chain(known)));
    }
    return analyzers;
  }();
  const auto found = kBuiltIn.find(name);
  if (found == kBuiltIn.end()) refuse_name(name);
  return found->second;
}

const std::string& Analyzer::name() const { return state_->name; }

void Analyzer::analyze(std::string_view text, Tokens& tokens) const {
  tokenize(text, tokens);
  apply_filters(state_->late, tokens);
}

void Analyzer::tokenize(std::string_view text, Tokens& tokens) const {
  tokens.clear();
  std::visit([&](const auto& tokenizer) { tokenizer(text, tokens); }, state_->tokenizer);
  apply_filters(state_->early, tokens);
}

bool Analyzer::filter(std::string& term) const {
  if (state_->late.empty()) return true;
  Tokens& tokens = single_token(term);
  apply_filters(state_->late, tokens);
  if (tokens.empty()) return false;
  term = tokens.term(0);
  return true;
}

bool Analyzer::stacks_tokens() const { return !state_->early.empty(); }

std::string Analyzer::normalize(std::string_view term) const {
  Tokens& tokens = single_token(term);
  apply_filters(state_->normalizers, tokens);
  return std::string(tokens.term(0));
}

}  // namespace warpdex
