#include "index/writing/merge.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <warpdex/errors.hpp>

#include <algorithm>
#include <limits>
#include <queue>

#include "base/parallel.hpp"
#include "index/column.hpp"
#include "index/postings.hpp"
#include "index/writing/segment_writer.hpp"

namespace warpdex {
namespace {

constexpr uint32_t kGone = std::numeric_limits<uint32_t>::max();
constexpr uint32_t kSliceDocuments = 8192;
constexpr uint32_t kRangeTerms = 2048;

struct Source {
  const Segment* segment = nullptr;
  std::span<const uint32_t> deleted;   // A bit for each document, or empty.
  std::vector<uint32_t> numbers = {};  // Each document's in the result, or kGone.
};

// Some neighbouring documents of a source.
struct Slice {
  size_t source = 0;
  uint32_t first = 0;
  uint32_t last = 0;
};

struct Worker {
  ListEncoder encoder;
  std::vector<uint32_t> documents;
  std::vector<uint32_t> frequencies;
  std::vector<uint32_t> positions;

  // Appends a list, less its deleted documents and with the new numbers of the others.
  void append(const Source& source, const SegmentField& field, uint32_t ordinal) {
    size_t kept = documents.size();
    size_t kept_positions = positions.size();
    const TermEntry entry = field.entries[ordinal];
    decode_postings({field.postings.unchecked() + entry.offset, entry.count}, documents, frequencies);
    const bool has_positions = !field.position_offsets.empty();
    if (has_positions) {
      decode_positions(std::span(frequencies).subspan(kept),
                       field.positions.unchecked() + field.position_offsets[ordinal], positions);
    }
    if (source.deleted.empty()) {
      for (uint32_t& document : std::span(documents).subspan(kept)) document += source.numbers[0];
      return;
    }
    for (size_t i = kept, position = kept_positions; i < documents.size(); ++i) {
      const uint32_t number = source.numbers[documents[i]];
      const uint32_t count = has_positions ? frequencies[i] : 0;
      if (number != kGone) {
        documents[kept] = number;
        frequencies[kept++] = frequencies[i];
        for (uint32_t each = 0; each < count; ++each)
          positions[kept_positions++] = positions[position + each];
      }
      position += count;
    }
    documents.resize(kept);
    frequencies.resize(kept);
    positions.resize(kept_positions);
  }
};

// Merges one field, in ranges of terms that threads take separately.
class FieldMerger {
 public:
  FieldMerger(std::span<const Source> sources, FieldId id)
      : sources_(sources), id_(id), ordinals_(sources.size()) {
    for (size_t index = 0; index < sources.size(); ++index) {
      const SegmentField* field = field_of(index);
      if (field == nullptr) continue;
      static_cast<void>(field->postings.all());  // Verified here, and read unchecked below.
      static_cast<void>(field->positions.all());
      if (!field->ordinals.empty()) ordinals_[index].resize(field->terms.size());
      for (uint32_t ordinal = kRangeTerms; ordinal < field->terms.size(); ordinal += kRangeTerms) {
        cuts_.push_back(field->terms[ordinal]);
      }
    }
    std::ranges::sort(cuts_);
  }

  std::vector<EncodedTerm> merge_terms(tbb::enumerable_thread_specific<Worker>& workers) {
    std::vector<std::vector<EncodedTerm>> ranges(cuts_.size() + 1);
    parallel_in_order(ranges.size(),
                      [&](size_t range) { ranges[range] = merge_range(range, workers.local()); });
    std::vector<EncodedTerm> terms;
    for (size_t range = 0; range < ranges.size(); ++range) {
      for (size_t index = 0; index < sources_.size(); ++index) {
        if (ordinals_[index].empty()) continue;
        for (uint32_t ordinal = cut(index, range), end = cut(index, range + 1); ordinal < end; ++ordinal) {
          ordinals_[index][ordinal] += static_cast<uint32_t>(terms.size());
        }
      }
      terms.append_range(ranges[range]);
      ranges[range] = std::vector<EncodedTerm>();
    }
    return terms;
  }

  // After `merge_terms`.
  [[nodiscard]] ValueSlice merge_values(const Slice& slice) const {
    ValueSlice merged;
    const SegmentField* field = field_of(slice.source);
    for (uint32_t document = slice.first; field != nullptr && document < slice.last; ++document) {
      const uint32_t number = sources_[slice.source].numbers[document];
      if (number == kGone || !has_value(*field, document)) continue;
      if (field->ordinals.empty()) {
        merged.values.push_back(
            {.document = number, .value = field->is_vector() ? 1U : field->norms[document]});
        continue;
      }
      for_each_ordinal(*field, document, [&](uint32_t ordinal) {
        merged.values.push_back({.document = number, .value = ordinals_[slice.source].at(ordinal)});
      });
    }
    return merged;
  }

 private:
  [[nodiscard]] const SegmentField* field_of(size_t source) const {
    return sources_[source].segment->field(id_);
  }

  // A source's first ordinal in a range.
  [[nodiscard]] uint32_t cut(size_t source, size_t range) const {
    const SegmentField* field = field_of(source);
    if (field == nullptr || range == 0) return 0;
    return range > cuts_.size() ? field->terms.size() : field->terms.lower_bound(cuts_[range - 1]);
  }

