#include "query/language/query_string_lexer.hpp"

#include <warpdex/limits.hpp>

#include "text/json_options.hpp"
#include "text/utf8.hpp"

namespace warpdex {
namespace {

using Kind = Lexeme::Kind;

std::string unescaped(std::string_view raw) {
  std::string text;
  for (size_t at = 0; at < raw.size(); ++at)
    text += raw[at] == '\\' && at + 1 < raw.size() ? raw[++at] : raw[at];
  return text;
}

class Lexer {
 public:
  explicit Lexer(std::string_view query) : query_(query) {}

  Lexeme next() {
    skip_spaces();
    Lexeme lexeme;
    lexeme.offset = at_;
    if (at_ < query_.size()) lexeme.kind = read(lexeme);
    return lexeme;
  }

 private:
  Kind read(Lexeme& lexeme) {
    const char first = query_[at_];
    if (!ends_word(first) && first != '+' && first != '-') return read_word(lexeme);
    ++at_;
    switch (first) {
      case '+':
      case '-':
      case '!':
        if (space_size() == 0) return first == '+' ? Kind::kPlus : Kind::kNot;
        lexeme.text = first;  // Before a space it is no operator.
        return Kind::kWord;
      case '(':
        return Kind::kOpen;
      case ')':
        return Kind::kClose;
      case ':':
        return Kind::kColon;
      case '^':
        lexeme.text = take_until([](char byte) { return byte != '.' && (byte < '0' || byte > '9'); });
        return Kind::kBoost;
      case '~':
        lexeme.text = take_until(ends_word);
        return Kind::kTilde;
      case '"':
        lexeme.text = read_quoted();
        return Kind::kPhrase;
      case '[':
      case '{':
        read_range(lexeme, first == '[');
        return Kind::kRange;
      case '/':
        refuse_query_string(query_, at_ - 1, "regular expressions are not supported; escape a slash as \\/");
      default:
        refuse_query_string(query_, at_ - 1, "this bracket closes nothing");
    }
  }

  static bool ends_word(char byte) { return std::string_view("!():^[]\"{}~/").contains(byte); }

  [[nodiscard]] size_t space_size() const {
    const std::string_view rest = query_.substr(at_);
    if (rest.starts_with("\u3000")) return 3;
    return rest.substr(0, 1).find_first_of(" \t\n\r") == 0 ? 1 : 0;
  }

  void skip_spaces() {
    while (const size_t size = space_size()) at_ += size;
  }

  // Up to a space or a byte that `stops`, neither escaped.
  template <class Stops>
  std::string_view take_until(const Stops& stops, bool spaces_stop = true) {
    const size_t start = at_;
    for (; at_ < query_.size() && !stops(query_[at_]); ++at_) {
      if (spaces_stop && space_size() > 0) break;
      if (query_[at_] != '\\') continue;
      if (++at_ == query_.size()) refuse_query_string(query_, at_ - 1, "this backslash escapes nothing");
    }
    return query_.substr(start, at_ - start);
  }

  Kind read_word(Lexeme& lexeme) {
    size_t wildcards = 0;
    size_t last_wildcard = 0;
    const std::string_view raw = take_until([&](char byte) {
      if (byte == '*' || byte == '?') {
        ++wildcards;
        last_wildcard = at_;
      }
      return ends_word(byte);
    });
    if (raw == "AND" || raw == "&&") return Kind::kAnd;
    if (raw == "OR" || raw == "||") return Kind::kOr;
    if (raw == "NOT") return Kind::kNot;
    if (wildcards == 1 && last_wildcard + 1 == at_ && raw.size() > 1 && raw.back() == '*') {
      lexeme.text = unescaped(raw.substr(0, raw.size() - 1));
      return Kind::kPrefix;
    }
    lexeme.text = wildcards == 0 ? unescaped(raw) : raw;
    return wildcards == 0 ? Kind::kWord : Kind::kPattern;
  }

  // From just past the opening quote.
  std::string read_quoted() {
    const size_t opening = at_ - 1;
    const std::string_view raw = take_until([](char byte) { return byte == '"'; }, false);
    if (at_ == query_.size()) refuse_query_string(query_, opening, "this quote is never closed");
    ++at_;
    return unescaped(raw);
  }

  std::string read_range_part() {
    skip_spaces();
    if (!query_.substr(at_).starts_with('"')) {
      return unescaped(take_until([](char byte) { return byte == ']' || byte == '}'; }));
    }
    ++at_;
    return read_quoted();
  }

  void read_range(Lexeme& lexeme, bool includes_lower) {
    const std::string lower = read_range_part();
    const std::string joint = read_range_part();
    const std::string upper = read_range_part();
    skip_spaces();
    if (joint != "TO" || upper.empty() || query_.substr(at_, 1).find_first_of("]}") != 0) {
      refuse_query_string(query_, lexeme.offset, "a range is written [1 TO 5]");
    }
    if (lower != "*") lexeme.lower = {.value = lower, .inclusive = includes_lower};
    if (upper != "*") lexeme.upper = {.value = upper, .inclusive = query_[at_] == ']'};
    ++at_;
  }

  std::string_view query_;
  size_t at_ = 0;
};

}  // namespace

std::vector<Lexeme> split_query_string(std::string_view query) {
  Lexer lexer(query);
  std::vector<Lexeme> lexemes;
  do {
    if (lexemes.size() > limits::kQueryClauses) {
      throw InputError("[query_string] has more than the limit of " + std::to_string(limits::kQueryClauses) +
                       " words and operators");
    }
    lexemes.push_back(lexer.next());
  } while (lexemes.back().kind != Kind::kEnd);
  return lexemes;
}

void refuse_query_string(std::string_view query, size_t offset, std::string_view reason) {
  throw ParsingError("cannot read the query string " + bracketed(query) + " at character " +
                     std::to_string(count_code_points(query.substr(0, offset)) + 1) + ": " +
                     std::string(reason));
}

}  // namespace warpdex
