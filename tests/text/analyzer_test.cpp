// Every expected token here is what Lucene 10.3 or OpenSearch 3.5 gives.
#include "text/analyzer.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "tests/support/data.hpp"
#include "text/analysis_settings.hpp"
#include "text/utf8.hpp"
#include "text/word_break.hpp"

namespace warpdex {
namespace {

using Catch::Matchers::ContainsSubstring;
using Terms = std::vector<std::string>;

Terms terms_of(const Analyzer& analyzer, std::string_view text) {
  Tokens tokens;
  analyzer.analyze(text, tokens);
  Terms terms;
  for (size_t i = 0; i < tokens.size(); ++i) terms.emplace_back(tokens.term(i));
  return terms;
}

Terms standard(std::string_view text) { return terms_of(Analyzer(), text); }
Terms english(std::string_view text) { return terms_of(Analyzer::named("english"), text); }

// "term@position[start,end)" for each token, then the number of positions.
std::string layout(const Analyzer& analyzer, std::string_view text) {
  Tokens tokens;
  analyzer.analyze(text, tokens);
  std::ostringstream out;
  for (size_t i = 0; i < tokens.size(); ++i) {
    out << tokens.term(i) << '@' << tokens.position(i) << '[' << tokens.start(i) << ',' << tokens.end(i)
        << ") ";
  }
  out << tokens.positions();
  return out.str();
}

Analyzer custom(std::string_view analysis) {
  return AnalysisSettings(nlohmann::json::parse(analysis)).analyzer("a");
}

}  // namespace

TEST_CASE("The standard analyzer joins words as Unicode says", "[text]") {
  CHECK(standard("The U.S.A.'s wi-fi, don't!") == Terms{"the", "u.s.a", "s", "wi", "fi", "don't"});
  CHECK(standard("3.14 1,000;2 a.1 1.a a:b 1:2 R2D2") ==
        Terms{"3.14", "1,000;2", "a", "1", "1", "a", "a:b", "1", "2", "r2d2"});
  CHECK(standard("__init__ _ a_.b ___") == Terms{"__init__", "a_", "b"});
  CHECK(standard("bob@example.com/x") == Terms{"bob", "example.com", "x"});
  CHECK(standard("").empty());
}

TEST_CASE("The standard analyzer handles other scripts and emoji", "[text]") {
  CHECK(standard("東京タワー") == Terms{"東", "京", "タワー"});
  CHECK(standard("ひら 한국어 ภาษาไทย") == Terms{"ひ", "ら", "한국어", "ภาษาไทย"});
  CHECK(standard("ΟΔΟΣ İstanbul STRAẞE Ⱥ") == Terms{"οδοσ", "istanbul", "straße", "ⱥ"});
  CHECK(standard("צה\"ל ג'") == Terms{"צה\"ל", "ג'"});
  CHECK(standard("a👍🏽b ★ 🇫🇷🇩 👩\u200D💻 #\uFE0F\u20E3 #") ==
        Terms{"a", "👍🏽", "b", "★", "🇫🇷", "👩\u200D💻", "#\uFE0F\u20E3"});
  CHECK(standard("co\u00ADop e\u0301 \u0301") == Terms{"co\u00ADop", "e\u0301"});
}

TEST_CASE("Long words are cut at 255 UTF-16 units", "[text]") {
  const std::string piece(255, 'a');
  CHECK(standard(piece + piece + "a") == Terms{piece, piece, "a"});
  CHECK(standard(piece.substr(1) + "𝐚") == Terms{piece.substr(1), "𝐚"});
  CHECK(standard(std::string(1000, '_') + "a") == Terms{std::string(254, '_') + "a"});
  CHECK(terms_of(Analyzer::named("whitespace"), piece + "b c") == Terms{piece, "b", "c"});
}

TEST_CASE("Malformed bytes never reach a term", "[text]") {
  CHECK(standard("ab\xFFxy\xE2\x82") == Terms{"ab", "xy"});
  CHECK(terms_of(Analyzer::named("keyword"), "a\xFF") == Terms{"a\uFFFD"});
}

TEST_CASE("The vector path agrees with the word-break rules alone", "[text]") {
  const Terms pieces{"a",  "b", "7", "_", ".", ",", ":",      ";",      "'",
                     "\"", " ", "#", "é", "’", "א", "\u0301", "\u20E3", "字"};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    const size_t choices = 3 + random() % (pieces.size() - 2);
    for (size_t count = random() % 400; count > 0; --count) text += pieces[random() % choices];
    Terms expected;
    for (size_t at = 0; at < text.size();) {
      if (const size_t size = match_word(std::string_view(text).substr(at), 255); size > 0) {
        expected.push_back(text.substr(at, size));
        at += size;
      } else {
        next_code_point(text, at);
      }
    }
    INFO(text);
    REQUIRE(standard(text) == expected);
  }
}

TEST_CASE("Words break where Unicode's test file says", "[text]") {
  std::ifstream file(testing::data_path("analysis/WordBreakTest.txt"));
  // The file's samples of letters, digits and katakana. Lucene treats emoji in its own way.
  const std::u32string in_words = U"Aab\u05D0\u0627\u0646\u064A\u0671\u0710013\u3031";
  const std::u32string emoji = U"\u231A\u2701\U0001F1E6\U0001F1E7\U0001F476\U0001F6D1\U0001F3FF";
  size_t cases = 0;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    std::string text;
    std::string segment;
    Terms expected;
    bool is_word = false;
    bool has_emoji = false;
    for (std::string word; words >> word;) {
      if (word == "÷") {
        if (std::exchange(is_word, false)) expected.push_back(Analyzer().normalize(segment));
        text += std::exchange(segment, "");
      } else if (word != "×") {
        const auto code_point = static_cast<char32_t>(std::stoul(word, nullptr, 16));
        append_code_point(segment, code_point);
        is_word |= in_words.contains(code_point);
        has_emoji |= emoji.contains(code_point);
      }
    }
    if (text.empty() || has_emoji) continue;
    INFO(line);
    CHECK(standard(text) == expected);
    ++cases;
  }
  CHECK(cases > 1400);
}

