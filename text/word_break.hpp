// Word boundaries of Unicode Standard Annex #29, with Lucene's tailoring and its Unicode version, 12.1.
#pragma once

#include <string_view>

namespace warpdex {

// The size in bytes of the word, number, ideograph or emoji that `text` starts with, or 0 if it starts with
// none. Like Lucene's scanner, it sees only the first `max_units` UTF-16 units.
size_t match_word(std::string_view text, size_t max_units);

}  // namespace warpdex
