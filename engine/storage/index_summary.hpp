// An index's counts and sizes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "index/snapshot.hpp"

namespace warpdex {

// Counts are of live documents. Sizes include what deleted ones still take.
struct FieldSummary {
  std::string name;
  std::string type;
  FieldStatistics statistics;
  uint64_t terms = 0;
  uint64_t postings_bytes = 0;  // Documents, frequencies and skip data.
  uint64_t positions_bytes = 0;
  uint64_t dictionary_bytes = 0;
  uint64_t column_bytes = 0;  // Norms or ordinals, and presence.
  double bits_per_posting = 0;

  [[nodiscard]] uint64_t bytes() const {
    return postings_bytes + positions_bytes + dictionary_bytes + column_bytes;
  }
};

struct IndexSummary {
  uint64_t documents = 0;
  uint64_t deleted = 0;
  size_t segments = 0;
  uint64_t bytes = 0;  // Of all files in the folder.
  bool stores_documents = true;
  std::vector<FieldSummary> fields;
};

IndexSummary summarize(const std::filesystem::path& folder, const Snapshot& snapshot, bool stores_documents);

}  // namespace warpdex