TEST_CASE("The english analyzer removes possessives and stop words, and stems", "[text]") {
  CHECK(english("The dog's JAMES’S it's") == Terms{"dog", "jame"});
  CHECK(english("caresses ponies agreed feed hopping falling filing sized happy sky") ==
        Terms{"caress", "poni", "agre", "feed", "hop", "fall", "file", "size", "happi", "sky"});
  CHECK(english("relational generalizations hopefulness adoption controlling probate rate") ==
        Terms{"relat", "gener", "hope", "adopt", "control", "probat", "rate"});
  CHECK(english("analogy possibly us ies") == Terms{"analog", "possibl", "us", "i"});
  CHECK(english("és cafés aññing bañing") == Terms{"és", "café", "añ", "bañe"});
}

TEST_CASE("Tokens know their positions and offsets", "[text]") {
  CHECK(layout(Analyzer::named("english"), "The café's in Paris of") == "café@1[4,11) pari@3[15,20) 5");
  CHECK(layout(Analyzer::named("whitespace"), " A-b\tc\u00A0d\u2003e") ==
        "A-b@0[1,4) c\u00A0d@1[5,9) e@2[12,13) 3");
  CHECK(layout(Analyzer::named("keyword"), "") == "@0[0,0) 1");
  CHECK(layout(Analyzer::named("stop"), "The R2D2") == "r@1[4,5) d@2[6,7) 3");
}

TEST_CASE("Analysis in two steps gives the same terms", "[text]") {
  const std::string_view text = "The Quick foxes' owner's Café is running";
  const Analyzer stacking =
      custom(R"({"analyzer": {"a": {"tokenizer": "standard", "filter": ["lowercase", "ngram", "stop"]}}})");
  for (const Analyzer& analyzer : {Analyzer(), Analyzer::named("english"), stacking}) {
    Tokens tokens;
    analyzer.tokenize(text, tokens);
    Terms terms;
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (std::string term(tokens.term(i)); analyzer.filter(term)) terms.push_back(term);
    }
    CHECK(terms == terms_of(analyzer, text));
    CHECK(analyzer.stacks_tokens() == (analyzer == stacking));
  }
}

TEST_CASE("Custom analyzers combine a tokenizer with filters", "[text]") {
  const Analyzer folding = custom(R"({
    "filter": {"few": {"type": "stop", "stopwords": ["LE", "notwithstanding"], "ignore_case": true}},
    "analyzer": {"a": {"tokenizer": "whitespace", "filter": ["few", "asciifolding", "lowercase", "porter_stem"]}}})");
  CHECK(terms_of(folding, "Le Œuvres notwithstanding Straße the") == Terms{"oeuvr", "strass", "the"});
  CHECK(folding.normalize("Œuvres") == "oeuvres");

  CHECK(layout(custom(R"({
    "filter": {"f": {"type": "edge_ngram", "min_gram": "2", "max_gram": 3, "preserve_original": true}},
    "analyzer": {"a": {"tokenizer": "standard", "filter": "f"}}})"),
               "a éclat") == "a@0[0,1) éc@1[2,8) écl@1[2,8) éclat@1[2,8) 2");
  CHECK(layout(custom(R"({
    "tokenizer": {"t": {"type": "ngram", "min_gram": 2, "max_gram": 3, "token_chars": ["letter"]}},
    "analyzer": {"a": {"tokenizer": "t"}}})"),
               "abc 1 d") == "ab@0[0,2) abc@1[0,3) bc@2[1,3) 3");
}

TEST_CASE("An index's default analyzers fall back on one another", "[text]") {
  CHECK(AnalysisSettings().analyzer("default_search") == Analyzer());
  const AnalysisSettings settings(
      nlohmann::json::parse(R"({"analyzer": {"default": {"type": "english", "stopwords": "_none_"}}})"));
  CHECK(terms_of(settings.analyzer("default_search"), "the foxes") == Terms{"the", "fox"});
}

TEST_CASE("Unsupported analysis is refused by name", "[text]") {
  CHECK_THROWS_WITH(Analyzer::named("french"),
                    ContainsSubstring("[french]") && ContainsSubstring("[english]"));
  for (
      const auto& [analysis, name] : std::vector<std::pair<std::string, std::string>>{
          {R"({"analyzer": {"a": {"tokenizer": "pattern"}}})", "[pattern]"},
          {R"({"analyzer": {"a": {"tokenizer": "standard", "filter": ["shingle"]}}})", "[shingle]"},
          {R"({"analyzer": {"a": {"tokenizer": "standard", "char_filter": ["html_strip"]}}})",
           "[char_filter]"},
          {R"({"analyzer": {"a": {"type": "english", "stem_exclusion": ["x"]}}})", "[stem_exclusion]"},
          {R"({"analyzer": {"a": {"type": "stop", "stopwords": "_french_"}}})", "[_french_]"},
          {R"({"tokenizer": {"t": {"type": "ngram", "min_gram": 3}}, "analyzer": {"a": {"tokenizer": "t"}}})",
           "[min_gram]"},
          {R"({"normalizer": {}})", "[normalizer]"}}) {
    CHECK_THROWS_WITH(custom(analysis), ContainsSubstring(name));
  }
}

}  // namespace warpdex
