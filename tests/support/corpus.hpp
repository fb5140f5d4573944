// A snapshot made from JSON documents.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "index/snapshot.hpp"

namespace warpdex::testing {

struct Document {
  std::string id;
  std::string source;
};

struct CorpusOptions {
  size_t segments = 1;                    // Of about equal size.
  std::vector<std::string> deleted = {};  // Ids.
};

// Row r is documents[r], deleted or not. Ids must be distinct.
class Corpus {
 public:
  // `definition` is the body that creates an index: {"settings": ..., "mappings": ...}.
  Corpus(std::string_view definition, std::vector<Document> documents, const CorpusOptions& options = {});

  [[nodiscard]] const Snapshot& snapshot() const { return *snapshot_; }
  [[nodiscard]] const Mapping& mapping() const { return snapshot_->mapping(); }
  [[nodiscard]] FieldId field(std::string_view name) const { return mapping().find(name).value(); }
  [[nodiscard]] const std::vector<Document>& documents() const { return documents_; }
  [[nodiscard]] const std::string& source(uint32_t row) const { return documents_[row].source; }

 private:
  std::vector<Document> documents_;
  std::shared_ptr<const Snapshot> snapshot_;
};

// Sources with the ids "0", "1" and so on.
std::vector<Document> numbered(const std::vector<std::string>& sources);

// The same for {"text": ...} around each.
std::vector<Document> numbered_texts(const std::vector<std::string>& texts);

}  // namespace warpdex::testing
