#include "index/writing/segment_writer.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>

#include "base/file.hpp"
#include "base/parallel.hpp"
#include "index/postings.hpp"
#include "index/segment_format.hpp"

namespace warpdex {
namespace {

constexpr size_t kTermsInPiece = 8192;

// A stretch of the output, zeroed, to which sections copy whatever of theirs falls inside.
struct Window {
  std::span<std::byte> bytes;
  uint64_t offset = 0;

  [[nodiscard]] uint64_t end() const { return offset + bytes.size(); }

  void put(uint64_t at, std::span<const std::byte> data) const {
    const uint64_t first = std::max(at, offset);
    const uint64_t last = std::min(at + data.size(), end());
    if (first < last) std::memcpy(&bytes[first - offset], &data[first - at], last - first);
  }
};

// The output as a list of sections, so that threads can make any part of it without the whole being held.
class Layout {
 public:
  // Gets a window and where its section starts.
  using Fill = std::function<void(const Window&, uint64_t)>;

  Section add(uint64_t size, Fill fill) {
    const Section section{.offset = size_, .size = size};
    size_ += divide_up<uint64_t>(size, kSectionAlignment) * kSectionAlignment;
    parts_.emplace_back(section, std::move(fill));
    return section;
  }

  template <class Range>
  Section add(const Range& values) {
    const auto bytes = std::as_bytes(std::span(values.data(), values.size()));
    return add(bytes.size(), [bytes](const Window& window, uint64_t start) { window.put(start, bytes); });
  }

  StringSections add_strings(const StringTableContents& strings) {
    return {.bytes = add(strings.bytes), .offsets = add(strings.offsets), .slots = add(strings.slots)};
  }

  [[nodiscard]] uint64_t size() const { return size_; }

  [[nodiscard]] std::shared_ptr<const Segment> write(const std::filesystem::path& path) const {
    constexpr size_t kBlock = CheckedBytes::kBlockBytes;
    constexpr size_t kWindow = 16 * kBlock;
    const size_t windows = divide_up(size_, kWindow);
    if (path.empty()) {
      MemoryMap memory(size_);
      parallel_each(windows, 1, [&](size_t index) {
        const std::span<std::byte> rest = memory.bytes().subspan(index * kWindow);
        fill({.bytes = rest.first(std::min(kWindow, rest.size())), .offset = index * kWindow});
      });
      return std::make_shared<const Segment>(std::move(memory), path);
    }

    const File file = File::create(path);
    std::vector<uint64_t> checksums(divide_up(size_, kBlock));
    parallel_in_order(windows, [&](size_t index) {
      std::vector<std::byte> bytes(std::min(kWindow, size_ - index * kWindow));
      fill({.bytes = bytes, .offset = index * kWindow});
      for (size_t at = 0; at < bytes.size(); at += kBlock) {
        checksums[(index * kWindow + at) / kBlock] =
            CheckedBytes::checksum(std::span(bytes).subspan(at, std::min(kBlock, bytes.size() - at)));
      }
      file.write_at(index * kWindow, bytes);
    });
    file.write_at(size_, std::as_bytes(std::span(checksums)));
    file.sync();
    return Segment::open(path);
  }

 private:
  void fill(const Window& window) const {
    for (const auto& [section, fill_section] : parts_) {
      if (section.offset < window.end() && section.offset + section.size > window.offset) {
        fill_section(window, section.offset);
      }
    }
  }

  std::vector<std::pair<Section, Fill>> parts_;
  uint64_t size_ = 0;
};

// A field's sections, but for its lists, which stay where they were encoded.
class FieldSections {
 public:
  FieldSections(const Field& field, uint32_t documents, FieldContents contents)
      : terms_(contents.terms),
        strings_(divide_up(terms_.size(), kTermsInPiece),
                 [this](size_t piece, std::vector<std::string_view>& strings) {
                   const auto rest = terms_.subspan(piece * kTermsInPiece);
                   for (const EncodedTerm& term : rest.first(std::min(kTermsInPiece, rest.size()))) {
                     strings.push_back(term.text);
                   }
                 }),
        values_(field, documents, strings_.size(), std::move(contents.values)),
        entries_(terms_.size()),
        position_offsets_(field.positions ? terms_.size() : 0),
        has_positions_(field.positions) {
    statistics_.documents = values_.documents_with_terms;
    for (size_t ordinal = 0; ordinal < terms_.size(); ++ordinal) {
      const EncodedTerm& term = terms_[ordinal];
      if (!PostingList{nullptr, term.count}.is_all_tail()) {
        posting_words_ = divide_up<uint64_t>(posting_words_, kListAlignment) * kListAlignment;
      }
      entries_[ordinal] = {.offset = static_cast<uint32_t>(posting_words_), .count = term.count};
      if (has_positions_) position_offsets_[ordinal] = static_cast<uint32_t>(position_words_);
      posting_words_ += term.posting_words;
      position_words_ += term.position_words;
      statistics_.tokens += field.is_vector() ? term.count : term.tokens;
      statistics_.postings += term.count;
    }
    if (std::max(posting_words_, position_words_) + kReadAheadWords > std::numeric_limits<uint32_t>::max()) {
      throw InputError("field [" + field.name + "] is past the limit of 16 GiB of lists in one segment");
    }
  }

