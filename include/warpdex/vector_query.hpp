// A query for a field of sparse vectors, token sets or integer rows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpdex {

// A sparse vector scores its dot product. A set or a row scores the weights of the tokens or dimensions that
// match.
struct VectorQuery {
  // Both ends are included. One whose `least` is above its `most` matches nothing.
  struct Range {
    std::int64_t least = 0;
    std::int64_t most = 0;
  };

  std::vector<std::string> tokens = {};  // For a `sparse_vector` or a `token_set`.
  std::vector<Range> ranges = {};        // For an `integer_row`: one for each dimension.
  std::vector<float> weights = {};       // For each token or dimension. Without any, all are 1.
  std::uint32_t minimum_count = 1;       // How many of them a hit must match.
};

}  // namespace warpdex
