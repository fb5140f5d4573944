// Cuts the passages around matches out of a text, and marks the matches in them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "query/highlight/highlighter.hpp"

namespace warpdex {

// Bytes of a text. The matches of one text are in order and do not overlap.
struct TextMatch {
  size_t start = 0;
  size_t end = 0;
  std::string term;
};

struct Fragment {
  std::string_view text;  // The whole of it.
  size_t start = 0;
  size_t end = 0;
  std::span<const TextMatch> matches;
  double score = 0;  // Higher for more, and longer, different terms.
};

// Appends passages that hold all the matches between them. They start and end with a sentence where the
// style's size allows, and else with a word.
void cut_fragments(std::string_view text, std::span<const TextMatch> matches, const HighlightStyle& style,
                   std::vector<Fragment>& fragments);

// About the first `size` characters.
Fragment opening_fragment(std::string_view text, uint32_t size);

std::string mark_up(const Fragment& fragment, const HighlightStyle& style);

// The same with an ellipsis wherever the fragment cuts a sentence.
std::string mark_up_with_ellipses(const Fragment& fragment, const HighlightStyle& style);

}  // namespace warpdex
