// Some documents' postings and columns, immutable, in a memory-mapped file or in memory alone.
// index/segment_format.hpp has the layout.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "base/memory_map.hpp"
#include "device/attachments.hpp"
#include "index/checked_array.hpp"
#include "index/mapping/field.hpp"
#include "index/string_table.hpp"

namespace warpdex {

struct TermEntry {
  uint32_t offset;  // Of its list, in words from the start of the field's postings.
  uint32_t count;   // Its document frequency.
};

struct FieldStatistics {
  uint64_t documents = 0;  // With at least one term.
  uint64_t tokens = 0;     // The sum of all frequencies.
  uint64_t postings = 0;

  FieldStatistics& operator+=(const FieldStatistics& other) {
    documents += other.documents;
    tokens += other.tokens;
    postings += other.postings;
    return *this;
  }
  friend FieldStatistics operator-(const FieldStatistics& a, const FieldStatistics& b) {
    return {.documents = a.documents - b.documents,
            .tokens = a.tokens - b.tokens,
            .postings = a.postings - b.postings};
  }
  bool operator==(const FieldStatistics&) const = default;
};

inline constexpr uint32_t kSpareNorms = 4;

// Every array starts at a multiple of 64 bytes. `postings`, `positions` and `ordinals` end with
// kReadAheadWords spare words.
struct SegmentField {
  FieldStatistics statistics;
  StringTable terms;  // Sorted. A term's number is its ordinal.
  CheckedArray<TermEntry> entries;
  CheckedArray<uint32_t>
      postings;  // Lists in ordinal order. Frequencies are 1, but in text and as a WeightCode.

  // Both are empty without positions.
  CheckedArray<uint32_t> position_offsets;  // For each term, in words.
  CheckedArray<uint32_t> positions;         // Lists in ordinal order.

  // Text only: for each document, the norm of the number of positions that hold a token; then 4 spare bytes.
  CheckedArray<uint8_t> norms;

  CheckedArray<uint32_t> present;  // A bit for each document that has a value.

  // The column, outside text and vectors: ordinal + 1, packed at `ordinal_bits`. If no document has two
  // values, `ordinal_starts` is empty and each document has one entry, 0 for none. Otherwise document d's
  // entries are [ordinal_starts[d], ordinal_starts[d + 1]), ascending: keywords without repeats, numbers with
  // them.
  CheckedArray<uint32_t> ordinals;
  uint32_t ordinal_bits = 0;
  CheckedArray<uint32_t> ordinal_starts;

  [[nodiscard]] bool is_vector() const { return norms.empty() && ordinals.empty(); }
};

// Where the document store has a source.
using SourceAddress = uint64_t;

// Thread-safe. Opening reads only the directory; the rest is verified as it is first touched.
class Segment {
 public:
  // Throws IoError, CorruptIndexError or IndexTooNewError.
  static std::shared_ptr<const Segment> open(const std::filesystem::path& path);

  // `memory` is the file at `path`, or what a writer made if that is empty.
  Segment(MemoryMap memory, const std::filesystem::path& path);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment() = default;

  // Empty for a segment that has no file.
  [[nodiscard]] const std::filesystem::path& path() const { return bytes_.path(); }
  [[nodiscard]] const CheckedBytes& bytes() const { return bytes_; }
  [[nodiscard]] uint32_t documents() const { return ids_.size(); }

  // Null if no document here has the field.
  [[nodiscard]] const SegmentField* field(FieldId id) const {
    if (id >= fields_.size()) return nullptr;
    const std::optional<SegmentField>& found = fields_[id];
    return found ? &*found : nullptr;
  }

  // No field from here on is present.
  [[nodiscard]] uint32_t field_count() const { return static_cast<uint32_t>(fields_.size()); }

  // By document number.
  [[nodiscard]] const StringTable& ids() const { return ids_; }
  [[nodiscard]] const CheckedArray<SourceAddress>& sources() const { return sources_; }  // Or empty.

  [[nodiscard]] const Attachments& attachments() const { return attachments_; }

 private:
  MemoryMap memory_;
  CheckedBytes bytes_;
  StringTable ids_;
  CheckedArray<SourceAddress> sources_;
  std::vector<std::optional<SegmentField>> fields_;
  Attachments attachments_;  // Last, so that they go while the bytes are still there.
};

}  // namespace warpdex
