// Reads a field's column on the host.
#pragma once

#include "codecs/packed.hpp"
#include "index/segment.hpp"

namespace warpdex {

inline bool has_value(const SegmentField& field, uint32_t document) {
  return ((field.present[document / 32] >> document % 32) & 1) != 0;
}

// Calls visit(ordinal) for each of a document's values, in rising order.
template <class Visit>
void for_each_ordinal(const SegmentField& field, uint32_t document, Visit visit) {
  const bool has_several = !field.ordinal_starts.empty();
  const uint64_t first = has_several ? field.ordinal_starts[document] : document;
  const uint64_t last = has_several ? field.ordinal_starts[document + 1] : first + 1;
  for (uint64_t entry = first; entry < last; ++entry) {
    const uint64_t bit = entry * field.ordinal_bits;
    const uint32_t value =
        Packed::read(field.ordinals.slice(bit / 32, 2).data(), bit % 32, field.ordinal_bits);
    if (value != 0) visit(value - 1);
  }
}

}  // namespace warpdex
