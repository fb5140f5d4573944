// The terms, range, histogram and metric aggregations, in and out of JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "query/request.hpp"

namespace warpdex {

// How to write an aggregation's result.
struct AggregationLayout {
  struct Range {
    std::optional<std::string> key;
    double from = 0;  // Infinite where the range is open.
    double to = 0;
  };
  std::string name;
  std::string type;
  std::string meta;              // JSON to hand back, or empty.
  std::optional<FieldId> field;  // Without one, nothing is computed and the result is empty.
  bool keyed = false;

  std::vector<Range> ranges;

  // For a histogram.
  double interval = 1;
  double offset = 0;
  uint64_t minimum_count = 0;
  std::optional<double> extended_minimum;
  std::optional<double> extended_maximum;
};

// Reads the value of `aggs`. Each layout that has a field adds one to `requests`.
std::vector<AggregationLayout> parse_aggregations(const Mapping& mapping, const nlohmann::json& aggregations,
                                                  std::vector<Aggregation>& requests);

// Appends the value of a response's `aggregations`. With `typed_keys`, a name starts with its kind.
void append_aggregations(std::string& out, const Mapping& mapping, std::span<const AggregationLayout> layouts,
                         std::span<const AggregationResult> results, bool typed_keys);

}  // namespace warpdex
