#include "query/requests/aggregations.hpp"

#include <algorithm>
#include <cmath>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include "index/mapping/values.hpp"

namespace warpdex {
namespace {

FieldId field_of(const Aggregation& aggregation) {
  return std::visit([](const auto& each) { return each.field; }, aggregation);
}

bool keeps_zeros(const Aggregation& aggregation) {
  const auto* terms = std::get_if<TermsAggregation>(&aggregation);
  return terms != nullptr && terms->minimum_count == 0;
}

double bucket_of(const HistogramAggregation& histogram, FieldType type, std::string_view term) {
  return std::floor((numeric_value(type, term) - histogram.offset) / histogram.interval) + 0.0;
}

// The first ordinal of each bucket that has a term.
std::vector<uint32_t> bucket_starts(const HistogramAggregation& histogram, FieldType type,
                                    const StringTable& terms) {
  std::vector<uint32_t> starts;
  for (uint32_t first = 0; first < terms.size();) {
    starts.push_back(first);
    const double bucket = bucket_of(histogram, type, terms[first]);
    const auto is_inside = [&](uint32_t ordinal) {
      return bucket_of(histogram, type, terms[ordinal]) <= bucket;
    };
    uint32_t reach = 1;
    while (reach < terms.size() - first && is_inside(first + reach)) reach *= 2;
    first = partition_point(first + reach / 2 + 1, std::min(first + reach, terms.size()), is_inside);
  }
  return starts;
}

}  // namespace

void Aggregator::Sum::add(long double value) {
  const long double sum = high + value;
  low += std::abs(high) >= std::abs(value) ? (high - sum) + value : (value - sum) + high;
  high = sum;
}

Aggregator::Aggregator(const Mapping& mapping, std::span<const Aggregation> aggregations)
    : mapping_(mapping), aggregations_(aggregations), gathered_(aggregations.size()) {
  for (size_t index = 0; index < aggregations.size(); ++index) {
    if (const auto* ranges = std::get_if<RangesAggregation>(&aggregations[index])) {
      gathered_[index].result.buckets.resize(ranges->ranges.size());
    }
  }
}

Goal Aggregator::goal(const Passes::Route& route) {
  constexpr uint32_t kMostCounters = 1U << 27;
  Pool& pool = route.driver->planner().pool();
  std::vector<TallyPlan> plans;
  uint32_t counters = 1;
  for (size_t index = 0; index < aggregations_.size(); ++index) {
    const Aggregation& aggregation = aggregations_[index];
    const SegmentField* field = route.target.segment().field(field_of(aggregation));
    if (field == nullptr || field->terms.size() == 0) continue;
    TallyPlan plan{route.target.residence->column(field_of(aggregation)), TallyPlan::Kind::kTerms, counters,
                   field->terms.size(), 0};
    std::vector<uint32_t> table;
    if (const auto* ranges = std::get_if<RangesAggregation>(&aggregation)) {
      for (const RangesAggregation::Range& range : ranges->ranges) {
        const auto [lower, upper] = ordinal_range(field->terms, range.lower, range.upper);
        table.insert(table.end(), {lower, upper});
      }
      plan.kind = TallyPlan::Kind::kRanges;
      plan.counters = static_cast<uint32_t>(ranges->ranges.size());
    } else if (const auto* histogram = std::get_if<HistogramAggregation>(&aggregation)) {
      table = bucket_starts(*histogram, mapping_.field(histogram->field).type, field->terms);
      plan.kind = TallyPlan::Kind::kBuckets;
      plan.counters = static_cast<uint32_t>(table.size());
    } else if (std::holds_alternative<StatsAggregation>(aggregation)) {
      plan.kind = TallyPlan::Kind::kValues;
    }
    if (plan.counters > kMostCounters - counters) {
      throw InputError("the aggregations cover more than " + std::to_string(kMostCounters) +
                       " distinct values");
    }
    counters += plan.counters;
    plan.table = pool.add<uint32_t>(table);
    plans.push_back(plan);
    parts_.push_back({route.target.index, index, plan, std::move(table)});
  }
  return {.kind = GoalKind::kTally,
          .size = counters,
          .details = pool.add<TallyPlan>(plans),
          .detail_count = static_cast<uint32_t>(plans.size())};
}

void Aggregator::read(const Target& target, std::span<const uint64_t> counters) {
  for (const Part& part : parts_) {
    if (part.segment != target.index) continue;
    read_part(part, *target.live, counters.subspan(part.plan.first_counter, part.plan.counters));
  }
}

void Aggregator::read_no_matches(const Target& target) {
  for (const Part& part : parts_) {
    if (part.segment != target.index || !keeps_zeros(aggregations_[part.aggregation])) continue;
    read_part(part, *target.live, {});
  }
}

void Aggregator::read_part(const Part& part, const LiveSegment& live, std::span<const uint64_t> counters) {
  Gathered& gathered = gathered_[part.aggregation];
  if (part.plan.kind == TallyPlan::Kind::kTerms) {
    gathered.terms.push_back({&live, counters});
    return;
  }
  const Aggregation& aggregation = aggregations_[part.aggregation];
  const StringTable& terms = live.segment->field(field_of(aggregation))->terms;
  const FieldType type = mapping_.field(field_of(aggregation)).type;
  AggregationResult& result = gathered.result;
  for (uint32_t index = 0; index < counters.size(); ++index) {
    const uint64_t count = counters[index];
    if (count == 0) continue;
    if (part.plan.kind == TallyPlan::Kind::kRanges) {
      result.buckets[index].count += count;
    } else if (part.plan.kind == TallyPlan::Kind::kBuckets) {
      gathered
          .buckets[bucket_of(std::get<HistogramAggregation>(aggregation), type, terms[part.table[index]])] +=
          count;
    } else {
      const double value = numeric_value(type, terms[index]);
      result.minimum = result.value_count == 0 ? value : std::min(result.minimum, value);
      result.maximum = result.value_count == 0 ? value : std::max(result.maximum, value);
      result.value_count += count;
      gathered.sum.add(static_cast<long double>(value) * static_cast<long double>(count));
    }
  }
}

std::vector<AggregationResult> Aggregator::finish() {
  std::vector<AggregationResult> results;
  size_t buckets = 0;
  for (size_t index = 0; index < aggregations_.size(); ++index) {
    Gathered& gathered = gathered_[index];
    if (const auto* terms = std::get_if<TermsAggregation>(&aggregations_[index]))
      gathered.result = term_buckets(*terms, gathered.terms);
    for (const auto& [bucket, count] : gathered.buckets) {
      const auto& histogram = std::get<HistogramAggregation>(aggregations_[index]);
      gathered.result.buckets.push_back(
          {.term = {}, .key = bucket * histogram.interval + histogram.offset, .count = count});
    }
    gathered.result.sum = static_cast<double>(gathered.sum.high + gathered.sum.low);
    buckets += gathered.result.buckets.size();
    if (buckets > limits::kBuckets) {
      throw InputError("the aggregations have more buckets than the limit of " +
                       std::to_string(limits::kBuckets));
    }
    results.push_back(std::move(gathered.result));
  }
  return results;
}

}  // namespace warpdex
