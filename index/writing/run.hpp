// Neighbouring documents after analysis, with their tokens grouped by the vocabulary's shards.
#pragma once

#include <span>
#include <vector>

#include "device/string_batch.hpp"
#include "index/mapping/document_parser.hpp"
#include "index/segment.hpp"
#include "index/writing/document_values.hpp"
#include "index/writing/vocabulary.hpp"
#include "index/writing/word_cache.hpp"
#include "text/tokens.hpp"

namespace warpdex {

struct Run {
  static constexpr uint32_t kDocumentBits = 32 - Vocabulary::kNumberBits;
  static constexpr uint32_t kMostDocuments = 1U << kDocumentBits;

  struct FieldValues {
    FieldId field = 0;
    std::vector<DocumentValue> values;  // Outside text they are TermIds for now.
  };

  StringBatch ids;
  std::vector<SourceAddress> sources;
  std::vector<FieldValues> fields;

  // Shard s has tokens [shard_starts[s], shard_starts[s + 1]), in the order of the text. A token is its
  // term's number in the shard over its document's in the run.
  std::span<const uint32_t> shard_starts;
  std::span<const uint32_t> tokens;
  std::span<const uint32_t> positions;  // For each token, or a sparse vector's weight codes. Or empty.
};

// For one thread. Its runs' tokens last as long as it does.
class RunMaker {
 public:
  RunMaker(Vocabulary& vocabulary, WordCache& cache) : vocabulary_(&vocabulary), cache_(&cache) {}

  // Of `count` documents, at most Run::kMostDocuments. It is left without ids and sources.
  Run make(const Mapping& mapping, const ParsedDocuments& documents, size_t first, size_t count);

 private:
  // How far a text field has got in the current document.
  struct Progress {
    uint32_t next_position = 0;
    uint32_t length = 0;
  };

  void add_text(const Field& field, FieldId id, std::string_view text, Progress& progress);
  TermId add_value(FieldId id, std::string_view term);
  TermId add_word(const Field& field, FieldId id, std::string_view word);
  void make_room(size_t tokens);
  void group_by_shard(Run& run, bool with_positions);

  Vocabulary* vocabulary_;
  WordCache* cache_;
  WordArena arena_;
  Tokens words_;
  std::string word_;

  // The run's tokens in the order of the text. Only the first `size_` count.
  std::vector<TermId> terms_;
  std::vector<uint32_t> positions_;
  size_t size_ = 0;
  std::vector<size_t> document_ends_;
};

}  // namespace warpdex
