// The walk over a word's n-grams that the tokenizer and the filter share.
#pragma once

#include "text/tokenizers.hpp"
#include "text/utf8.hpp"

namespace warpdex {

// Calls visit(start, end) with the bytes of each gram, by start and then by size.
template <class Visit>
void for_each_gram(std::string_view word, GramSizes sizes, const Visit& visit) {
  for (size_t start = 0; start < word.size(); next_code_point(word, start)) {
    size_t end = start;
    for (uint32_t size = 1; size <= sizes.longest && end < word.size(); ++size) {
      next_code_point(word, end);
      if (size >= sizes.shortest) visit(start, end);
    }
    if (sizes.prefixes_only) return;
  }
}

}  // namespace warpdex
