#include "text/porter_stemmer.hpp"

#include <bit>

#include "text/utf8.hpp"

namespace warpdex {
namespace {

struct Rule {
  int step;
  std::string_view suffix;
  std::string_view replacement;
};

// The paper's steps 2 to 4. Within a step, only the first suffix that fits is considered.
constexpr auto kRules = std::to_array<Rule>({
    {2, "ational", "ate"}, {2, "tional", "tion"}, {2, "enci", "ence"},   {2, "anci", "ance"},
    {2, "izer", "ize"},    {2, "bli", "ble"},     {2, "alli", "al"},     {2, "entli", "ent"},
    {2, "eli", "e"},       {2, "ousli", "ous"},   {2, "ization", "ize"}, {2, "ation", "ate"},
    {2, "ator", "ate"},    {2, "alism", "al"},    {2, "iveness", "ive"}, {2, "fulness", "ful"},
    {2, "ousness", "ous"}, {2, "aliti", "al"},    {2, "iviti", "ive"},   {2, "biliti", "ble"},
    {2, "logi", "log"},    {3, "icate", "ic"},    {3, "ative", ""},      {3, "alize", "al"},
    {3, "iciti", "ic"},    {3, "ical", "ic"},     {3, "ful", ""},        {3, "ness", ""},
    {4, "al", ""},         {4, "ance", ""},       {4, "ence", ""},       {4, "er", ""},
    {4, "ic", ""},         {4, "able", ""},       {4, "ible", ""},       {4, "ant", ""},
    {4, "ement", ""},      {4, "ment", ""},       {4, "ent", ""},        {4, "ion", ""},
    {4, "ou", ""},         {4, "ism", ""},        {4, "ate", ""},        {4, "iti", ""},
    {4, "ous", ""},        {4, "ive", ""},        {4, "ize", ""},
});

constexpr size_t ending_of(char second_last, char last) { return (second_last & 31) * 32 + (last & 31); }

// For each pair of final letters, a bit for each rule that could fit. Most words have none.
constexpr auto kRulesByEnding = [] {
  std::array<uint64_t, 1024> rules{};
  for (size_t i = 0; i < kRules.size(); ++i) {
    const std::string_view suffix = kRules[i].suffix;
    rules[ending_of(suffix[suffix.size() - 2], suffix.back())] |= uint64_t{1} << i;
  }
  return rules;
}();

// For each step, the rules of the steps after it.
constexpr auto kRulesAfter = [] {
  std::array<uint64_t, 5> rules{};
  for (size_t i = 0; i < kRules.size(); ++i) {
    for (int step = 0; step < kRules[i].step; ++step) rules[step] |= uint64_t{1} << i;
  }
  return rules;
}();

constexpr auto kPlainVowels = [] {
  std::array<bool, 256> vowels{};
  for (const char vowel : {'a', 'e', 'i', 'o', 'u'}) vowels[vowel] = true;
  return vowels;
}();

// Every character outside ASCII is a consonant, and one beyond U+FFFF is two different ones, as in Lucene.
class Word {
 public:
  explicit Word(std::span<char> bytes) : bytes_(bytes.data()), size_(bytes.size()) {}

  size_t stem() {
    if (size_ <= 2 || is_two_characters()) return size_;
    if (last() == 's') remove_plural();
    if (last() == 'd' || last() == 'g') remove_participle();
    if (last() == 'y' && has_vowel(size_ - 1)) bytes_[size_ - 1] = 'i';
    apply_rules();
    if (last() == 'e') remove_final_e();
    if (ends("ll") && measure(size_) > 1) --size_;
    return size_;
  }

 private:
  [[nodiscard]] char last() const { return bytes_[size_ - 1]; }
  [[nodiscard]] std::string_view prefix(size_t size) const { return {bytes_, size}; }
  [[nodiscard]] bool ends(std::string_view suffix) const { return prefix(size_).ends_with(suffix); }

  // Only a final ASCII letter can be stemmed, so it is enough to see whether one character comes before it.
  [[nodiscard]] bool is_two_characters() const {
    return is_continuation_byte(bytes_[1]) && size_ < 5 && start_of_last(size_ - 1) == 0;
  }

