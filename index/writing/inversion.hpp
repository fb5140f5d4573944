// Turns runs of tokens into each term's encoded lists.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "index/writing/list_encoder.hpp"
#include "index/writing/run.hpp"
#include "index/writing/segment_writer.hpp"

namespace warpdex {

// Each shard's tokens are gathered from all runs and sorted by counting, which keeps them in document order
// and works within a core's cache. Only then are the terms put in order.
class Inversion {
 public:
  // Takes the runs' values. `vocabulary` must outlive it.
  Inversion(const Mapping& mapping, const Vocabulary& vocabulary, std::span<Run> runs);

  // By FieldId. Call it once; the result must not outlive this.
  std::vector<FieldContents> take_fields() { return std::move(fields_); }

 private:
  class Worker;

  [[nodiscard]] size_t place_of(TermId id) const {
    return shard_firsts_[Vocabulary::shard_of(id)] + Vocabulary::number_of(id);
  }
  void encode_shards(const Mapping& mapping, const ZeroedArray<EncodedTerm>& encoded);
  void sort_terms(const ZeroedArray<EncodedTerm>& encoded);
  void collect_values(const Mapping& mapping);

  const Vocabulary* vocabulary_;
  std::span<Run> runs_;
  std::vector<uint32_t> first_documents_;  // For each run.
  std::vector<size_t> shard_firsts_;       // Where each shard's terms start in arrays of all terms.
  std::deque<ListEncoder> encoders_;
  ZeroedArray<EncodedTerm> sorted_;
  ZeroedArray<uint32_t> ordinals_;  // By place.
  std::vector<FieldContents> fields_;
};

}  // namespace warpdex
