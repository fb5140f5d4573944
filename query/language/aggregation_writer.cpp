#include <warpdex/limits.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "index/mapping/values.hpp"
#include "query/language/aggregations.hpp"
#include "query/language/json_text.hpp"
#include "query/language/sorting.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

// Appends the members of one aggregation's object.
class Writer {
 public:
  Writer(std::string& out, const Field* field, const AggregationLayout& layout,
         const AggregationResult& result)
      : out_(out), field_(field), layout_(layout), result_(result) {}

  void write() {
    if (layout_.type == "terms") {
      write_terms();
    } else if (layout_.type == "range") {
      write_ranges();
    } else if (layout_.type == "histogram") {
      write_histogram();
    } else {
      write_metrics();
    }
  }

 private:
  [[nodiscard]] bool is(FieldType type) const { return field_ != nullptr && field_->type == type; }

  // How a bucket's key spells the value.
  [[nodiscard]] std::string spelled(double value) const {
    if (std::isinf(value)) return "*";
    if (is(FieldType::kBoolean)) return value != 0 ? "true" : "false";
    if (is(FieldType::kDate))
      return field_->date_format.format(static_cast<int64_t>(std::clamp(value, -9e18, 9e18)));
    std::string digits;
    append_json_number(digits, value);
    return digits;
  }

  void write_name(std::string_view name) {
    if (out_.back() != '{') out_ += ',';
    append_json_string(out_, name);
    out_ += ':';
  }

  void write_count(std::string_view name, uint64_t count) {
    write_name(name);
    append_json_integer(out_, static_cast<int64_t>(count));
  }

  // Dates and booleans are given as text too.
  void write_spelling(const std::string& name, double value) {
    if (!is(FieldType::kDate) && !is(FieldType::kBoolean)) return;
    write_name(name + "_as_string");
    append_json_string(out_, spelled(value));
  }

  void write_value(const std::string& name, std::optional<double> value) {
    write_name(name);
    if (!value) {
      out_ += "null";
      return;
    }
    append_json_number(out_, *value);
    write_spelling(name, *value);
  }

  void open_buckets() {
    write_name("buckets");
    out_ += layout_.keyed ? '{' : '[';
  }

  void open_bucket(std::string_view key) {
    if (layout_.keyed) {
      write_name(key);
    } else if (out_.back() != '[') {
      out_ += ',';
    }
    out_ += '{';
  }

  void close_bucket(uint64_t count) {
    write_count("doc_count", count);
    out_ += '}';
  }

  void close_buckets() { out_ += layout_.keyed ? '}' : ']'; }

  void write_terms() {
    write_count("doc_count_error_upper_bound", 0);
    write_count("sum_other_doc_count", result_.other_count);
    open_buckets();
    for (const AggregationResult::Bucket& bucket : result_.buckets) {
      open_bucket("");
      write_name("key");
      append_term(out_, field_->type, bucket.term);
      if (!is(FieldType::kKeyword)) write_spelling("key", numeric_value(field_->type, bucket.term));
      close_bucket(bucket.count);
    }
    close_buckets();
  }

  void write_ranges() {
    open_buckets();
    for (size_t i = 0; i < layout_.ranges.size(); ++i) {
      const auto& [given_key, from, to] = layout_.ranges[i];
      const std::string key = given_key.value_or(spelled(from) + "-" + spelled(to));
      open_bucket(key);
      if (!layout_.keyed) {
        write_name("key");
        append_json_string(out_, key);
      }
      if (!std::isinf(from)) write_value("from", from);
      if (!std::isinf(to)) write_value("to", to);
      close_bucket(field_ != nullptr ? result_.buckets[i].count : 0);
    }
    close_buckets();
  }

  void write_histogram_bucket(double key, uint64_t count) {
    if (count < layout_.minimum_count) return;
    if (++histogram_buckets_ > limits::kBuckets) {
      throw InputError("the histogram " + bracketed(layout_.name) + " has more than the limit of " +
                       std::to_string(limits::kBuckets) + " buckets");
    }
    open_bucket(spelled(key));
    write_value("key", key);
    close_bucket(count);
  }

  [[nodiscard]] double key_of(double value) const {
    return std::floor((value - layout_.offset) / layout_.interval) * layout_.interval + layout_.offset;
  }

  [[nodiscard]] double key_after(double key) const {
    return key_of(key + layout_.interval + layout_.interval / 2);
  }

  void write_histogram() {
    double next = layout_.extended_minimum ? key_of(*layout_.extended_minimum) : INFINITY;
    const auto fill_before = [&](double end) {
      while (layout_.minimum_count == 0 && next < end)
        write_histogram_bucket(std::exchange(next, key_after(next)), 0);
    };
    open_buckets();
    for (const AggregationResult::Bucket& bucket : result_.buckets) {
      fill_before(bucket.key);
      write_histogram_bucket(bucket.key, bucket.count);
      next = key_after(bucket.key);
    }
    if (layout_.extended_maximum) fill_before(std::nextafter(*layout_.extended_maximum, INFINITY));
    close_buckets();
  }

  void write_metrics() {
    const bool all = layout_.type == "stats";
    const uint64_t count = result_.value_count;
    const auto write_metric = [&](const std::string& name, double value) {
      if (!all && layout_.type != name) return;
      write_value(all ? name : "value", count > 0 || name == "sum" ? std::optional(value) : std::nullopt);
    };
    if (all || layout_.type == "value_count") write_count(all ? "count" : "value", count);
    write_metric("min", result_.minimum);
    write_metric("max", result_.maximum);
    write_metric("avg", result_.sum / static_cast<double>(std::max<uint64_t>(count, 1)));
    field_ = nullptr;  // A sum of dates is no date.
    write_metric("sum", result_.sum);
  }

  std::string& out_;
  const Field* field_;
  const AggregationLayout& layout_;
  const AggregationResult& result_;
  size_t histogram_buckets_ = 0;
};

std::string typed_name(const AggregationLayout& layout, const Field* field) {
  std::string type = layout.type;
  if (type == "terms") {
    const FieldType kind = field != nullptr ? field->type : FieldType::kKeyword;
    type = kind == FieldType::kKeyword ? "sterms" : kind == FieldType::kFloat ? "dterms" : "lterms";
  }
  return type + "#" + layout.name;
}

}  // namespace

void append_aggregations(std::string& out, const Mapping& mapping, std::span<const AggregationLayout> layouts,
                         std::span<const AggregationResult> results, bool typed_keys) {
  const AggregationResult nothing;
  size_t next = 0;
  out += '{';
  for (const AggregationLayout& layout : layouts) {
    const Field* field = layout.field ? &mapping.field(*layout.field) : nullptr;
    if (out.back() != '{') out += ',';
    append_json_string(out, typed_keys ? typed_name(layout, field) : layout.name);
    out += ":{";
    if (!layout.meta.empty()) out.append("\"meta\":").append(layout.meta);
    Writer(out, field, layout, field != nullptr ? results[next++] : nothing).write();
    out += '}';
  }
  out += '}';
}

}  // namespace warpdex
