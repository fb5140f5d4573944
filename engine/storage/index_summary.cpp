#include "engine/storage/index_summary.hpp"

#include <algorithm>
#include <atomic>

#include "base/parallel.hpp"

namespace warpdex {
namespace {

// Those of the last of `segments` that none of the others has.
uint64_t count_new_terms(std::span<const LiveSegment> segments, FieldId id) {
  const LiveSegment& last = segments.back();
  const StringTable& terms = last.segment->field(id)->terms;
  if (segments.size() == 1 && !last.deletions) return terms.size();
  std::atomic<uint64_t> total = 0;
  parallel_ranges(terms.size(), 4096, [&](size_t first, size_t end) {
    uint64_t count = 0;
    for (auto ordinal = static_cast<uint32_t>(first); ordinal < end; ++ordinal) {
      const auto has_it = [&](const LiveSegment& earlier) {
        const SegmentField* field = earlier.segment->field(id);
        const std::optional<uint32_t> found =
            field == nullptr ? std::nullopt : field->terms.find(terms[ordinal]);
        return found && earlier.frequency(id, *found) > 0;
      };
      if (last.frequency(id, ordinal) > 0 &&
          std::ranges::none_of(segments.first(segments.size() - 1), has_it))
        ++count;
    }
    total += count;
  });
  return total;
}

FieldSummary summarize_field(const Snapshot& snapshot, FieldId id) {
  const Field& mapped = snapshot.mapping().field(id);
  FieldSummary summary{.name = mapped.name, .type = mapped.type_name, .statistics = snapshot.statistics(id)};
  uint64_t postings = 0;
  for (size_t index = 0; index < snapshot.segments().size(); ++index) {
    const SegmentField* field = snapshot.segments()[index].segment->field(id);
    if (field == nullptr) continue;
    postings += field->statistics.postings;
    summary.terms += count_new_terms(snapshot.segments().first(index + 1), id);
    summary.postings_bytes += field->postings.size_bytes();
    summary.positions_bytes += field->positions.size_bytes() + field->position_offsets.size_bytes();
    summary.dictionary_bytes += field->terms.size_bytes() + field->entries.size_bytes();
    summary.column_bytes += field->norms.size_bytes() + field->present.size_bytes() +
                            field->ordinals.size_bytes() + field->ordinal_starts.size_bytes();
  }
  if (postings > 0)
    summary.bits_per_posting =
        8 * static_cast<double>(summary.postings_bytes) / static_cast<double>(postings);
  return summary;
}

}  // namespace

IndexSummary summarize(const std::filesystem::path& folder, const Snapshot& snapshot, bool stores_documents) {
  IndexSummary summary;
  summary.documents = snapshot.documents();
  summary.segments = snapshot.segments().size();
  summary.stores_documents = stores_documents;
  for (const LiveSegment& live : snapshot.segments()) summary.deleted += live.deleted_documents();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    std::error_code not_a_file;  // Or gone, if a writer is at work.
    if (const uintmax_t size = entry.file_size(not_a_file); !not_a_file) summary.bytes += size;
  }
  for (FieldId id = 0; id < snapshot.mapping().fields().size(); ++id)
    summary.fields.push_back(summarize_field(snapshot, id));
  return summary;
}

}  // namespace warpdex
