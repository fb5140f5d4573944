// What a search will take, guessed from its shape alone.
#pragma once

#include <cstddef>

#include "query/request.hpp"

namespace warpdex {

struct QueryCost {
  size_t terms = 0;   // Terms, ids and other leaves, which take memory.
  size_t effort = 0;  // Time, in terms of a short query.

  static QueryCost of(const SearchRequest& request);
};

}  // namespace warpdex
