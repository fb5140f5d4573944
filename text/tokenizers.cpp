#include "text/tokenizers.hpp"

#include <unicode/uchar.h>

#include <limits>

#include "text/grams.hpp"
#include "text/token_filters.hpp"
#include "text/utf8.hpp"

namespace warpdex {
namespace {

constexpr size_t kNoLimit = std::numeric_limits<size_t>::max();

bool is_whitespace(char32_t c) {
  return c <= U' ' || c >= 0x80 ? u_isWhitespace(static_cast<UChar32>(c)) != 0 : false;
}

// Calls visit(start, end) for each run of characters that belong, cut once it reaches `max_units`.
template <class Belongs, class Visit>
void for_each_run(std::string_view text, size_t max_units, const Belongs& belongs, const Visit& visit) {
  size_t start = 0;
  size_t units = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t before = at;
    const char32_t code_point = next_code_point(text, at);
    if (belongs(code_point)) {
      units += utf16_units(code_point);
      if (units < max_units) continue;
      visit(start, at);
    } else if (units > 0) {
      visit(start, before);
    }
    start = at;
    units = 0;
  }
  if (units > 0) visit(start, text.size());
}

}  // namespace

void add_token(std::string_view text, size_t start, size_t end, bool lower_case, Tokens& tokens) {
  std::string_view term = text.substr(start, end - start);
  if (lower_case || !is_ascii(term)) {
    thread_local std::string recoded;
    recoded.clear();
    for (size_t at = 0; at < term.size();) {
      const char32_t code_point = next_code_point(term, at);
      append_code_point(recoded, lower_case ? to_lower_case(code_point) : code_point);
    }
    term = recoded;
  }
  tokens.add(tokens.store(term), term.size(), start, end);
}

bool CharacterSet::contains(char32_t code_point) const {
  return (U_GET_GC_MASK(static_cast<UChar32>(code_point)) & categories) != 0 ||
         (whitespace && is_whitespace(code_point)) || others.contains(code_point);
}

void WhitespaceTokenizer::operator()(std::string_view text, Tokens& tokens) const {
  for_each_run(
      text, max_length, [](char32_t c) { return !is_whitespace(c); },
      [&](size_t start, size_t end) { add_token(text, start, end, false, tokens); });
}

void LetterTokenizer::operator()(std::string_view text, Tokens& tokens) const {
  for_each_run(
      text, kMaxTokenLength, [](char32_t c) { return u_isalpha(static_cast<UChar32>(c)) != 0; },
      [&](size_t start, size_t end) { add_token(text, start, end, false, tokens); });
}

void KeywordTokenizer::operator()(std::string_view text, Tokens& tokens) const {
  add_token(text, 0, text.size(), false, tokens);
}

void GramTokenizer::operator()(std::string_view text, Tokens& tokens) const {
  const bool everything = characters.categories == 0 && !characters.whitespace && characters.others.empty();
  for_each_run(
      text, kNoLimit, [&](char32_t c) { return everything || characters.contains(c); },
      [&](size_t run, size_t run_end) {
        for_each_gram(text.substr(run, run_end - run), sizes, [&](size_t start, size_t end) {
          add_token(text, run + start, run + end, false, tokens);
        });
      });
}

}  // namespace warpdex
