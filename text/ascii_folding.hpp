// Accents, ligatures and typographic variants reduced to ASCII.
#pragma once

#include <string>
#include <string_view>

namespace warpdex {

// Replaces the contents of `folded`. Characters with no ASCII form stay as they are.
void fold_to_ascii(std::string_view term, std::string& folded);

}  // namespace warpdex
