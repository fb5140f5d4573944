// Porter, "An algorithm for suffix stripping" (1980), with the three changes of its author's reference
// code: words of two letters stay, -bli becomes -ble, and -logi becomes -log.
#pragma once

#include <span>

namespace warpdex {

// Stems lower-case UTF-8 in place and returns the new size, which is never greater.
size_t porter_stem(std::span<char> word);

}  // namespace warpdex