  [[nodiscard]] size_t start_of_last(size_t size) const {
    size_t at = size - 1;
    while (at > 0 && is_continuation_byte(bytes_[at])) --at;
    return at;
  }

  // y is a vowel after a consonant.
  [[nodiscard]] bool is_vowel(size_t at, bool after_consonant) const {
    return kPlainVowels[static_cast<uint8_t>(bytes_[at])] || (bytes_[at] == 'y' && after_consonant);
  }

  [[nodiscard]] bool is_vowel(size_t at) const {
    size_t first = at;
    while (first > 0 && bytes_[first] == 'y') --first;
    return is_vowel(first, false) != ((at - first) % 2 == 1);
  }

  [[nodiscard]] bool has_vowel(size_t size) const {
    for (size_t at = 0; at < size; ++at) {
      if (is_vowel(at, at > 0)) return true;
    }
    return false;
  }

  // The paper's m: how often a consonant follows a vowel in the first `size` bytes.
  [[nodiscard]] size_t measure(size_t size) const {
    size_t count = 0;
    bool after_vowel = is_vowel(0, false);
    for (size_t at = 1; at < size; ++at) {
      const bool vowel = is_vowel(at, !after_vowel);
      count += static_cast<size_t>(after_vowel && !vowel);
      after_vowel = vowel;
    }
    return count;
  }

  // The paper's *o: consonant, vowel, and a consonant other than w, x and y.
  [[nodiscard]] bool ends_short(size_t size) const {
    const size_t at = start_of_last(size);
    const char consonant = bytes_[at];
    return at >= 2 && size - at < 4 && !is_vowel(at) && is_vowel(at - 1) && !is_vowel(at - 2) &&
           consonant != 'w' && consonant != 'x' && consonant != 'y';
  }

  void remove_plural() {
    if (ends("sses") || ends("ies")) {
      size_ -= 2;
    } else if (!ends("ss")) {
      --size_;
    }
  }

  void remove_participle() {
    if (ends("eed")) {
      if (measure(size_ - 3) > 0) --size_;
      return;
    }
    if (!ends("ed") && !ends("ing")) return;
    const size_t rest = size_ - (last() == 'd' ? 2 : 3);
    if (!has_vowel(rest)) return;
    size_ = rest;
    const size_t at = start_of_last(size_);
    const std::string_view letter = prefix(size_).substr(at);
    if (letter.size() < 4 && prefix(at).ends_with(letter) && !is_vowel(at)) {
      if (letter != "l" && letter != "s" && letter != "z") size_ = at;
    } else if (ends("at") || ends("bl") || ends("iz") || (ends_short(size_) && measure(size_) == 1)) {
      bytes_[size_++] = 'e';
    }
  }

  [[nodiscard]] uint64_t rules_that_may_fit() const {
    return size_ < 3 ? 0 : kRulesByEnding[ending_of(bytes_[size_ - 2], last())];
  }

  void apply_rules() {
    for (uint64_t rules = rules_that_may_fit(); rules != 0;) {
      const Rule& rule = kRules[std::countr_zero(rules)];
      rules &= rules - 1;
      if (size_ <= rule.suffix.size() ||
          !std::equal(rule.suffix.rbegin(), rule.suffix.rend(), prefix(size_).rbegin()))
        continue;
      const size_t rest = size_ - rule.suffix.size();
      const bool allowed = rule.suffix != "ion" || bytes_[rest - 1] == 's' || bytes_[rest - 1] == 't';
      if (allowed && measure(rest) > (rule.step == 4 ? 1 : 0)) {
        size_ = rest;
        for (const char letter : rule.replacement) bytes_[size_++] = letter;
      }
      rules = rules_that_may_fit() & kRulesAfter[rule.step];
    }
  }

  void remove_final_e() {
    const size_t m = measure(size_);
    if (m > 1 || (m == 1 && !ends_short(size_ - 1))) --size_;
  }

  char* bytes_;
  size_t size_;
};

}  // namespace

size_t porter_stem(std::span<char> word) { return Word(word).stem(); }

}  // namespace warpdex
