// What a search asks for and what it gets back. Values are terms, as in query/query.hpp.
#pragma once

#include <warpdex/device.hpp>

#include <exception>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "query/query.hpp"

namespace warpdex {

// A document's place among all those of a snapshot, deleted ones included, in insertion order.
using Row = uint32_t;

struct SortKey {
  enum class By : uint8_t { kScore, kRow, kField };
  By by = By::kScore;
  FieldId field{};  // Any but a text field.
  bool descending = false;
  bool use_greatest = false;  // Which of a document's several values counts.
  bool missing_first = false;
};

// Nothing for a document without the field, else a score, a row or a term.
using SortValue = std::variant<std::monostate, float, Row, std::string>;

// The `size` terms in most documents (ties in term order), or else the first or last `size` terms.
struct TermsAggregation {
  enum class Order : uint8_t { kCountDescending, kCountAscending, kTermAscending, kTermDescending };
  FieldId field{};
  uint32_t size = 10;
  Order order = Order::kCountDescending;
  uint64_t minimum_count = 1;
};

// Counts the documents that have a term in each range [lower, upper). Ranges may overlap.
struct RangesAggregation {
  struct Range {
    std::string lower;
    std::optional<std::string> upper;
  };
  FieldId field{};
  std::vector<Range> ranges;
};

// Counts documents by floor((value - offset) / interval). Empty buckets are left out.
struct HistogramAggregation {
  FieldId field{};
  double interval = 1;
  double offset = 0;
};

struct StatsAggregation {
  FieldId field{};
};

using Aggregation = std::variant<TermsAggregation, RangesAggregation, HistogramAggregation, StatsAggregation>;

struct AggregationResult {
  struct Bucket {
    std::string term;  // Of a terms aggregation.
    double key = 0;    // Of a histogram: where the bucket starts.
    uint64_t count = 0;
  };
  std::vector<Bucket> buckets;  // For ranges, one for each in the order asked.
  uint64_t other_count = 0;     // Terms: the sum of the counts that were cut off.
  uint64_t value_count = 0;     // This and the rest are for stats.
  double minimum = 0;
  double maximum = 0;
  double sum = 0;  // Summed exactly, so it does not depend on the order of the values.
};

inline constexpr uint64_t kCountAll = std::numeric_limits<uint64_t>::max();

// The query is a BoolQuery of `should` clauses alone. Each ranks `window` documents, and a hit scores the sum
// of 1 / (rank_constant + rank).
struct Fusion {
  uint32_t rank_constant = 60;
  uint32_t window = 10;
};

struct SearchRequest {
  Query query;
  uint32_t k = 10;
  std::vector<SortKey> sort = {};  // Empty for best score first. Ties go to the earlier row.
  std::vector<SortValue> after =
      {};  // Empty, or a value for each sort key that hits must come strictly after.
  std::optional<float> minimum_score = {};
  bool track_scores = false;  // Score hits even where `sort` does not need it.
  uint64_t count_up_to = 0;   // Matches are counted exactly up to here; 0 for no count.
  std::vector<Aggregation> aggregations = {};
  std::optional<Fusion> fusion = {};
};

struct ScoredRow {
  Row row = 0;
  float score = 0;
};

struct SearchResult {
  std::vector<ScoredRow> hits;
  std::vector<std::vector<SortValue>> sort_values;  // For each hit, when the request has a sort.
  uint64_t total = 0;                               // At most `count_up_to`.
  bool total_is_exact = true;                       // Otherwise more than `total` documents match.
  std::vector<AggregationResult> aggregations;
  Device device = Device::kCpu;
  std::exception_ptr error;  // Set, in place of all else, when this request alone was at fault.
};

}  // namespace warpdex
