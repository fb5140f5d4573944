#include "text/word_break.hpp"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <atomic>
#include <bit>

#include "text/utf8.hpp"

namespace warpdex {
namespace {

// The Word_Break property, less the distinctions that no rule needs.
enum Break : uint8_t {
  kOther,
  kLetter,
  kHebrew,
  kDigit,
  kKatakana,
  kConnector,
  kMidLetter,
  kMidDigit,
  kMidEither,
  kSingleQuote,
  kDoubleQuote,
  kExtend,
};

// Tokens that Lucene keeps although the annex leaves them to others.
enum Script : uint8_t { kUnknown, kPlain, kIdeograph, kUnspaced, kPictograph };

struct Character {
  Break word : 4;
  Script script : 4;
};

constexpr char32_t kJoiner = 0x200D;
constexpr char32_t kKeycap = 0x20E3;
constexpr char32_t kAsText = 0xFE0E;
constexpr char32_t kAsEmoji = 0xFE0F;
constexpr char32_t kTagEnd = 0xE007F;
constexpr bool is_skin_tone(char32_t c) { return c >= 0x1F3FB && c <= 0x1F3FF; }
constexpr bool is_flag_half(char32_t c) { return c >= 0x1F1E6 && c <= 0x1F1FF; }
constexpr bool is_tag(char32_t c) { return c >= 0xE0020 && c < kTagEnd; }

// Characters whose properties Unicode has changed since 12.1, as they were then.
struct Revision {
  char32_t first;
  char32_t last;
  Break word;
  Script script;
};
constexpr auto kRevisions = std::to_array<Revision>({
    {0xB8, 0xB8, kOther, kPlain},
    {0x2E5, 0x2EB, kOther, kPlain},
    {0x55A, 0x55A, kOther, kPlain},
    {0x55F, 0x55F, kOther, kPlain},
    {0x58A, 0x58A, kOther, kPlain},
    {0x600, 0x605, kExtend, kPlain},
    {0x6DD, 0x6DD, kExtend, kPlain},
    {0x70F, 0x70F, kExtend, kPlain},
    {0x8E2, 0x8E2, kExtend, kPlain},
    {0x19DA, 0x19DA, kOther, kUnspaced},
    {0x2388, 0x2388, kOther, kPictograph},
    {0x2605, 0x2605, kOther, kPictograph},
    {0x2607, 0x2612, kOther, kPictograph},
    {0x2614, 0x2685, kOther, kPictograph},
    {0x2690, 0x2705, kOther, kPictograph},
    {0x2708, 0x2712, kOther, kPictograph},
    {0x2765, 0x2767, kOther, kPictograph},
    {0xA708, 0xA716, kOther, kPlain},
    {0xFE10, 0xFE10, kMidDigit, kPlain},
    {0xFE14, 0xFE14, kMidDigit, kPlain},
    {0x110BD, 0x110BD, kExtend, kPlain},
    {0x110CD, 0x110CD, kExtend, kPlain},
    {0x16FE2, 0x16FE2, kOther, kPlain},
    {0x1F000, 0x1F0FF, kOther, kPictograph},
    {0x1F10D, 0x1F10F, kOther, kPictograph},
    {0x1F12F, 0x1F12F, kOther, kPictograph},
    {0x1F16C, 0x1F16F, kOther, kPictograph},
    {0x1F1AD, 0x1F1AD, kOther, kPictograph},
    {0x1F260, 0x1F3FA, kOther, kPictograph},
    {0x1F400, 0x1F53D, kOther, kPictograph},
    {0x1F546, 0x1F64F, kOther, kPictograph},
    {0x1F680, 0x1F6FF, kOther, kPictograph},
    {0x1F774, 0x1F77F, kOther, kPictograph},
    {0x1F7D5, 0x1F7FF, kOther, kPictograph},
    {0x1F8AE, 0x1F8FF, kOther, kPictograph},
    {0x1FA00, 0x1FFFD, kOther, kPictograph},
});

Break break_property(UChar32 c) {
  switch (u_getIntPropertyValue(c, UCHAR_WORD_BREAK)) {
    case U_WB_ALETTER:
      return kLetter;
    case U_WB_HEBREW_LETTER:
      return kHebrew;
    case U_WB_NUMERIC:
      return kDigit;
    case U_WB_KATAKANA:
      return kKatakana;
    case U_WB_EXTENDNUMLET:
      return kConnector;
    case U_WB_MIDLETTER:
      return kMidLetter;
    case U_WB_MIDNUM:
      return kMidDigit;
    case U_WB_MIDNUMLET:
      return kMidEither;
    case U_WB_SINGLE_QUOTE:
      return kSingleQuote;
    case U_WB_DOUBLE_QUOTE:
      return kDoubleQuote;
    case U_WB_EXTEND:
    case U_WB_FORMAT:
    case U_WB_ZWJ:
      return kExtend;
    default:
      return kOther;
  }
}

Character ask_icu(char32_t code_point) {
  for (const Revision& revision : kRevisions) {
    if (code_point >= revision.first && code_point <= revision.last) return {revision.word, revision.script};
  }
  const auto c = static_cast<UChar32>(code_point);
  const bool pictograph = u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC) != 0;
  std::array<uint8_t, U_MAX_VERSION_LENGTH> age{};
  u_charAge(c, age.data());
  if (age[0] == 0 || age[0] > 12) return {kOther, pictograph ? kPictograph : kPlain};

