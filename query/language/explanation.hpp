// Why a document has its score.
#pragma once

#include <string>

#include "index/snapshot.hpp"
#include "query/request.hpp"

namespace warpdex {

// Appends a tree of {"value", "description", "details"}. Each value is what that part of the query scores
// alone, by the function that searches use.
void append_explanation(std::string& out, const Snapshot& snapshot, const Query& query, Row row);

}  // namespace warpdex
