// Reads all of a segment, to find damage before a search does.
#pragma once

#include "index/mapping/mapping.hpp"
#include "index/segment.hpp"

namespace warpdex {

// Verifies every checksum, and that the parts agree with each other and with the mapping. Throws a
// CorruptIndexError that names the file.
void check_segment(const Mapping& mapping, const Segment& segment);

// Only whether each field has the sections that its type needs, which is quick.
void check_shape(const Mapping& mapping, const Segment& segment);

}  // namespace warpdex
