#include "index/segment_check.hpp"

#include <atomic>
#include <format>

#include "base/parallel.hpp"
#include "index/column.hpp"
#include "index/postings.hpp"

namespace warpdex {
namespace {

constexpr size_t kGrain = 4096;

void check_strings(const Segment& segment, const StringTable& strings, bool sorted, std::string_view what) {
  parallel_each(strings.size(), kGrain, [&](uint32_t number) {
    if (strings.find(strings[number]) != number ||
        (sorted && number > 0 && strings[number - 1] >= strings[number])) {
      segment.bytes().fail(std::format("the table of {} is out of order", what));
    }
  });
}

class FieldCheck {
 public:
  FieldCheck(const Segment& segment, const Field& field, const SegmentField& stored)
      : segment_(&segment), field_(&field), stored_(&stored) {}

  void run() {
    check_strings(*segment_, stored_->terms, true, "terms");
    parallel_ranges(stored_->terms.size(), kGrain / 16,
                    [this](size_t first, size_t last) { check_lists(first, last); });
    parallel_ranges(segment_->documents(), kGrain,
                    [this](size_t first, size_t last) { check_documents(first, last); });
    require(stored_->statistics ==
                FieldStatistics{.documents = documents_, .tokens = tokens_, .postings = postings_},
            "statistics");
  }

 private:
  void require(bool holds, std::string_view what) const {
    if (!holds) segment_->bytes().fail(std::format("the {} of field [{}] are wrong", what, field_->name));
  }

  void check_lists(size_t first, size_t last) {
    // The checksums were verified before.
    const std::span postings(stored_->postings.unchecked(), stored_->postings.size());
    const std::span positions(stored_->positions.unchecked(), stored_->positions.size());
    FieldStatistics found;
    for (size_t ordinal = first; ordinal < last; ++ordinal) {
      const TermEntry entry = stored_->entries[ordinal];
      require(is_well_formed(postings, entry.offset, entry.count, segment_->documents()), "postings");
      const PostingList list{postings.data() + entry.offset, entry.count};
      require(!field_->positions ||
                  are_well_formed_positions(positions, stored_->position_offsets[ordinal], list),
              "positions");
      found.postings += entry.count;
      list.for_each([&](uint32_t /*document*/, uint32_t frequency) {
        found.tokens += field_->is_vector() ? 1 : frequency;
      });
    }
    postings_ += found.postings;
    tokens_ += found.tokens;
  }

  void check_documents(size_t first, size_t last) {
    uint64_t with_terms = 0;
    for (auto document = static_cast<uint32_t>(first); document < last; ++document) {
      bool has_terms = false;
      if (field_->type == FieldType::kText) {
        has_terms = stored_->norms[document] != 0;
      } else if (field_->is_vector()) {
        has_terms = has_value(*stored_, document);
      } else {
        require(stored_->ordinal_bits == bit_width(stored_->terms.size()), "ordinals");
        for_each_ordinal(*stored_, document, [&](uint32_t ordinal) {
          require(ordinal < stored_->terms.size(), "ordinals");
          has_terms = true;
        });
      }
      require(!has_terms || has_value(*stored_, document), "presence bits");
      with_terms += has_terms ? 1 : 0;
    }
    documents_ += with_terms;
  }

  const Segment* segment_;
  const Field* field_;
  const SegmentField* stored_;
  std::atomic<uint64_t> documents_ = 0;
  std::atomic<uint64_t> tokens_ = 0;
  std::atomic<uint64_t> postings_ = 0;
};

}  // namespace

void check_shape(const Mapping& mapping, const Segment& segment) {
  if (segment.field_count() > mapping.fields().size())
    segment.bytes().fail("it has a field that the mapping lacks");
  for (FieldId id = 0; id < segment.field_count(); ++id) {
    const Field& field = mapping.field(id);
    const SegmentField* stored = segment.field(id);
    if (stored != nullptr &&
        (stored->norms.empty() == (field.type == FieldType::kText) ||
         stored->positions.empty() == field.positions || stored->ordinals.empty() == field.has_column())) {
      segment.bytes().fail(std::format("field [{}] is not of its type in the mapping", field.name));
    }
  }
}

void check_segment(const Mapping& mapping, const Segment& segment) {
  const std::span<const std::byte> bytes = segment.bytes().unchecked();
  parallel_each(divide_up(bytes.size(), CheckedBytes::kBlockBytes), 64,
                [&](size_t block) { segment.bytes().verify(&bytes[block * CheckedBytes::kBlockBytes], 1); });
  check_shape(mapping, segment);
  check_strings(segment, segment.ids(), false, "ids");
  for (FieldId id = 0; id < segment.field_count(); ++id) {
    if (const SegmentField* stored = segment.field(id)) FieldCheck(segment, mapping.field(id), *stored).run();
  }
}

}  // namespace warpdex
