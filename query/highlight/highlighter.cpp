#include "query/highlight/highlighter.hpp"

#include <algorithm>

#include "index/mapping/document_parser.hpp"
#include "query/highlight/fragments.hpp"
#include "query/highlight/term_matcher.hpp"
#include "text/utf8.hpp"

namespace warpdex {
namespace {

// Until this thread's next call.
const DocumentParser& parsed(std::string_view source) {
  thread_local DocumentParser parser;
  parser.read(source);
  return parser;
}

std::vector<TextMatch> find_matches(const Field& field, std::string_view text, const TermMatcher& matcher) {
  static const Analyzer kWhole = Analyzer::named("keyword");
  thread_local Tokens tokens;
  (field.type == FieldType::kText ? field.analyzer : kWhole).analyze(text, tokens);
  std::vector<TextMatch> matches;
  for (const uint32_t token : matcher.find(tokens)) {
    if (!matches.empty() && tokens.start(token) < matches.back().end) {
      matches.back().end = std::max<size_t>(matches.back().end, tokens.end(token));
    } else if (tokens.start(token) < tokens.end(token)) {
      matches.push_back(
          {.start = tokens.start(token), .end = tokens.end(token), .term = std::string(tokens.term(token))});
    }
  }
  return matches;
}

// One field of one document, and the fragments that point into it.
struct Passages {
  Passages(const Field& field, std::vector<std::string> texts, const TermMatcher& matcher,
           const HighlightStyle& style)
      : values(std::move(texts)) {
    for (const std::string& value : values) {
      cut_fragments(value, matches.emplace_back(find_matches(field, value, matcher)), style, fragments);
    }
  }

  std::vector<std::string> values;
  std::vector<std::vector<TextMatch>> matches;
  std::vector<Fragment> fragments;
};

void keep_best(std::vector<Fragment>& fragments, const HighlightStyle& style) {
  std::vector<const Fragment*> ranking;
  ranking.reserve(fragments.size());
  for (const Fragment& fragment : fragments) ranking.push_back(&fragment);
  std::ranges::stable_sort(ranking, std::greater(), &Fragment::score);
  if (style.fragments > 0 && ranking.size() > style.fragments) ranking.resize(style.fragments);
  if (!style.best_first) std::ranges::sort(ranking);
  std::vector<Fragment> best;
  best.reserve(ranking.size());
  for (const Fragment* fragment : ranking) best.push_back(*fragment);
  fragments = std::move(best);
}

// Each run of spaces and control characters becomes one space.
std::string on_one_line(std::string_view text) {
  std::string line;
  for (size_t at = 0; at < text.size();) {
    const char32_t c = next_code_point(text, at);
    const bool reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    if (c > U' ' && (c < 0x7F || c > 0x9F) && !reorders) {
      append_code_point(line, c);
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

}  // namespace

struct Highlighter::Target {
  const HighlightField* request;
  TermMatcher matcher;
};

Highlighter::Highlighter(const Snapshot& snapshot, const Query& query, std::span<const HighlightField> fields)
    : mapping_(&snapshot.mapping()) {
  for (const HighlightField& field : fields) {
    const auto only = field.style.require_field_match ? std::optional(field.field) : std::nullopt;
    targets_.push_back(
        {.request = &field, .matcher = TermMatcher(snapshot, field.query ? *field.query : query, only)});
  }
}

Highlighter::~Highlighter() = default;

std::vector<std::vector<std::string>> Highlighter::highlight(std::string_view source) const {
  const DocumentParser& document = parsed(source);
  std::vector<std::vector<std::string>> all;
  for (const auto& [request, matcher] : targets_) {
    std::vector<std::string>& marked = all.emplace_back();
    const Field& field = mapping_->field(request->field);
    HighlightStyle style = request->style;
    if (matcher.empty() && style.no_match_size == 0) continue;
    if (field.type == FieldType::kKeyword) style.fragments = 0;
    Passages passages(field, document.values_of_text(field), matcher, style);
    keep_best(passages.fragments, style);
    if (passages.fragments.empty() && style.no_match_size > 0 && !passages.values.empty()) {
      passages.fragments.push_back(opening_fragment(passages.values.front(), style.no_match_size));
    }
    for (const Fragment& fragment : passages.fragments) marked.push_back(mark_up(fragment, style));
  }
  return all;
}

std::string snippet(const Snapshot& snapshot, const Query& query, std::string_view source, uint32_t width,
                    std::string_view before, std::string_view after) {
  const HighlightStyle style{.before = std::string(before),
                             .after = std::string(after),
                             .escape_html = false,
                             .fragment_size = width};
  const DocumentParser& document = parsed(source);
  std::string line;
  std::pair<double, size_t> best;  // Of equally good fragments, the longer tells more.
  for (const FieldId id : snapshot.mapping().text_fields()) {
    const Field& field = snapshot.mapping().field(id);
    std::vector<std::string> values = document.values_of_text(field);
    for (std::string& value : values) value = on_one_line(value);
    Passages passages(field, std::move(values), TermMatcher(snapshot, query, id), style);
    if (!passages.values.empty())
      passages.fragments.push_back(opening_fragment(passages.values.front(), width));
    keep_best(passages.fragments, {.fragments = 1});
    for (const Fragment& fragment : passages.fragments) {
      const std::pair merit(fragment.score, fragment.end - fragment.start);
      if (merit <= best) continue;
      best = merit;
      line = mark_up_with_ellipses(fragment, style);
    }
  }
  return line;
}

}  // namespace warpdex
