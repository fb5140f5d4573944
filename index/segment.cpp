#include "index/segment.hpp"

#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <cstring>
#include <format>

#include "index/segment_format.hpp"
#include "index/writing/postings_writer.hpp"

namespace warpdex {
namespace {

template <class T>
std::span<const T> view_as(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

// Trusts the header only as far as it must in order to find the checksums.
CheckedBytes checked_bytes(std::span<const std::byte> file, const std::filesystem::path& path) {
  if (path.empty()) return {path, file, {}};
  const CheckedBytes unchecked(path, {}, {});
  SegmentHeader header;
  if (file.size() < sizeof(header)) unchecked.fail("it is cut short");
  std::memcpy(&header, file.data(), sizeof(header));
  if (header.magic != kSegmentMagic) unchecked.fail("it does not start as a segment does");
  if (header.version > kSegmentVersion) {
    throw IndexTooNewError(
        std::format("{} has format version {}, and this release reads up to {}: upgrade Warpdex",
                    path.string(), header.version, kSegmentVersion));
  }
  const uint64_t body = header.checksums_offset;
  if (body < sizeof(header) || body > file.size() || body % kSectionAlignment != 0 ||
      file.size() - body != divide_up(body, CheckedBytes::kBlockBytes) * sizeof(uint64_t)) {
    unchecked.fail("it does not have the size that its header gives");
  }
  return {path, file.first(body), view_as<uint64_t>(file.subspan(body))};
}

template <class T>
void locate(const CheckedBytes& bytes, Section section, CheckedArray<T>& array) {
  const std::span<const std::byte> all = bytes.unchecked();
  if (section.offset > all.size() || section.size > all.size() - section.offset ||
      section.offset % alignof(T) != 0) {
    bytes.fail("a section lies outside it");
  }
  array = {bytes, view_as<T>(all.subspan(section.offset, section.size))};
}

StringTable read_strings(const CheckedBytes& bytes, const StringSections& sections) {
  CheckedArray<char> text;
  CheckedArray<uint64_t> offsets;
  CheckedArray<uint32_t> slots;
  locate(bytes, sections.bytes, text);
  locate(bytes, sections.offsets, offsets);
  locate(bytes, sections.slots, slots);
  if (offsets.empty() || offsets.size() > (uint64_t{1} << 30) ||
      slots.size() != SlotLayout(static_cast<uint32_t>(offsets.size() - 1)).slots()) {
    bytes.fail("a table of strings has the wrong size");
  }
  return {text, offsets, slots};
}

SegmentField read_field(const CheckedBytes& bytes, const FieldRecord& record, uint32_t documents) {
  SegmentField field;
  field.statistics = record.statistics;
  field.terms = read_strings(bytes, record.terms);
  field.ordinal_bits = record.ordinal_bits;
  locate(bytes, record.entries, field.entries);
  locate(bytes, record.postings, field.postings);
  locate(bytes, record.position_offsets, field.position_offsets);
  locate(bytes, record.positions, field.positions);
  locate(bytes, record.norms, field.norms);
  locate(bytes, record.present, field.present);
  locate(bytes, record.ordinals, field.ordinals);
  locate(bytes, record.ordinal_starts, field.ordinal_starts);
  const auto absent_or = [](size_t size, size_t expected) { return size == 0 || size == expected; };
  if (field.entries.size() != field.terms.size() || field.present.size() != divide_up(documents, 32U) ||
      !absent_or(field.position_offsets.size(), field.terms.size()) ||
      !absent_or(field.norms.size(), documents + kSpareNorms) ||
      !absent_or(field.ordinal_starts.size(), documents + 1)) {
    bytes.fail("a field's sections disagree in size");
  }
  const FieldStatistics& counts = field.statistics;
  if (counts.documents > documents || (counts.documents == 0) != (counts.postings == 0) ||
      (field.terms.size() == 0) != (counts.postings == 0) || counts.tokens < counts.postings ||
      counts.postings > 32 * field.postings.size() || field.ordinal_bits >= 32) {
    bytes.fail("a field's statistics are impossible");
  }
  return field;
}

}  // namespace

std::shared_ptr<const Segment> Segment::open(const std::filesystem::path& path) {
  return std::make_shared<const Segment>(MemoryMap(path), path);
}

Segment::Segment(MemoryMap memory, const std::filesystem::path& path)
    : memory_(std::move(memory)), bytes_(checked_bytes(memory_.bytes(), path)) {
  CheckedArray<SegmentHeader> headers;
  locate(bytes_, {.offset = 0, .size = sizeof(SegmentHeader)}, headers);
  const SegmentHeader header = headers[0];
  ids_ = read_strings(bytes_, header.ids);
  locate(bytes_, header.sources, sources_);
  if (documents() > kSegmentDocumentLimit || (!sources_.empty() && sources_.size() != documents())) {
    bytes_.fail("its number of documents is wrong");
  }

  CheckedArray<FieldRecord> records;
  locate(bytes_, {.offset = sizeof(header), .size = header.field_count * sizeof(FieldRecord)}, records);
  for (const FieldRecord& record : records.all()) {
    if (record.id < fields_.size() || record.id >= limits::kFields) bytes_.fail("a field has a wrong number");
    fields_.resize(record.id);
    fields_.emplace_back(read_field(bytes_, record, documents()));
  }
}

}  // namespace warpdex
