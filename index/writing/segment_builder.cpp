#include "index/writing/segment_builder.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "index/writing/inversion.hpp"
#include "index/writing/postings_writer.hpp"
#include "index/writing/segment_writer.hpp"

namespace warpdex {
namespace {

// Bounds that leave room under the format's: 2^32 words of lists, and 2^28 terms.
constexpr double kMostTokens = 0x1p31;
constexpr double kMostTerms = 0x1p27;

// What each thing costs by the end of `finish`, counting every array that has an entry for it.
constexpr size_t kBytesForTerm = 160;
constexpr size_t kBytesForDocument = 32;
constexpr size_t kBytesForDocumentAndField = 5;
constexpr double kEncodedShareOfTokens = 0.7;  // The lists, and the scratch in which they are sorted.

StringTableContents collect_ids(std::span<const Run> runs) {
  return {runs.size(), [&](size_t index, std::vector<std::string_view>& strings) {
            const StringBatchView ids = runs[index].ids.view();
            for (size_t i = 0; i < ids.size(); ++i) strings.push_back(ids[i]);
          }};
}

ZeroedArray<SourceAddress> collect_sources(std::span<const Run> runs) {
  std::vector<size_t> firsts = {0};
  for (const Run& run : runs) firsts.push_back(firsts.back() + run.sources.size());
  ZeroedArray<SourceAddress> sources(firsts.back());
  parallel_each(runs.size(), 16, [&](size_t index) {
    std::ranges::copy(runs[index].sources, sources.data() + firsts[index]);
  });
  return sources;
}

}  // namespace

struct SegmentBuilder::Analysis {
  Analysis(Vocabulary& vocabulary, size_t cache_bytes)
      : cache(std::in_place, cache_bytes), makers(std::ref(vocabulary), std::ref(*cache)) {}

  std::optional<WordCache> cache;
  tbb::enumerable_thread_specific<RunMaker> makers;
};

SegmentBuilder::SegmentBuilder(size_t cache_bytes)
    : vocabulary_(std::make_unique<Vocabulary>()),
      analysis_(std::make_unique<Analysis>(*vocabulary_, cache_bytes)) {}

SegmentBuilder::~SegmentBuilder() = default;

std::vector<Run> SegmentBuilder::analyze(const Mapping& mapping, const ParsedDocuments& documents,
                                         size_t first, StringBatchView ids,
                                         std::span<const SourceAddress> sources) {
  RunMaker& maker = analysis_->makers.local();
  std::vector<Run> runs;
  const size_t run_size = divide_up(ids.size(), divide_up<size_t>(ids.size() + 1, Run::kMostDocuments));
  for (size_t done = 0; done < ids.size(); done += run_size) {
    const size_t count = std::min(run_size, ids.size() - done);
    Run& run = runs.emplace_back(maker.make(mapping, documents, first + done, count));
    run.ids.reserve(count, ids.offsets[done + count] - ids.offsets[done]);
    run.ids.append(ids.slice(done, count));
    if (!sources.empty()) run.sources.assign(sources.data() + done, sources.data() + done + count);
  }
  return runs;
}

void SegmentBuilder::append(std::vector<Run> runs) {
  for (Run& run : runs) {
    documents_ += run.ids.size();
    tokens_ += run.tokens.size();
    const auto token_bytes = static_cast<double>(run.tokens.size_bytes() + run.positions.size_bytes());
    run_memory_ += static_cast<size_t>(token_bytes * (1 + kEncodedShareOfTokens)) +
                   run.shard_starts.size_bytes() +
                   2 * (run.ids.byte_size() + std::span(run.sources).size_bytes());
    for (const Run::FieldValues& each : run.fields) {
      run_memory_ += std::span(each.values).size_bytes();
      has_field_.resize(std::max<size_t>(has_field_.size(), each.field + 1));
      has_field_[each.field] = true;
    }
    runs_.push_back(std::move(run));
  }
}

size_t SegmentBuilder::peak_memory() const {
  const auto fields = static_cast<size_t>(std::ranges::count(has_field_, true));
  return run_memory_ + vocabulary_->size() * kBytesForTerm + vocabulary_->byte_size() * 3 +
         documents_ * (kBytesForDocument + fields * kBytesForDocumentAndField);
}

double SegmentBuilder::fullness() const {
  return std::max({static_cast<double>(documents_) / kSegmentDocumentLimit,
                   static_cast<double>(tokens_) / kMostTokens,
                   static_cast<double>(vocabulary_->size()) / kMostTerms});
}

std::vector<BuiltSegment> SegmentBuilder::finish(const Mapping& mapping, const NextPath& next_path,
                                                 const PhaseEnded& phase_ended) {
  const auto end_phase = [&](std::string_view name) {
    if (phase_ended) phase_ended(name);
  };
  analysis_->cache.reset();
  std::vector<BuiltSegment> segments;
  for (std::span<Run> rest = runs_; !rest.empty();) {
    size_t count = 0;
    for (size_t documents = 0; count < rest.size(); ++count) {
      documents += rest[count].ids.size();
      if (documents > kSegmentDocumentLimit) break;
    }
    const std::span<Run> runs = rest.first(count);
    rest = rest.subspan(count);

    Inversion inversion(mapping, *vocabulary_, runs);
    end_phase("invert");
    if (rest.empty()) {  // Makes room for what follows.
      std::vector<RunMaker*> makers;
      for (RunMaker& maker : analysis_->makers) makers.push_back(&maker);
      parallel_each(makers.size(), tokens_ < (1U << 20) ? makers.size() : 1,
                    [&](size_t index) { const RunMaker freed = std::move(*makers[index]); });
    }
    StringTableContents ids = collect_ids(runs);
    const ZeroedArray<SourceAddress> sources = collect_sources(runs);
    end_phase("ids");
    segments.push_back(
        {.segment = write_segment(mapping, ids, sources.span(), inversion.take_fields(), next_path()),
         .superseded = std::move(ids.repeated)});
    end_phase("write");
  }
  return segments;
}

}  // namespace warpdex
