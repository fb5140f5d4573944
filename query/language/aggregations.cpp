#include "query/language/aggregations.hpp"

#include <warpdex/limits.hpp>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "index/mapping/values.hpp"
#include "query/language/date_math.hpp"
#include "query/language/field_queries.hpp"
#include "query/language/sorting.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using nlohmann::json;
using Order = TermsAggregation::Order;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Order read_order(const json& given) {
  JsonOptions options(given, "order");
  const std::string_view key = given.contains("_count")  ? "_count"
                               : given.contains("_term") ? "_term"
                                                         : "_key";
  const bool descending = options.choice(key, {"asc", "desc"}) == 1;
  options.finish();
  if (key == "_count") return descending ? Order::kCountDescending : Order::kCountAscending;
  return descending ? Order::kTermDescending : Order::kTermAscending;
}

TermsAggregation read_terms(JsonOptions& options) {
  TermsAggregation terms;
  terms.size = options.count("size", 1).value_or(terms.size);
  terms.minimum_count = options.count("min_doc_count").value_or(1);
  if (terms.size > limits::kBuckets)
    options.refuse("size", "is past the limit of " + std::to_string(limits::kBuckets));
  if (const json* given = options.find("order")) {
    const std::span<const json> orders = one_or_many(*given);
    if (!orders.empty()) terms.order = read_order(orders[0]);
    if (orders.size() > 2 || (orders.size() == 2 && read_order(orders[1]) != Order::kTermAscending)) {
      options.refuse("order", "supports only ascending [_key] as a second criterion");
    }
  }
  options.ignore({"shard_size", "execution_hint", "collect_mode"});
  options.expect("shard_min_doc_count", "0");
  options.expect("show_term_doc_count_error", "false");
  return terms;
}

std::optional<double> read_bound(JsonOptions& options, std::string_view key, const Field* field,
                                 QueryContext& context) {
  const json* value = options.find(key);
  if (value == nullptr || !value->is_string() || field == nullptr || field->type != FieldType::kDate) {
    return options.number(key);
  }
  const auto date = evaluate_date(value->get<std::string>(), field->date_format, DateFormat::Rounding::kDown,
                                  context.now());
  if (!date)
    options.refuse(key, "is not a date in the format " + bracketed(field->date_format.specification()));
  return static_cast<double>(*date);
}

RangesAggregation read_ranges(JsonOptions& options, const Field* field, QueryContext& context,
                              AggregationLayout& layout) {
  layout.keyed = options.flag("keyed").value_or(false);
  for (const json& given : one_or_many(options.require("ranges"))) {
    JsonOptions range(given, "ranges");
    layout.ranges.push_back({.key = range.text("key"),
                             .from = read_bound(range, "from", field, context).value_or(-kInfinity),
                             .to = read_bound(range, "to", field, context).value_or(kInfinity)});
    range.finish();
  }
  if (layout.ranges.empty() || layout.ranges.size() > limits::kBuckets) {
    options.refuse("ranges", "must have from 1 to " + std::to_string(limits::kBuckets) + " ranges");
  }
  std::ranges::stable_sort(layout.ranges, {},
                           [](const auto& range) { return std::pair(range.from, range.to); });

  RangesAggregation ranges;
  if (field == nullptr) return ranges;
  // Unlike those of a query, these bounds are not rounded to the field's precision.
  const auto first_term = [&](double value) {
    return field->type == FieldType::kFloat ? encode_float(value) : first_term_from(*field, value);
  };
  for (const AggregationLayout::Range& range : layout.ranges) {
    const std::optional<std::string> lower = first_term(range.from);
    const auto upper = range.to == kInfinity ? std::nullopt : first_term(range.to);
    const bool empty = !lower || (upper && *upper < *lower);
    ranges.ranges.push_back({.lower = empty ? "" : *lower, .upper = empty ? "" : upper});
  }
  return ranges;
}

HistogramAggregation read_histogram(JsonOptions& options, AggregationLayout& layout) {
  options.require("interval");
  layout.interval = *options.number("interval");
  if (layout.interval <= 0) options.refuse("interval", "must be above 0");
  layout.offset = options.number("offset").value_or(0);
  layout.minimum_count = options.count("min_doc_count").value_or(0);
  layout.keyed = options.flag("keyed").value_or(false);
  if (const json* order = options.find("order");
      order != nullptr && read_order(*order) != Order::kTermAscending) {
    options.refuse("order", "supports only ascending [_key]");
  }
  if (const json* given = options.find("extended_bounds")) {
    JsonOptions bounds(*given, "extended_bounds");
    layout.extended_minimum = bounds.number("min");
    layout.extended_maximum = bounds.number("max");
    bounds.finish();
  }
  return {.interval = layout.interval, .offset = layout.offset};
}

void read_aggregation(QueryContext& context, const json& body, AggregationLayout& layout,
                      std::vector<Aggregation>& requests) {
  const std::string& type = layout.type;
  const bool is_metric = type == "stats" || type == "min" || type == "max" || type == "sum" ||
                         type == "avg" || type == "value_count";
  if (!is_metric && type != "terms" && type != "range" && type != "histogram") {
    throw ParsingError("the aggregation " + bracketed(type) + " is not supported");
  }
  JsonOptions options(body, type);
  if (body.contains("script")) options.refuse("script", "is not supported");
  layout.field = find_column(context.mapping(), scalar_text(options.require("field"), "field"));
  const Field* field = layout.field ? &context.mapping().field(*layout.field) : nullptr;
  if (field != nullptr && field->type == FieldType::kKeyword && type != "terms") {
    throw InputError("the keyword field " + bracketed(field->name) + " does not support " + bracketed(type));
  }
  Aggregation request = StatsAggregation();
  if (type == "terms") request = read_terms(options);
  if (type == "range") request = read_ranges(options, field, context, layout);
  if (type == "histogram") request = read_histogram(options, layout);
  options.finish();
  if (!layout.field) return;
  std::visit([&](auto& aggregation) { aggregation.field = *layout.field; }, request);
  requests.push_back(std::move(request));
}

}  // namespace

std::vector<AggregationLayout> parse_aggregations(const Mapping& mapping, const json& aggregations,
                                                  std::vector<Aggregation>& requests) {
  if (!aggregations.is_object()) throw ParsingError("[aggs] must be an object");
  if (aggregations.size() > limits::kAggregations) {
    throw InputError("a search has more than the limit of " + std::to_string(limits::kAggregations) +
                     " aggregations");
  }
  QueryContext context(mapping);
  std::vector<AggregationLayout> layouts;
  for (const auto& [name, definition] : aggregations.get_ref<const json::object_t&>()) {
    AggregationLayout& layout = layouts.emplace_back();
    layout.name = name;
    if (const json* meta = JsonOptions(definition, name).find("meta")) layout.meta = meta->dump();
    for (const auto& [key, body] : definition.get_ref<const json::object_t&>()) {
      if (key == "meta" || ((key == "aggs" || key == "aggregations") && body.empty())) continue;
      if (key == "aggs" || key == "aggregations") {
        throw ParsingError("sub-aggregations are not supported, and " + bracketed(name) + " has " +
                           bracketed(key));
      }
      if (!layout.type.empty()) throw ParsingError("the aggregation " + bracketed(name) + " has two types");
      layout.type = key;
      read_aggregation(context, body, layout, requests);
    }
    if (layout.type.empty()) throw ParsingError("the aggregation " + bracketed(name) + " has no type");
  }
  return layouts;
}

}  // namespace warpdex
