#include "query/highlight/fragments.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "text/utf8.hpp"

namespace warpdex {
namespace {

bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

bool is_word_gap(std::string_view text, size_t at) {
  return at == 0 || at == text.size() || is_space(text[at]);
}

// Whether one sentence or paragraph ends at `at` and the next starts there, spaces apart.
bool is_sentence_gap(std::string_view text, size_t at) {
  if (at == 0 || at == text.size()) return true;
  const std::string_view before = text.substr(0, at);
  if (before.ends_with("\u3002") || before.ends_with("\n\n") || before.ends_with("\n\r\n")) return true;
  // A capital before a full stop is more often an initial than an end.
  const bool after_initial = at >= 2 && text[at - 2] >= 'A' && text[at - 2] <= 'Z';
  return is_space(text[at]) &&
         ((before.back() == '.' && !after_initial) || before.back() == '!' || before.back() == '?');
}

size_t step_forward(std::string_view text, size_t at, size_t characters) {
  for (; characters > 0 && at < text.size(); --characters) next_code_point(text, at);
  return at;
}

size_t step_back(std::string_view text, size_t at, size_t characters, size_t floor) {
  while (characters > 0 && at > floor) characters -= is_continuation_byte(text[--at]) ? 0 : 1;
  return at;
}

// The first gap on the way from `from` to `to`, both included.
template <class IsGap>
std::optional<size_t> find_gap(std::string_view text, size_t from, size_t to, const IsGap& is_gap) {
  for (size_t at = from;; at = from < to ? at + 1 : at - 1) {
    if (is_gap(text, at)) return at;
    if (at == to) return std::nullopt;
  }
}

// Where a fragment starts that is to show `match` and nothing before `floor`.
size_t choose_start(std::string_view text, const TextMatch& match, size_t floor, size_t size) {
  if (floor == 0 && step_forward(text, 0, size) == text.size()) return 0;
  const size_t reach = size == 0 ? floor : step_back(text, match.start, size * 2 / 3, floor);
  if (const auto gap = find_gap(text, match.start, reach, is_sentence_gap)) return *gap;
  const size_t lead = step_back(text, match.start, size / 3, floor);
  return find_gap(text, lead, match.start, is_word_gap).value_or(lead);
}

// Where a fragment ends that starts at `start` and must reach `least`.
size_t choose_end(std::string_view text, size_t start, size_t least, size_t size) {
  if (size == 0) return *find_gap(text, least, text.size(), is_sentence_gap);
  const size_t most = std::max(least, step_forward(text, start, size));
  const size_t half = std::max(least, step_forward(text, start, size / 2));
  if (const auto gap = find_gap(text, most, half, is_sentence_gap)) return *gap;
  return find_gap(text, most, half, is_word_gap).value_or(most);
}

double score_of(std::span<const TextMatch> matches) {
  std::map<std::string_view, double> counts;
  for (const TextMatch& match : matches) ++counts[match.term];
  double score = 0;
  // A longer word is a rarer one, by and large.
  for (const auto& [term, count] : counts)
    score += std::log(2.0 + static_cast<double>(term.size())) * count / (count + 0.3);
  return score;
}

Fragment trimmed_fragment(std::string_view text, size_t start, size_t end,
                          std::span<const TextMatch> matches) {
  while (start < (matches.empty() ? end : matches.front().start) && is_space(text[start])) ++start;
  while (end > (matches.empty() ? start : matches.back().end) && is_space(text[end - 1])) --end;
  return {.text = text, .start = start, .end = end, .matches = matches, .score = score_of(matches)};
}

void append_text(std::string& out, std::string_view text, bool escape_html) {
  constexpr std::string_view kSigns = "&<>\"'/";
  constexpr auto kEntities =
      std::to_array<std::string_view>({"&amp;", "&lt;", "&gt;", "&quot;", "&#x27;", "&#x2F;"});
  for (const char byte : text) {
    const size_t sign = escape_html ? kSigns.find(byte) : std::string_view::npos;
    if (sign == std::string_view::npos) {
      out += byte;
    } else {
      out += kEntities[sign];
    }
  }
}

}  // namespace

void cut_fragments(std::string_view text, std::span<const TextMatch> matches, const HighlightStyle& style,
                   std::vector<Fragment>& fragments) {
  for (size_t end = 0; !matches.empty();) {
    const bool whole = style.fragments == 0;
    const size_t start = whole ? 0 : choose_start(text, matches.front(), end, style.fragment_size);
    end = whole ? text.size() : choose_end(text, start, matches.front().end, style.fragment_size);
    size_t count = 1;
    while (count < matches.size() && matches[count].start < end) end = std::max(end, matches[count++].end);
    fragments.push_back(trimmed_fragment(text, start, end, matches.first(count)));
    matches = matches.subspan(count);
  }
}

Fragment opening_fragment(std::string_view text, uint32_t size) {
  return trimmed_fragment(text, 0, choose_end(text, 0, 0, size), {});
}

std::string mark_up(const Fragment& fragment, const HighlightStyle& style) {
  std::string out;
  size_t at = fragment.start;
  const auto copy_up_to = [&](size_t end) {
    append_text(out, fragment.text.substr(at, end - at), style.escape_html);
    at = end;
  };
  for (const TextMatch& match : fragment.matches) {
    copy_up_to(match.start);
    out += style.before;
    copy_up_to(match.end);
    out += style.after;
  }
  copy_up_to(fragment.end);
  return out;
}

std::string mark_up_with_ellipses(const Fragment& fragment, const HighlightStyle& style) {
  const bool opens =
      is_sentence_gap(fragment.text, fragment.start) || is_sentence_gap(fragment.text, fragment.start - 1);
  const bool closes = is_sentence_gap(fragment.text, fragment.end);
  return (opens ? "" : "\u2026") + mark_up(fragment, style) + (closes ? "" : "\u2026");
}

}  // namespace warpdex