  const Break word = break_property(c);
  const int script = u_getIntPropertyValue(c, UCHAR_SCRIPT);
  if (pictograph) return {word, kPictograph};
  if (script == USCRIPT_HAN || script == USCRIPT_HIRAGANA) return {word, kIdeograph};
  return {word, u_getIntPropertyValue(c, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT ? kUnspaced : kPlain};
}

// Answers are remembered as they are needed, so a short-lived process builds no table.
Character classify(char32_t code_point) {
  static std::array<std::atomic<uint8_t>, 0x110000> known;
  auto character = std::bit_cast<Character>(known[code_point].load(std::memory_order_relaxed));
  if (character.script == kUnknown) [[unlikely]] {
    character = ask_icu(code_point);
    known[code_point].store(std::bit_cast<uint8_t>(character), std::memory_order_relaxed);
  }
  return character;
}

// Walks the characters that the scanner may see. Past them it stands on a space.
class Cursor {
 public:
  Cursor(std::string_view text, size_t max_units) : text_(text), units_left_(max_units) { advance(); }

  [[nodiscard]] char32_t code_point() const { return code_point_; }
  [[nodiscard]] Break word() const { return character_.word; }
  [[nodiscard]] Script script() const { return character_.script; }
  [[nodiscard]] size_t offset() const { return offset_; }

  void advance() {
    offset_ = next_;
    code_point_ = next_ < text_.size() ? next_code_point(text_, next_) : U' ';
    if (utf16_units(code_point_) > units_left_) code_point_ = U' ';
    units_left_ -= std::min(units_left_, utf16_units(code_point_));
    character_ = classify(code_point_);
  }

  // Steps over a character and the marks that cling to it.
  void advance_cluster() {
    advance();
    while (word() == kExtend) advance();
  }

  // Whether this is a mark that an emoji absorbs: any but the two presentation selectors.
  [[nodiscard]] bool on_emoji_mark() const {
    return word() == kExtend && code_point_ != kAsText && code_point_ != kAsEmoji;
  }

