// The JSON of queries on sparse vectors, token sets and integer rows.
#pragma once

#include <warpdex/vector_query.hpp>

#include "query/language/query_context.hpp"
#include "text/json_options.hpp"

namespace warpdex {

// An object of tokens and weights, or an array: of tokens for a set, and for a row of integers, [least, most]
// pairs and nulls. `radius` widens each of a row's ranges at both ends.
VectorQuery read_vector(const Field& field, const nlohmann::json& vector, uint64_t radius = 0);

// `sparse_vector` has its weights under `query_vector`, and `neural_sparse` under `query_tokens`.
Query read_sparse_query(QueryContext& context, const std::string& field, std::string_view key,
                        JsonOptions& options);
Query read_rank_feature(QueryContext& context, JsonOptions& options);
Query read_match_count(QueryContext& context, JsonOptions& options);

}  // namespace warpdex
