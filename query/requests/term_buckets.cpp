#include "query/requests/term_buckets.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <ranges>

namespace warpdex {
namespace {

using CountedTerm = std::pair<std::string_view, uint64_t>;

class TermCounter {
 public:
  TermCounter(const TermsAggregation& aggregation, std::span<const SegmentCounts> segments)
      : aggregation_(aggregation), segments_(segments) {
    for (const SegmentCounts& segment : segments)
      sums_.push_back(std::reduce(segment.counts.begin(), segment.counts.end()));
  }

  [[nodiscard]] uint64_t sum() const { return std::reduce(sums_.begin(), sums_.end()); }

  // A count that the `size` commonest terms reach, going by those of the segment with the most matches; or 0.
  [[nodiscard]] uint64_t reached_count() const {
    if (segments_.empty()) return 0;
    const SegmentCounts& largest = segments_[std::ranges::max_element(sums_) - sums_.begin()];
    if (aggregation_.size == 0 || largest.counts.size() < aggregation_.size) return 0;
    std::vector<uint32_t> commonest(aggregation_.size);
    const auto count_of = [&](uint32_t ordinal) { return largest.counts[ordinal]; };
    std::ranges::partial_sort_copy(std::views::iota(0U, terms_of(largest).size()), commonest, std::greater(),
                                   count_of, count_of);
    return std::ranges::min(commonest | std::views::transform([&](uint32_t ordinal) {
                              return total_of(terms_of(largest)[ordinal]);
                            }));
  }

  // In order, every term with a total of `least` or more that can be a bucket, and perhaps others. Such a
  // term has, in some segment, at least that segment's share of `least`, so only those are looked at.
  [[nodiscard]] std::vector<CountedTerm> terms_from(uint64_t least) const {
    const double share = least == 0 ? 0 : static_cast<double>(least) / static_cast<double>(sum());
    std::vector<CountedTerm> terms;
    bool is_partial = false;
    for (size_t index = 0; index < segments_.size(); ++index) {
      const uint64_t cut =
          std::max<uint64_t>(static_cast<uint64_t>(share * static_cast<double>(sums_[index])),
                             aggregation_.minimum_count == 0 ? 0 : 1);
      is_partial |= cut > 1;
      const auto earlier = std::ssize(terms);
      append_terms(segments_[index], cut, terms);
      std::ranges::inplace_merge(terms, terms.begin() + earlier, {}, &CountedTerm::first);
    }
    for (size_t index = terms.size(); index-- > 1;) {
      if (terms[index].first == terms[index - 1].first) terms[index - 1].second += terms[index].second;
    }
    terms.erase(std::ranges::unique(terms, {}, &CountedTerm::first).begin(), terms.end());
    if (!is_partial) return terms;
    for (auto& [term, count] : terms) count = total_of(term);
    return terms;
  }

 private:
  [[nodiscard]] const StringTable& terms_of(const SegmentCounts& segment) const {
    return segment.live->segment->field(aggregation_.field)->terms;
  }

  [[nodiscard]] uint64_t total_of(std::string_view term) const {
    uint64_t total = 0;
    for (const SegmentCounts& segment : segments_) {
      const std::optional<uint32_t> ordinal = terms_of(segment).find(term);
      if (ordinal && !segment.counts.empty()) total += segment.counts[*ordinal];
    }
    return total;
  }

  // In an order by term, only a segment's leading terms can lead overall, unless a minimum rules them out.
  void append_terms(const SegmentCounts& segment, uint64_t cut, std::vector<CountedTerm>& terms) const {
    using enum TermsAggregation::Order;
    const StringTable& table = terms_of(segment);
    const bool backwards = aggregation_.order == kTermDescending;
    const bool stops = (backwards || aggregation_.order == kTermAscending) && aggregation_.minimum_count <= 1;
    const size_t earlier = terms.size();
    const size_t most = earlier + (stops ? aggregation_.size : table.size());
    for (uint32_t step = 0; step < table.size() && terms.size() < most; ++step) {
      const uint32_t ordinal = backwards ? table.size() - 1 - step : step;
      const uint64_t count = segment.counts.empty() ? 0 : segment.counts[ordinal];
      if (count >= cut && (count > 0 || segment.live->frequency(aggregation_.field, ordinal) > 0))
        terms.emplace_back(table[ordinal], count);
    }
    if (backwards) std::ranges::reverse(std::span(terms).subspan(earlier));
  }

  const TermsAggregation& aggregation_;
  std::span<const SegmentCounts> segments_;
  std::vector<uint64_t> sums_;
};

bool is_earlier_bucket(TermsAggregation::Order order, const CountedTerm& a, const CountedTerm& b) {
  using enum TermsAggregation::Order;
  if (order == kTermDescending) return a.first > b.first;
  if (order == kTermAscending || a.second == b.second) return a.first < b.first;
  return order == kCountAscending ? a.second < b.second : a.second > b.second;
}

}  // namespace

AggregationResult term_buckets(const TermsAggregation& aggregation, std::span<const SegmentCounts> segments) {
  const TermCounter counter(aggregation, segments);
  const bool wants_commonest =
      aggregation.order == TermsAggregation::Order::kCountDescending && aggregation.minimum_count <= 1;
  std::vector<CountedTerm> terms = counter.terms_from(wants_commonest ? counter.reached_count() : 0);

  AggregationResult result;
  result.other_count = counter.sum();
  for (const auto& [term, count] : terms) result.other_count -= count < aggregation.minimum_count ? count : 0;
  std::erase_if(terms, [&](const CountedTerm& each) { return each.second < aggregation.minimum_count; });
  const auto last = terms.begin() + std::min<ptrdiff_t>(std::ssize(terms), aggregation.size);
  std::ranges::partial_sort(terms, last, std::bind_front(is_earlier_bucket, aggregation.order));
  for (const auto& [term, count] : std::span(terms.begin(), last)) {
    result.buckets.push_back({.term = std::string(term), .count = count});
    result.other_count -= count;
  }
  return result;
}

}  // namespace warpdex
