// The documents of a segment that are gone, and what they added to its statistics.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index/mapping/mapping.hpp"
#include "index/segment.hpp"
#include "index/term_counts.hpp"

namespace warpdex {

struct DeletedDocument {
  uint32_t document = 0;
  std::string_view source;  // As it was indexed.
};

// Immutable and thread-safe.
class Deletions {
 public:
  // Those of `earlier`, which may be null, and `documents`, whose sources are analysed again for their terms.
  // Documents that are already deleted are passed over. The bits are copied, so delete many at once.
  Deletions(const Segment& segment, const Mapping& mapping, const Deletions* earlier,
            std::span<const DeletedDocument> documents);

  // Those of `whole` that fall in `part`, which has its segment's documents from `first` on. Reads every
  // list.
  Deletions(const Segment& part, const Deletions& whole, uint32_t first);

  // From `serialize`. Throws CorruptIndexError.
  Deletions(const Segment& segment, std::string_view serialized);
  [[nodiscard]] std::string serialize() const;

  // A bit for every document of the segment, set for the deleted.
  [[nodiscard]] std::span<const uint32_t> bits() const { return bits_; }
  [[nodiscard]] bool contains(uint32_t document) const { return test_bit(bits_.data(), document); }
  [[nodiscard]] uint32_t count() const { return count_; }

  // How many deleted documents hold the term.
  [[nodiscard]] uint32_t with_term(FieldId field, uint32_t ordinal) const;
  // See TermCounts::prefetch.
  [[gnu::always_inline]] void prefetch(FieldId field, uint32_t ordinal, int link) const {
    settled_->prefetch(field, ordinal, link);
    recent_.prefetch(field, ordinal, link);
  }

  [[nodiscard]] FieldStatistics of_field(FieldId field) const {
    return field < fields_.size() ? fields_[field] : FieldStatistics{};
  }

  [[nodiscard]] const Attachments& attachments() const { return attachments_; }

 private:
  std::vector<uint32_t> bits_;
  uint32_t count_ = 0;
  std::vector<FieldStatistics> fields_;

  // Versions share the long list, and fold the short one into it as that grows.
  std::shared_ptr<const TermCounts> settled_;
  TermCounts recent_;

  Attachments attachments_;
};

}  // namespace warpdex
