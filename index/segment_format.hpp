// The layout of a segment file. Numbers are little-endian.
//
//   SegmentHeader
//   FieldRecord, for each field that the segment has, by rising id
//   sections, each at a multiple of 64 bytes; index/segment.hpp says what they hold
//   the XXH3 checksum of each 64 KiB of all the above
#pragma once

#include <array>
#include <bit>

#include "index/segment.hpp"

namespace warpdex {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::array<char, 8> kSegmentMagic = {'W', 'a', 'r', 'p', 'd', 'e', 'x', 'S'};
inline constexpr uint32_t kSegmentVersion = 1;
inline constexpr size_t kSectionAlignment = 64;

// In bytes, from the start of the file.
struct Section {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct StringSections {
  Section bytes;
  Section offsets;
  Section slots;
};

struct SegmentHeader {
  std::array<char, 8> magic = kSegmentMagic;
  uint32_t version = kSegmentVersion;
  uint32_t field_count = 0;
  uint64_t checksums_offset = 0;
  StringSections ids;
  Section sources;
};

struct FieldRecord {
  FieldId id = 0;
  uint32_t ordinal_bits = 0;
  FieldStatistics statistics;
  StringSections terms;
  Section entries;
  Section postings;
  Section position_offsets;
  Section positions;
  Section norms;
  Section present;
  Section ordinals;
  Section ordinal_starts;
};

static_assert(std::has_unique_object_representations_v<SegmentHeader> &&
              std::has_unique_object_representations_v<FieldRecord>);

}  // namespace warpdex
