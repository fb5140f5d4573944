// Fuzzy and wildcard patterns, matched against every term of a vocabulary on either device.
#pragma once

#include <string>
#include <vector>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include "codecs/block.hpp"
#include "device/string_batch.hpp"
#include "query/expansion/edit_distance.hpp"

namespace warpdex {

struct Pattern {
  enum class Kind : uint8_t { kFuzzy, kWildcard };
  uint64_t signature = 0;  // Of a fuzzy term, or of a wildcard's plain characters.
  uint32_t lower = 0;      // The ordinals that start as the pattern must.
  uint32_t upper = 0;
  uint32_t prefix_bytes = 0;  // How much of a fuzzy term that is, and allows no edits.
  uint8_t edits = 0;
  Kind kind = Kind::kFuzzy;
  bool swaps = false;
  bool ignores_case = false;

  [[nodiscard]] WARPDEX_PORTABLE bool may_match(uint64_t term) const {
    return kind == Kind::kFuzzy ? may_be_within(term, signature, edits) : (signature & ~term) == 0;
  }
};

// `*` is any run and `?` any one code point; `\` makes the next one plain. Only ASCII has case.
WARPDEX_PORTABLE bool matches_wildcard(std::string_view wildcard, std::string_view term, bool ignores_case) {
  const auto folded = [&](uint32_t each) {
    return ignores_case && each - 'A' < 26 ? each + ('a' - 'A') : each;
  };
  CodePoints pattern(wildcard);
  CodePoints text(term);
  CodePoints after_star = pattern;
  CodePoints star_end = text;
  bool has_star = false;
  while (pattern.left() > 0 || text.left() > 0) {
    if (pattern.left() > 0) {
      uint32_t wanted = pattern.take();
      if (wanted == '*') {
        has_star = true;
        after_star = pattern;
        star_end = text;
        continue;
      }
      const bool takes_any = wanted == '?';
      if (wanted == '\\' && pattern.left() > 0) wanted = pattern.take();
      if (text.left() == 0) return false;
      if (const uint32_t found = text.take(); takes_any || folded(found) == folded(wanted)) continue;
    }
    // Only the last star ever needs to take more.
    if (!has_star) return false;
    star_end.take();
    pattern = after_star;
    text = star_end;
  }
  return true;
}

// The number of edits, 0 for a wildcard, or kNotFound. The term's ordinal must be in the pattern's range.
WARPDEX_PORTABLE uint32_t match_pattern(const Pattern& pattern, std::string_view text,
                                        std::string_view term) {
  if (pattern.kind == Pattern::Kind::kWildcard)
    return matches_wildcard(text, term, pattern.ignores_case) ? 0 : kNotFound;
  const uint32_t skip = pattern.prefix_bytes;
  const uint32_t edits =
      edit_distance({text.data() + skip, text.size() - skip}, {term.data() + skip, term.size() - skip},
                    pattern.edits, pattern.swaps);
  return edits <= pattern.edits ? edits : kNotFound;
}

struct PatternMatch {
  uint32_t pattern;
  uint32_t ordinal;
  uint32_t edits;
};

struct TooManyExpansions : InputError {
  TooManyExpansions()
      : InputError("the query's wildcards and fuzzy terms match more terms than the limit of " +
                   std::to_string(limits::kExpandedTerms)) {}
};

struct ScanBatch {
  // In the memory of the device that scans.
  StringBatchView vocabulary;
  const uint64_t* signatures = nullptr;

  std::vector<Pattern> patterns;
  StringBatch texts;                             // For each pattern.
  size_t most_matches = limits::kExpandedTerms;  // With more, the scan throws TooManyExpansions.
  std::vector<PatternMatch> matches;             // The result, in any order.
};

}  // namespace warpdex
