#include "tests/support/corpus.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "index/writing/document_batch.hpp"

namespace warpdex::testing {

Corpus::Corpus(std::string_view definition, std::vector<Document> documents, const CorpusOptions& options)
    : documents_(std::move(documents)) {
  auto mapping = std::make_shared<const Mapping>(nlohmann::json::parse(definition));
  const std::set<std::string> deleted_ids(options.deleted.begin(), options.deleted.end());
  std::vector<LiveSegment> segments;
  for (size_t index = 0; index < options.segments; ++index) {
    const size_t first = documents_.size() * index / options.segments;
    const size_t last = documents_.size() * (index + 1) / options.segments;
    if (first == last) continue;
    DocumentBatch batch(mapping);
    std::vector<DeletedDocument> deleted;
    for (size_t row = first; row < last; ++row) {
      const auto& [id, source] = documents_[row];
      batch.add(id, source);
      if (deleted_ids.contains(id)) deleted.push_back({static_cast<uint32_t>(row - first), source});
    }
    mapping = batch.mapping();
    LiveSegment& live = segments.emplace_back(LiveSegment{.segment = batch.build({})});
    if (!deleted.empty())
      live.deletions = std::make_shared<const Deletions>(*live.segment, *mapping, nullptr, deleted);
  }
  snapshot_ = std::make_shared<const Snapshot>(mapping, std::move(segments));
}

std::vector<Document> numbered(const std::vector<std::string>& sources) {
  std::vector<Document> documents;
  documents.reserve(sources.size());
  for (const std::string& source : sources) documents.push_back({std::to_string(documents.size()), source});
  return documents;
}

std::vector<Document> numbered_texts(const std::vector<std::string>& texts) {
  std::vector<Document> documents = numbered(texts);
  for (Document& document : documents) document.source = nlohmann::json{{"text", document.source}}.dump();
  return documents;
}

}  // namespace warpdex::testing
