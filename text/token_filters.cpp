#include "text/token_filters.hpp"

#include <unicode/uchar.h>

#include "text/ascii_folding.hpp"
#include "text/grams.hpp"
#include "text/porter_stemmer.hpp"
#include "text/utf8.hpp"

namespace warpdex {
namespace {

using Token = Tokens::Token;

void lower_case(std::string_view term, std::string& lowered) {
  lowered.clear();
  for (size_t at = 0; at < term.size();) append_code_point(lowered, to_lower_case(next_code_point(term, at)));
}

Token with_term(Token token, std::string_view term, Tokens& tokens) {
  token.offset = tokens.store(term);
  token.size = static_cast<uint32_t>(term.size());
  return token;
}

// Empties the list and returns what it held, for a filter that may turn one token into several.
std::span<const Token> take_all(Tokens& tokens) {
  thread_local std::vector<Token> taken;
  taken.swap(tokens.list());
  tokens.list().clear();
  return taken;
}

// Without a branch, as stop words come at random.
template <class Unwanted>
void remove_tokens(Tokens& tokens, const Unwanted& unwanted) {
  std::vector<Token>& list = tokens.list();
  size_t kept = 0;
  for (const Token token : list) {
    list[kept] = token;
    kept += static_cast<size_t>(!unwanted(tokens.term(token)));
  }
  list.resize(kept);
}

}  // namespace

char32_t to_lower_case(char32_t code_point) {
  if (code_point >= 0x80) return static_cast<char32_t>(u_tolower(static_cast<UChar32>(code_point)));
  return code_point >= U'A' && code_point <= U'Z' ? code_point + 0x20 : code_point;
}

void LowerCaseFilter::operator()(Tokens& tokens) const {
  thread_local std::string lowered;
  for (Token& token : tokens.list()) {
    if (is_ascii(tokens.term(token))) {
      for (char& letter : std::span(tokens.buffer() + token.offset, token.size)) {
        letter = static_cast<char>(to_lower_case(letter));
      }
    } else {
      lower_case(tokens.term(token), lowered);
      token = with_term(token, lowered, tokens);
    }
  }
}

void AsciiFoldingFilter::operator()(Tokens& tokens) const {
  thread_local std::string folded;
  for (const Token& token : take_all(tokens)) {
    if (!is_ascii(tokens.term(token))) {
      fold_to_ascii(tokens.term(token), folded);
      if (folded != tokens.term(token)) {
        tokens.list().push_back(with_term(token, folded, tokens));
        if (!keep_original) continue;
      }
    }
    tokens.list().push_back(token);
  }
}

void StopFilter::operator()(Tokens& tokens) const {
  if (!ignore_case) {
    remove_tokens(tokens, [&](std::string_view term) { return words.contains(term); });
    return;
  }
  thread_local std::string lowered;
  remove_tokens(tokens, [&](std::string_view term) {
    lower_case(term, lowered);
    const size_t size = lowered.size();
    lowered.append(Tokens::kPadding, ' ');
    return words.contains(std::string_view(lowered).substr(0, size));
  });
}

void PossessiveFilter::operator()(Tokens& tokens) const {
  for (Token& token : tokens.list()) {
    std::string_view term = tokens.term(token);
    // Letters have bit 6 set and no apostrophe ends with such a byte, so nearly all terms leave here.
    if (term.size() < 2 || (term[term.size() - 2] & 0x40) != 0) continue;
    if (term.back() != 's' && term.back() != 'S') continue;
    term.remove_suffix(1);
    for (const std::string_view apostrophe : {"'", "\u2019", "\uFF07"}) {
      if (term.ends_with(apostrophe)) token.size = static_cast<uint32_t>(term.size() - apostrophe.size());
    }
  }
}

void PorterFilter::operator()(Tokens& tokens) const {
  for (Token& token : tokens.list()) {
    token.size = static_cast<uint32_t>(porter_stem({tokens.buffer() + token.offset, token.size}));
  }
}

void GramFilter::operator()(Tokens& tokens) const {
  thread_local std::string word;
  for (const Token& token : take_all(tokens)) {
    word = tokens.term(token);
    for_each_gram(word, sizes, [&](size_t start, size_t end) {
      tokens.list().push_back(with_term(token, std::string_view(word).substr(start, end - start), tokens));
    });
    const size_t length = count_code_points(word);
    if (keep_original && (length < sizes.shortest || length > sizes.longest)) tokens.list().push_back(token);
  }
}

}  // namespace warpdex
