// Sparse vectors, token sets and integer rows as query trees.
#pragma once

#include <warpdex/vector_query.hpp>

#include "query/query.hpp"

namespace warpdex {

// `field` is a vector field. Throws InputError if the query does not suit it.
Query vector_query(const Mapping& mapping, FieldId field, const VectorQuery& query);

}  // namespace warpdex
