// One pass over a build's input.
#pragma once

#include <tbb/enumerable_thread_specific.h>
#include <warpdex/build.hpp>

#include <chrono>
#include <mutex>

#include "datasets/input_reader.hpp"
#include "engine/builder/build_plan.hpp"
#include "engine/builder/build_segments.hpp"
#include "engine/builder/record_parser.hpp"
#include "engine/builder/source_tables.hpp"
#include "engine/storage/staged_index.hpp"

namespace warpdex {

// What one pass leaves for the next.
struct Lessons {
  TypeGuesses guesses;
  std::vector<std::string> notes;
};

// Chunks go through these stages, many at a time:
//
//   in order   cut from the input
//   any order  decoded and parsed, with the mapping so far
//   in order   admitted: parsed again if the mapping has to grow; faults reported, documents numbered
//   any order  compressed and analysed
//   in order   appended to the stored documents and to the segment
//
// Everything that shapes the index is decided in order, so it does not depend on the number of threads.
class BuildPipeline {
 public:
  // Thrown when a field that earlier chunks went into needs a wider type. The lessons have it.
  struct StartAgain {};

  // All must outlive it.
  BuildPipeline(const std::vector<InputFile>& files, const Mapping& mapping, const BuildOptions& options,
                const MemoryPlan& plan, StagedIndex& index, Lessons& lessons);

  // Commits the index.
  BuildReport run();

 private:
  struct Work {
    Chunk chunk;
    Records records;
    ParsedRecords parsed;
    bool is_parsed = false;
    uint64_t first_batch = 0;
    std::optional<PackedSources> packed;
    std::vector<Run> runs;
  };

  // Each returns whether there is more input.
  bool build_segment();
  bool pump(size_t bytes, SegmentBuilder& builder);

  void parse(Work& work);
  void admit(Work& work);
  void analyze(Work& work, SegmentBuilder& builder) const;
  void append(Work& work, SegmentBuilder& builder);

  void grow_mapping(Work& work);
  void report_faults(Work& work);
  [[nodiscard]] std::string with_place(const Work& work, const Fault& fault) const;
  void number_documents(StringBatch& ids);
  void drop_duplicates();
  void check_outcome() const;
  void add_closing_notes();
  void report_progress() const;
  void end_phase(std::string_view name);

  const std::vector<InputFile>* files_;
  const BuildOptions* options_;
  const MemoryPlan* plan_;
  StagedIndex* index_;
  Lessons* lessons_;

  InputReader reader_;
  LineCounter lines_;
  tbb::enumerable_thread_specific<RecordParser> parsers_;
  std::vector<Work> work_;
  std::mutex mapping_mutex_;  // For the manifest's pointer.
  Manifest manifest_;
  SourceTables tables_;
  BuildSegments segments_;

  uint64_t segment_input_ = 0;  // Bytes of text in the segment being built.
  uint64_t admitted_ = 0;
  uint64_t binary_files_ = 0;
  bool has_values_ = false;
  bool shows_day_first_ = false;
  std::string date_doubt_;
  std::string first_skipped_;
  std::vector<std::pair<uint64_t, uint64_t>> numbered_;  // The ranges of positions that became ids.
  BuildProgress progress_;
  BuildReport report_;
  std::chrono::steady_clock::time_point phase_start_ = std::chrono::steady_clock::now();
};

}  // namespace warpdex