 private:
  std::string_view text_;
  size_t units_left_;
  size_t offset_ = 0;
  size_t next_ = 0;
  char32_t code_point_ = 0;
  Character character_{};
};

// What the word so far ends with. From kInLetters on, it is a token as it stands.
enum State : uint8_t {
  kDead,
  kLeading,
  kNeedsLetter,
  kNeedsDigit,
  kNeedsHebrew,
  kInLetters,
  kInHebrew,
  kInDigits,
  kInKatakana,
  kAfterConnector,
  kAfterHebrewQuote,
  kAfterHebrewPair,
  kStates,
};

// Rules WB5 to WB13b.
constexpr auto kTransitions = [] {
  std::array<std::array<State, kExtend + 1>, kStates> next{};
  for (const State state :
       {kLeading, kInLetters, kInHebrew, kInDigits, kAfterConnector, kAfterHebrewQuote, kAfterHebrewPair}) {
    next[state][kLetter] = kInLetters;
    next[state][kHebrew] = kInHebrew;
    next[state][kDigit] = kInDigits;
    next[state][kConnector] = kAfterConnector;
  }
  next[kLeading][kConnector] = kLeading;
  next[kInKatakana][kConnector] = kAfterConnector;
  for (const State state : {kLeading, kInKatakana, kAfterConnector}) next[state][kKatakana] = kInKatakana;
  for (const Break middle : {kMidLetter, kMidEither, kSingleQuote}) {
    next[kInLetters][middle] = next[kInHebrew][middle] = kNeedsLetter;
  }
  for (const Break middle : {kMidDigit, kMidEither, kSingleQuote}) next[kInDigits][middle] = kNeedsDigit;
  next[kInHebrew][kSingleQuote] = kAfterHebrewQuote;
  next[kInHebrew][kDoubleQuote] = kNeedsHebrew;
  next[kNeedsLetter][kLetter] = next[kNeedsLetter][kHebrew] = kInLetters;
  next[kNeedsDigit][kDigit] = kInDigits;
  next[kNeedsHebrew][kHebrew] = kAfterHebrewPair;
  return next;
}();

size_t match_letters_and_digits(Cursor cursor) {
  size_t size = 0;
  for (State state = kTransitions[kLeading][cursor.word()]; state != kDead;
       state = kTransitions[state][cursor.word()]) {
    cursor.advance_cluster();
    if (state >= kInLetters) size = cursor.offset();
  }
  return size;
}

// Thai, Lao, Khmer and the like need a dictionary to find words, so a run of them stays whole.
size_t match_unspaced(Cursor cursor) {
  while (cursor.script() == kUnspaced) cursor.advance_cluster();
  return cursor.offset();
}

size_t match_flag(Cursor cursor) {
  cursor.advance_cluster();
  if (!is_flag_half(cursor.code_point())) return 0;
  cursor.advance_cluster();
  return cursor.offset();
}

size_t match_keycap(Cursor cursor) {
  size_t size = 0;
  bool capped = false;
  for (cursor.advance(); cursor.on_emoji_mark(); cursor.advance()) capped |= cursor.code_point() == kKeycap;
  if (capped) size = cursor.offset();
  if (cursor.code_point() != kAsEmoji) return size;
  cursor.advance();
  if (cursor.code_point() != kKeycap) return size;
  while (cursor.on_emoji_mark()) cursor.advance();
  return cursor.offset();
}

// Where the tags of a subdivision's flag end, or else where the cursor stands.
size_t match_tags(Cursor cursor) {
  const size_t start = cursor.offset();
  while (is_tag(cursor.code_point())) cursor.advance();
  if (cursor.offset() == start || cursor.code_point() != kTagEnd) return start;
  cursor.advance();
  return cursor.offset();
}

// Pictographs and skin tones, tied by joiners (Unicode Technical Standard #51).
size_t match_emoji(Cursor cursor) {
  size_t size = 0;
  for (bool joined = true; joined;) {
    const bool picture = !is_skin_tone(cursor.code_point());
    while (cursor.code_point() == kJoiner) cursor.advance();
    if (picture && cursor.script() != kPictograph) break;
    joined = false;
    for (cursor.advance(); cursor.on_emoji_mark(); cursor.advance()) joined = cursor.code_point() == kJoiner;
    const bool selected = picture && cursor.code_point() == kAsEmoji;
    if (selected) cursor.advance();
    if (selected && size == 0 && is_tag(cursor.code_point())) return match_tags(cursor);
    size = cursor.offset();
    if (selected) {
      joined = cursor.code_point() == kJoiner;
      cursor.advance();
    }
  }
  return size;
}

}  // namespace

size_t match_word(std::string_view text, size_t max_units) {
  Cursor cursor(text, max_units);
  const char32_t first = cursor.code_point();
  if (cursor.script() == kPictograph) return std::max(match_emoji(cursor), match_letters_and_digits(cursor));
  if (cursor.script() == kUnspaced) return match_unspaced(cursor);
  if (first == kJoiner || is_skin_tone(first)) return match_emoji(cursor);
  if (first == U'#' || first == U'*') return match_keycap(cursor);
  if (is_flag_half(first)) return match_flag(cursor);
  if (cursor.script() != kIdeograph || cursor.word() == kLetter) return match_letters_and_digits(cursor);
  cursor.advance_cluster();
  return cursor.offset();
}

}  // namespace warpdex
