// Makes segments from parsed documents.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "index/mapping/document_parser.hpp"
#include "index/segment.hpp"
#include "index/writing/run.hpp"

namespace warpdex {

struct BuiltSegment {
  std::shared_ptr<const Segment> segment;

  // Documents whose ids come again later in it. Merge them away before the segment is searched.
  std::vector<uint32_t> superseded;
};

// Documents are analysed on any threads and appended in order. The bytes that come out depend on the
// documents and their order alone.
class SegmentBuilder {
 public:
  // Gives the file for each segment in turn, or the empty path to keep it in memory.
  using NextPath = std::function<std::filesystem::path()>;

  // Told the name of each phase of `finish` as it ends.
  using PhaseEnded = std::function<void(std::string_view)>;

  explicit SegmentBuilder(size_t cache_bytes);
  ~SegmentBuilder();
  SegmentBuilder(const SegmentBuilder&) = delete;
  SegmentBuilder& operator=(const SegmentBuilder&) = delete;

  // Thread-safe. `ids` names the documents from `first` on that are to be analysed, and `sources` has an
  // address for each or for none. Later mappings may only add fields to earlier ones.
  std::vector<Run> analyze(const Mapping& mapping, const ParsedDocuments& documents, size_t first,
                           StringBatchView ids, std::span<const SourceAddress> sources);

  void append(std::vector<Run> runs);

  [[nodiscard]] uint64_t documents() const { return documents_; }

  // The rest is for when nothing is being analysed.

  // About the most memory that it will have held by the end of `finish`, beside its cache.
  [[nodiscard]] size_t peak_memory() const;

  // How much of a segment's limits on documents, tokens and terms is taken, the greatest share of the three.
  [[nodiscard]] double fullness() const;

  // One segment, unless the documents are past the limit for one. Call it once.
  std::vector<BuiltSegment> finish(const Mapping& mapping, const NextPath& next_path,
                                   const PhaseEnded& phase_ended = nullptr);

 private:
  struct Analysis;

  std::unique_ptr<Vocabulary> vocabulary_;
  std::unique_ptr<Analysis> analysis_;
  std::vector<Run> runs_;
  std::vector<bool> has_field_;
  uint64_t documents_ = 0;
  uint64_t tokens_ = 0;
  size_t run_memory_ = 0;
};

}  // namespace warpdex
