// Lucene's BM25 (Robertson and Zaragoza 2009), with its one-byte document lengths.
#pragma once

#include <cmath>

#include "device/portable.hpp"

namespace warpdex {

struct Similarity {
  float k1 = 1.2F;
  float b = 0.75F;

  bool operator==(const Similarity&) const = default;
};

// Lengths below this are stored as they are; the rest keep their top four bits above it.
inline constexpr uint32_t kExactNorms = 24;

constexpr uint8_t norm_of_length(uint32_t length) {
  if (length < kExactNorms + 8) return static_cast<uint8_t>(length);
  const uint32_t rest = length - kExactNorms;
  const uint32_t shift = std::bit_width(rest) - 4;
  return static_cast<uint8_t>(kExactNorms + (((rest >> shift) & 7) | (shift + 1) << 3));
}

constexpr uint32_t length_of_norm(uint8_t norm) {
  if (norm < kExactNorms + 8) return norm;
  const uint32_t rest = norm - kExactNorms;
  return kExactNorms + (((rest & 7) | 8) << ((rest >> 3) - 1));
}

inline float inverse_document_frequency(uint64_t term_documents, uint64_t field_documents) {
  const auto with = static_cast<double>(term_documents);
  return static_cast<float>(std::log(1 + (static_cast<double>(field_documents) - with + 0.5) / (with + 0.5)));
}

// What one occurrence is worth in a document with this norm. It never rises with the norm.
inline float length_factor(Similarity similarity, uint8_t norm, float average_length) {
  const auto length = static_cast<float>(length_of_norm(norm));
  return 1.0F / (similarity.k1 * ((1 - similarity.b) + similarity.b * length / average_length));
}

// Never falls as `frequency` or `factor` rises, rounding included, so bounds need no slack.
WARPDEX_PORTABLE float bm25(float weight, float frequency, float factor) {
  return weight - weight / (1.0F + frequency * factor);
}

}  // namespace warpdex
