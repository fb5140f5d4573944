// Names that nobody else will make up or guess.
#pragma once

#include <string>

namespace warpdex {

// 120 random bits as 20 characters that are safe in a URL.
std::string random_id();

}  // namespace warpdex
