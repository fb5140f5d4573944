// What a field has for each document: a norm or a column's ordinals, and whether it is there at all.
#pragma once

#include <span>
#include <vector>

#include "base/memory_map.hpp"
#include "index/mapping/field.hpp"

namespace warpdex {

// For text a document has one, its norm, and for a vector a 1. Otherwise it has one for each value, an
// ordinal, in any order.
struct DocumentValue {
  uint32_t document;
  uint32_t value;

  auto operator<=>(const DocumentValue&) const = default;
};

// The values of some neighbouring documents, in document order.
struct ValueSlice {
  uint32_t first_document = 0;  // To be added to each of theirs.
  std::vector<DocumentValue> values;
};

// The sections of these names in SegmentField.
struct DocumentValues {
  // `slices` are in document order.
  DocumentValues(const Field& field, uint32_t documents, uint32_t terms, std::vector<ValueSlice> slices);

  uint64_t documents_with_terms = 0;
  ZeroedArray<uint32_t> present;
  ZeroedArray<uint8_t> norms;
  std::vector<uint32_t> ordinals;
  uint32_t ordinal_bits = 0;
  ZeroedArray<uint32_t> ordinal_starts;

 private:
  void make_column(uint32_t documents, uint32_t terms, std::span<const ValueSlice> slices);
};

}  // namespace warpdex
