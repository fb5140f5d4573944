// Lays a segment out as index/segment_format.hpp says.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "index/mapping/mapping.hpp"
#include "index/segment.hpp"
#include "index/writing/document_values.hpp"
#include "index/writing/list_encoder.hpp"
#include "index/writing/string_table_writer.hpp"

namespace warpdex {

struct FieldContents {
  std::span<const EncodedTerm> terms;  // Sorted.
  std::vector<ValueSlice> values;      // Empty if no document has the field.
};

// `fields` is by FieldId, and `sources` has an address for each id or none. With a `path` the segment is
// written there and synced, though its folder is not; without one it stays in memory.
std::shared_ptr<const Segment> write_segment(const Mapping& mapping, const StringTableContents& ids,
                                             std::span<const SourceAddress> sources,
                                             std::vector<FieldContents> fields,
                                             const std::filesystem::path& path);

// Gives a segment that is in memory a file, with the same document numbers and ordinals.
std::shared_ptr<const Segment> save_segment(const Segment& segment, const std::filesystem::path& path);

}  // namespace warpdex
