// Ids as files spell them.
#pragma once

#include <string_view>

#include "datasets/records.hpp"

namespace warpdex {

// Without blanks around it and, if it is a number, without the ".0" that a column with gaps gains in
// pandas.
inline std::string_view clean_id(std::string_view id, bool is_number) {
  if (is_number && id.ends_with(".0")) id.remove_suffix(2);
  return trim_blanks(id);
}

}  // namespace warpdex