  FieldRecord add_to(Layout& layout, FieldId id) const {
    FieldRecord record;
    record.id = id;
    record.ordinal_bits = values_.ordinal_bits;
    record.statistics = statistics_;
    record.terms = layout.add_strings(strings_);
    record.entries = layout.add(entries_);
    record.postings = add_lists(
        layout, posting_words_, [this](uint32_t ordinal) { return entries_[ordinal].offset; },
        [](const EncodedTerm& term) { return std::span(term.words, term.posting_words); });
    if (has_positions_) {
      record.position_offsets = layout.add(position_offsets_);
      record.positions = add_lists(
          layout, position_words_, [this](uint32_t ordinal) { return position_offsets_[ordinal]; },
          [](const EncodedTerm& term) {
            return std::span(term.words + term.posting_words, term.position_words);
          });
    }
    record.norms = layout.add(values_.norms);
    record.present = layout.add(values_.present);
    record.ordinals = layout.add(values_.ordinals);
    record.ordinal_starts = layout.add(values_.ordinal_starts);
    return record;
  }

 private:
  template <class OffsetOf, class WordsOf>
  Section add_lists(Layout& layout, uint64_t words, OffsetOf offset_of, WordsOf words_of) const {
    return layout.add(
        (words + kReadAheadWords) * sizeof(uint32_t), [=, this](const Window& window, uint64_t start) {
          const auto place = [&](uint32_t ordinal) {
            return start + uint64_t{offset_of(ordinal)} * sizeof(uint32_t);
          };
          const uint32_t count = strings_.size();
          const uint32_t after =
              partition_point(0, count, [&](uint32_t each) { return place(each) <= window.offset; });
          for (uint32_t ordinal = std::max(after, 1U) - 1; ordinal < count && place(ordinal) < window.end();
               ++ordinal) {
            window.put(place(ordinal), std::as_bytes(words_of(terms_[ordinal])));
          }
        });
  }

  std::span<const EncodedTerm> terms_;
  StringTableContents strings_;
  DocumentValues values_;
  ZeroedArray<TermEntry> entries_;
  ZeroedArray<uint32_t> position_offsets_;
  bool has_positions_;
  FieldStatistics statistics_;
  uint64_t posting_words_ = 0;
  uint64_t position_words_ = 0;
};

}  // namespace

std::shared_ptr<const Segment> write_segment(const Mapping& mapping, const StringTableContents& ids,
                                             std::span<const SourceAddress> sources,
                                             std::vector<FieldContents> fields,
                                             const std::filesystem::path& path) {
  std::vector<FieldId> present;
  for (FieldId id = 0; id < fields.size(); ++id) {
    if (!fields[id].values.empty()) present.push_back(id);
  }
  std::vector<std::optional<FieldSections>> sections(present.size());
  parallel_each(present.size(), ids.size() < 256 ? present.size() : 1, [&](size_t index) {
    sections[index].emplace(mapping.field(present[index]), ids.size(), std::move(fields[present[index]]));
  });

  Layout layout;
  SegmentHeader header;
  std::vector<FieldRecord> records(present.size());
  layout.add(sizeof(header) + std::span(records).size_bytes(), [&](const Window& window, uint64_t start) {
    window.put(start, std::as_bytes(std::span(&header, 1)));
    window.put(start + sizeof(header), std::as_bytes(std::span(records)));
  });
  header.field_count = static_cast<uint32_t>(records.size());
  header.ids = layout.add_strings(ids);
  header.sources = layout.add(sources);
  for (size_t index = 0; index < present.size(); ++index) {
    records[index] = sections[index]->add_to(layout, present[index]);
  }
  header.checksums_offset = layout.size();
  return layout.write(path);
}

std::shared_ptr<const Segment> save_segment(const Segment& segment, const std::filesystem::path& path) {
  Layout layout;
  layout.add(CheckedArray(segment.bytes(), segment.bytes().unchecked()).all());
  return layout.write(path);
}

}  // namespace warpdex
