#include "index/writing/document_values.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/parallel.hpp"
#include "codecs/packed.hpp"
#include "index/segment.hpp"
#include "index/writing/postings_writer.hpp"

namespace warpdex {

DocumentValues::DocumentValues(const Field& field, uint32_t documents, uint32_t terms,
                               std::vector<ValueSlice> slices)
    : present(divide_up(documents, 32U)) {
  const bool is_text = field.type == FieldType::kText;
  if (is_text) norms = ZeroedArray<uint8_t>(documents + kSpareNorms);
  parallel_each(slices.size(), 4, [&](size_t index) {
    std::vector<DocumentValue>& values = slices[index].values;
    if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
    if (field.type == FieldType::kKeyword) values.erase(std::ranges::unique(values).begin(), values.end());
    uint64_t with_terms = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      if (i > 0 && values[i].document == values[i - 1].document) continue;
      const uint32_t document = slices[index].first_document + values[i].document;
      std::atomic_ref(present[document / 32]).fetch_or(1U << document % 32, std::memory_order_relaxed);
      if (is_text) norms[document] = static_cast<uint8_t>(values[i].value);
      if (!is_text || values[i].value != 0) ++with_terms;
    }
    std::atomic_ref(documents_with_terms) += with_terms;
  });
  if (field.has_column()) make_column(documents, terms, slices);
}

void DocumentValues::make_column(uint32_t documents, uint32_t terms, std::span<const ValueSlice> slices) {
  std::vector<size_t> firsts = {0};
  for (const ValueSlice& slice : slices) firsts.push_back(firsts.back() + slice.values.size());
  const bool has_several = firsts.back() > documents_with_terms;
  const ZeroedArray<uint32_t> entries(has_several ? firsts.back() : documents);
  if (has_several) ordinal_starts = ZeroedArray<uint32_t>(documents + 1);
  parallel_each(slices.size(), 4, [&](size_t index) {
    size_t place = firsts[index];
    for (const DocumentValue& each : slices[index].values) {
      const uint32_t document = slices[index].first_document + each.document;
      entries[has_several ? place++ : document] = each.value + 1;
      if (has_several) ++ordinal_starts[document + 1];
    }
  });
  std::partial_sum(ordinal_starts.begin(), ordinal_starts.end(), ordinal_starts.begin());

  ordinal_bits = bit_width(terms);
  ordinals.reserve(Packed::word_count(entries.size(), ordinal_bits) + kReadAheadWords);
  Packed::encode(entries.span(), ordinal_bits, ordinals);
  ordinals.resize(ordinals.size() + kReadAheadWords);
}

}  // namespace warpdex