  std::vector<EncodedTerm> merge_range(size_t range, Worker& worker) {
    struct Cursor {
      std::string_view text;
      size_t source;
      uint32_t ordinal;
      uint32_t end;
      auto operator<=>(const Cursor&) const = default;
    };
    std::priority_queue<Cursor, std::vector<Cursor>, std::greater<>> cursors;
    const auto push = [&](size_t source, uint32_t ordinal, uint32_t end) {
      if (ordinal < end) cursors.push({field_of(source)->terms[ordinal], source, ordinal, end});
    };
    for (size_t index = 0; index < sources_.size(); ++index)
      push(index, cut(index, range), cut(index, range + 1));

    std::vector<EncodedTerm> terms;
    while (!cursors.empty()) {
      const std::string_view text = cursors.top().text;
      worker.documents.clear();
      worker.frequencies.clear();
      worker.positions.clear();
      while (!cursors.empty() && cursors.top().text == text) {
        const Cursor cursor = cursors.top();
        cursors.pop();
        worker.append(sources_[cursor.source], *field_of(cursor.source), cursor.ordinal);
        std::vector<uint32_t>& ordinals = ordinals_[cursor.source];
        if (!ordinals.empty()) ordinals[cursor.ordinal] = static_cast<uint32_t>(terms.size());
        push(cursor.source, cursor.ordinal + 1, cursor.end);
      }
      if (worker.documents.empty()) continue;
      terms.push_back(worker.encoder.encode(text, worker.documents, worker.frequencies, worker.positions));
    }
    return terms;
  }

  std::span<const Source> sources_;
  FieldId id_;
  std::vector<std::string_view> cuts_;           // The first term of each range but the first.
  std::vector<std::vector<uint32_t>> ordinals_;  // For each source, outside text: old to new.
};

std::shared_ptr<const Segment> merge(const Mapping& mapping, std::vector<Source> sources,
                                     const std::filesystem::path& path) {
  uint32_t documents = 0;
  std::vector<Slice> slices;
  std::vector<SourceAddress> addresses;
  for (size_t index = 0; index < sources.size(); ++index) {
    Source& source = sources[index];
    const uint32_t count = source.segment->documents();
    const std::span<const SourceAddress> own = source.segment->sources().all();
    source.numbers.resize(count, kGone);
    for (uint32_t document = 0; document < count; ++document) {
      if (!source.deleted.empty() && test_bit(source.deleted.data(), document)) continue;
      source.numbers[document] = documents++;
      if (!own.empty()) addresses.push_back(own[document]);
    }
    if (documents > kSegmentDocumentLimit) throw InputError("a merge is past the limit of 2^24 documents");
    for (uint32_t first = 0; first < count; first += kSliceDocuments) {
      slices.push_back({.source = index, .first = first, .last = std::min(count, first + kSliceDocuments)});
    }
  }

  const StringTableContents ids(slices.size(), [&](size_t index, std::vector<std::string_view>& strings) {
    const Source& source = sources[slices[index].source];
    for (uint32_t document = slices[index].first; document < slices[index].last; ++document) {
      if (source.numbers[document] != kGone) strings.push_back(source.segment->ids()[document]);
    }
  });

  tbb::enumerable_thread_specific<Worker> workers;
  std::vector<std::vector<EncodedTerm>> terms(mapping.fields().size());
  std::vector<FieldContents> fields(terms.size());
  for (FieldId id = 0; id < fields.size(); ++id) {
    FieldMerger merger(sources, id);
    terms[id] = merger.merge_terms(workers);
    fields[id] = {.terms = terms[id], .values = std::vector<ValueSlice>(slices.size())};
    parallel_each(slices.size(), documents < kSliceDocuments ? slices.size() : 1,
                  [&](size_t index) { fields[id].values[index] = merger.merge_values(slices[index]); });
    std::erase_if(fields[id].values, [](const ValueSlice& slice) { return slice.values.empty(); });
  }
  return write_segment(mapping, ids, addresses, std::move(fields), path);
}

}  // namespace

std::shared_ptr<const Segment> merge_segments(const Mapping& mapping, std::span<const LiveSegment> segments,
                                              const std::filesystem::path& path) {
  std::vector<Source> sources;
  for (const LiveSegment& live : segments) {
    sources.push_back({.segment = live.segment.get(),
                       .deleted = live.deletions ? live.deletions->bits() : std::span<const uint32_t>()});
  }
  return merge(mapping, std::move(sources), path);
}

std::shared_ptr<const Segment> without_documents(const Mapping& mapping, const Segment& segment,
                                                 std::span<const uint32_t> documents,
                                                 const std::filesystem::path& path) {
  std::vector<uint32_t> deleted(divide_up(segment.documents(), 32U));
  for (const uint32_t document : documents) deleted[document / 32] |= 1U << document % 32;
  return merge(mapping, {{.segment = &segment, .deleted = deleted}}, path);
}

std::shared_ptr<const Segment> part_of_segment(const Mapping& mapping, const Segment& segment, uint32_t first,
                                               uint32_t end) {
  std::vector<uint32_t> deleted(divide_up(segment.documents(), 32U), ~0U);
  for (uint32_t document = first; document < end; ++document) deleted[document / 32] ^= 1U << document % 32;
  return merge(mapping, {{.segment = &segment, .deleted = deleted}}, {});
}

}  // namespace warpdex
