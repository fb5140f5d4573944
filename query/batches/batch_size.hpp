#pragma once

#include <cstddef>

namespace warpdex {

// What the choice of a device goes by.
struct BatchSize {
  std::size_t queries = 0;
  std::size_t k = 0;
  double effort = 1;  // Of a query, in short free-text queries.
};

}  // namespace warpdex
