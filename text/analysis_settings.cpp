#include "text/analysis_settings.hpp"

#include <unicode/uchar.h>

#include <nlohmann/json.hpp>

#include "text/json_options.hpp"
#include "text/token_filters.hpp"
#include "text/utf8.hpp"

namespace warpdex {
namespace {

using nlohmann::json;

std::optional<StopWords> read_stop_words(JsonOptions& options, bool ignore_case) {
  if (options.find("stopwords") == nullptr) return std::nullopt;
  std::vector<std::string> words;
  for (const std::string& word : options.texts("stopwords")) {
    if (word == "_english_") {
      std::ranges::copy(StopWords::english(), std::back_inserter(words));
    } else if (word.size() <= 2 || !word.starts_with('_') || !word.ends_with('_')) {
      words.push_back(ignore_case ? Analyzer().normalize(word) : word);
    } else if (word != "_none_") {
      options.refuse("stopwords", "does not support " + bracketed(word) + "; list the words instead");
    }
  }
  return StopWords(std::move(words));
}

std::optional<GramSizes> read_gram_sizes(std::string_view type, JsonOptions& options) {
  if (type != "ngram" && type != "edge_ngram") return std::nullopt;
  const GramSizes sizes{.shortest = options.count("min_gram", 1).value_or(1),
                        .longest = options.count("max_gram", 1).value_or(2),
                        .prefixes_only = type == "edge_ngram"};
  if (sizes.shortest > sizes.longest) options.refuse("min_gram", "must not exceed [max_gram]");
  return sizes;
}

CharacterSet read_token_characters(JsonOptions& options) {
  CharacterSet set;
  const std::string custom = options.text("custom_token_chars").value_or("");
  for (const std::string& name : options.texts("token_chars")) {
    if (name == "letter") {
      set.categories |= U_GC_L_MASK;
    } else if (name == "digit") {
      set.categories |= U_GC_ND_MASK;
    } else if (name == "punctuation") {
      set.categories |= U_GC_P_MASK;
    } else if (name == "symbol") {
      set.categories |= U_GC_S_MASK;
    } else if (name == "whitespace") {
      set.whitespace = true;
    } else if (name == "custom") {
      if (custom.empty()) options.refuse("token_chars", "has [custom], which needs [custom_token_chars]");
      for (size_t at = 0; at < custom.size();) set.others.push_back(next_code_point(custom, at));
    } else {
      options.refuse("token_chars", "does not support " + bracketed(name));
    }
  }
  return set;
}

uint32_t read_max_length(JsonOptions& options) {
  return options.count("max_token_length", 1).value_or(kMaxTokenLength);
}

AnalysisChain read_tokenizer(const std::string& type, JsonOptions& options) {
  if (type == "standard") return {StandardTokenizer{.max_length = read_max_length(options)}, {}};
  if (type == "whitespace") return {WhitespaceTokenizer{.max_length = read_max_length(options)}, {}};
  if (type == "letter") return {LetterTokenizer(), {}};
  if (type == "lowercase") return {LetterTokenizer(), {LowerCaseFilter()}};
  if (type == "keyword") {
    options.ignore({"buffer_size"});
    return {KeywordTokenizer(), {}};
  }
  if (const auto sizes = read_gram_sizes(type, options)) {
    return {GramTokenizer{.sizes = *sizes, .characters = read_token_characters(options)}, {}};
  }
  throw ParsingError("the tokenizer " + bracketed(type) + " is not supported");
}

TokenFilter read_filter(const std::string& type, JsonOptions& options) {
  const auto keep_original = [&] { return options.flag("preserve_original").value_or(false); };
  if (type == "lowercase") return LowerCaseFilter();
  if (type == "asciifolding") return AsciiFoldingFilter{.keep_original = keep_original()};
  if (type == "porter_stem") return PorterFilter();
  if (type == "stemmer") {
    const char* key = options.find("name") != nullptr ? "name" : "language";
    if (options.choice(key, {"english", "porter", "possessive_english"}) == 2) return PossessiveFilter();
    return PorterFilter();
  }
  if (type == "stop") {
    options.expect("remove_trailing", "true");
    const bool ignore_case = options.flag("ignore_case").value_or(false);
    return StopFilter{
        .words = read_stop_words(options, ignore_case).value_or(StopWords(StopWords::english())),
        .ignore_case = ignore_case};
  }
  if (const auto sizes = read_gram_sizes(type, options)) {
    options.expect("side", "front");
    return GramFilter{.sizes = *sizes, .keep_original = keep_original()};
  }
  throw ParsingError("the token filter " + bracketed(type) + " is not supported");
}

// Builds a tokenizer or filter from its definition among `defined`, or else the built-in one of that name.
template <class Read>
auto resolve(const json* defined, const std::string& name, const Read& read) {
  const json definition =
      defined != nullptr && defined->contains(name) ? defined->at(name) : json{{"type", name}};
  JsonOptions options(definition, name);
  auto part = read(scalar_text(options.require("type"), "type"), options);
  options.finish();
  return part;
}

AnalysisChain read_analyzer(JsonOptions& options, const json* tokenizers, const json* filters) {
  const std::string type = options.text("type").value_or("custom");
  if (type != "custom") {
    const bool has_stop_words = type == "standard" || type == "english" || type == "stop";
    const auto words = has_stop_words ? read_stop_words(options, false) : std::nullopt;
    AnalysisChain chain = built_in_chain(type, words ? &*words : nullptr);
    if (type == "standard") chain.tokenizer = StandardTokenizer{.max_length = read_max_length(options)};
    return chain;
  }
  if (!options.texts("char_filter").empty()) options.refuse("char_filter", "is not supported");
  options.expect("position_increment_gap", "100");
  AnalysisChain chain =
      resolve(tokenizers, scalar_text(options.require("tokenizer"), "tokenizer"), read_tokenizer);
  for (const std::string& name : options.texts("filter")) {
    chain.filters.push_back(resolve(filters, name, read_filter));
    // Used by its built-in name, this filter has a default of its own.
    if (name == "edge_ngram" && (filters == nullptr || !filters->contains(name))) {
      chain.filters.back() = GramFilter{.sizes = {.shortest = 1, .longest = 1, .prefixes_only = true}};
    }
  }
  return chain;
}

const json* find_definitions(JsonOptions& options, std::string_view kind) {
  const json* definitions = options.find(kind);
  if (definitions != nullptr && !definitions->is_object()) options.refuse(kind, "must be an object");
  return definitions;
}

}  // namespace

AnalysisSettings::AnalysisSettings(const json& analysis) {
  JsonOptions sections(analysis, "analysis");
  const json* tokenizers = find_definitions(sections, "tokenizer");
  const json* filters = find_definitions(sections, "filter");
  const json* analyzers = find_definitions(sections, "analyzer");
  sections.finish();
  if (analyzers == nullptr) return;
  for (const auto& [name, definition] : analyzers->items()) {
    JsonOptions options(definition, name);
    analyzers_.emplace(name, Analyzer(name, read_analyzer(options, tokenizers, filters)));
    options.finish();
  }
}

Analyzer AnalysisSettings::analyzer(std::string_view name) const {
  if (const auto own = analyzers_.find(name); own != analyzers_.end()) return own->second;
  if (name != "default" && name != "default_search") return Analyzer::named(name);
  const auto fallback = analyzers_.find("default");
  return fallback != analyzers_.end() ? fallback->second : Analyzer();
}

}  // namespace warpdex
