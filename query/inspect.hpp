// Questions about one document, answered on the host with the functions that searches use.
#pragma once

#include <optional>

#include "index/snapshot.hpp"
#include "query/request.hpp"

namespace warpdex {

// The score that a search would give the document, or nothing if it does not match.
std::optional<float> score_document(const Snapshot& snapshot, const Query& query, Row row);

// What BM25 made of a term, synonym or phrase query for one document.
struct ScoreParts {
  float frequency = 0;  // 0 if the document does not match.
  float idf = 0;
  uint32_t length = 0;  // As the norm keeps it.
  float average_length = 0;
};
ScoreParts score_parts(const Snapshot& snapshot, const Query& leaf, Row row);

}  // namespace warpdex
