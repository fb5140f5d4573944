#include "tests/query/reference.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <utility>

namespace warpdex::testing {
namespace {

using Terms = std::vector<std::string>;
using Scores = std::vector<std::optional<float>>;  // For each document.

bool has(const Terms& terms, const std::string& term) { return std::ranges::contains(terms, term); }

bool is_in(const std::string& term, const std::string& lower, const std::optional<std::string>& upper) {
  return term >= lower && (!upper || term < *upper);
}

double number_of(const std::string& term) {
  uint64_t bits = 0;
  for (const char byte : term) bits = bits << 8 | static_cast<uint8_t>(byte);
  return static_cast<double>(static_cast<int64_t>(bits ^ uint64_t{1} << 63));
}

size_t table_distance(const std::string& a, const std::string& b, bool swaps) {
  std::vector table(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      table[i][j] = i == 0 || j == 0 ? i + j
                                     : std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                                                 table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (swaps && i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

float exact_frequency(const Terms& text, const PhraseQuery& phrase) {
  float found = 0;
  for (size_t start = 0; start + phrase.slots.back().position < text.size(); ++start) {
    found += std::ranges::all_of(
        phrase.slots, [&](const auto& slot) { return has(slot.terms, text[start + slot.position]); });
  }
  return found;
}

// Merges where each term would start the phrase. A run from one term ends a window, as short as it got.
float sloppy_frequency(const Terms& text, const PhraseQuery& phrase) {
  std::vector<std::set<int>> starts(phrase.slots.size());
  for (size_t slot = 0; slot < starts.size(); ++slot) {
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] == phrase.slots[slot].terms[0])
        starts[slot].insert(static_cast<int>(at - phrase.slots[slot].position));
    }
  }
  float found = 0;
  while (std::ranges::none_of(starts, &std::set<int>::empty)) {
    std::vector<std::pair<int, size_t>> heads;
    heads.reserve(starts.size());
    for (size_t slot = 0; slot < starts.size(); ++slot) heads.emplace_back(*starts[slot].begin(), slot);
    std::ranges::sort(heads);
    std::set<int>& moving = starts[heads[0].second];
    const auto past = moving.upper_bound(heads[1].first);
    const int length = heads.back().first - *std::prev(past);
    if (length <= static_cast<int>(phrase.slop)) found += 1 / (1 + static_cast<float>(length));
    moving.erase(moving.begin(), past);
  }
  return found;
}

class Scorer {
 public:
  explicit Scorer(const std::vector<PlainDocument>& documents) : documents_(documents) {}

  [[nodiscard]] Scores score(const Query& query, float boost) const {
    return std::visit([&](const auto& node) { return this->score_node(node, boost * query.boost); },
                      query.node);
  }

 private:
  [[nodiscard]] Scores each(const std::function<std::optional<float>(size_t)>& score_of) const {
    Scores scores(documents_.size());
    for (size_t row = 0; row < scores.size(); ++row)
      scores[row] = documents_[row].is_deleted ? std::nullopt : score_of(row);
    return scores;
  }

  [[nodiscard]] Scores where_any(FieldId field, float boost,
                                 const std::function<bool(const std::string&)>& test) const {
    return each([&](size_t row) {
      return std::ranges::any_of(documents_[row].values[field], test) ? std::optional(boost) : std::nullopt;
    });
  }

  static double count(const Scores& scores) {
    return static_cast<double>(scores.size()) -
           static_cast<double>(std::ranges::count(scores, std::optional<float>()));
  }
  [[nodiscard]] double frequency(FieldId field, const std::string& term) const {
    return count(score_node(TermSetQuery{field, {term}}, 1));
  }
  [[nodiscard]] float idf(FieldId field, double with) const {
    return static_cast<float>(
        std::log(1 + (count(score_node(ExistsQuery{field}, 1)) - with + 0.5) / (with + 0.5)));
  }

  [[nodiscard]] Scores bm25(FieldId field, float weight,
                            const std::function<float(const Terms&)>& frequency_in) const {
    double tokens = 0;
    for (const PlainDocument& document : documents_)
      tokens += document.is_deleted ? 0 : static_cast<double>(document.values[field].size());
    const auto average = static_cast<float>(tokens / count(score_node(ExistsQuery{field}, 1)));
    return each([&](size_t row) -> std::optional<float> {
      const Terms& text = documents_[row].values[field];
      const float found = frequency_in(text);
      if (found == 0) return std::nullopt;
      size_t step = 1;
      while (text.size() > 24 && (text.size() - 24) / step >= 16) step *= 2;
      const auto length = static_cast<float>(step == 1 ? text.size() : 24 + (text.size() - 24) / step * step);
      return weight - weight / (1 + found * (1 / (1.2F * (0.25F + 0.75F * length / average))));
    });
  }

  [[nodiscard]] std::set<std::string> vocabulary(FieldId field) const {
    std::set<std::string> terms;
    for (const PlainDocument& document : documents_) {
      if (!document.is_deleted) terms.insert(document.values[field].begin(), document.values[field].end());
    }
    return terms;
  }

  [[nodiscard]] Scores score_node(const MatchAllQuery& /*query*/, float boost) const {
    return each([&](size_t) { return boost; });
  }
  [[nodiscard]] Scores score_node(const MatchNoneQuery& /*query*/, float /*boost*/) const {
    return Scores(documents_.size());
  }
  [[nodiscard]] Scores score_node(const ExistsQuery& query, float boost) const {
    return where_any(query.field, boost, [](const std::string&) { return true; });
  }
  [[nodiscard]] Scores score_node(const TermSetQuery& query, float boost) const {
    return where_any(query.field, boost, [&](const std::string& term) { return has(query.terms, term); });
  }
  [[nodiscard]] Scores score_node(const TermRangeQuery& query, float boost) const {
    return where_any(query.field, boost,
                     [&](const std::string& term) { return is_in(term, query.lower, query.upper); });
  }
  [[nodiscard]] Scores score_node(const WildcardQuery& query, float boost) const {
    return where_any(query.field, boost, [&](const std::string& term) {
      return fnmatch(query.pattern.c_str(), term.c_str(), 0) == 0;
    });
  }
  [[nodiscard]] Scores score_node(const IdsQuery& query, float boost) const {
    return each(
        [&](size_t row) { return has(query.ids, documents_[row].id) ? std::optional(boost) : std::nullopt; });
  }

  [[nodiscard]] Scores score_node(const TermQuery& query, float boost) const {
    const double with = query.blended_frequency > 0 ? static_cast<double>(query.blended_frequency)
                                                    : frequency(query.field, query.term);
    return bm25(query.field, boost * idf(query.field, with),
                [&](const Terms& text) { return static_cast<float>(std::ranges::count(text, query.term)); });
  }

  [[nodiscard]] Scores score_node(const SynonymQuery& query, float boost) const {
    double with = 0;
    for (const std::string& term : query.terms) with = std::max(with, frequency(query.field, term));
    return bm25(query.field, boost * idf(query.field, with), [&](const Terms& text) {
      return static_cast<float>(
          std::ranges::count_if(text, [&](const std::string& term) { return has(query.terms, term); }));
    });
  }

  [[nodiscard]] Scores score_node(PhraseQuery query, float boost) const {
    if (query.prefix_expansions > 0) {
      Terms& last = query.slots.back().terms;
      const std::string prefix = std::exchange(last, {}).front();
      for (const std::string& term : vocabulary(query.field)) {
        if (term.starts_with(prefix) && last.size() < query.prefix_expansions) last.push_back(term);
      }
    }
    double total = 0;
    for (const PhraseQuery::Slot& slot : query.slots) {
      for (const std::string& term : slot.terms) {
        if (const double with = frequency(query.field, term); with > 0) total += idf(query.field, with);
      }
    }
    return bm25(query.field, boost * static_cast<float>(total), [&](const Terms& text) {
      return query.slop == 0 ? exact_frequency(text, query) : sloppy_frequency(text, query);
    });
  }

  [[nodiscard]] Scores score_node(const FuzzyQuery& query, float boost) const {
    const std::string prefix = query.term.substr(0, query.prefix_length);
    std::vector<std::pair<float, std::string>> close;
    for (const std::string& term : vocabulary(query.field)) {
      if (!term.starts_with(prefix)) continue;
      const size_t edits =
          table_distance(term.substr(prefix.size()), query.term.substr(prefix.size()), query.transpositions);
      const auto shorter = static_cast<float>(std::min(term.size(), query.term.size()));
      if (edits <= query.edits) close.emplace_back(static_cast<float>(edits) / shorter - 1, term);
    }
    std::ranges::sort(close);
    close.resize(std::min<size_t>(close.size(), query.expansions));
    double with = 0;
    for (const auto& [farness, term] : close) with = std::max(with, frequency(query.field, term));
    BoolQuery sum;
    for (const auto& [farness, term] : close) {
      sum.should.push_back(
          {TermQuery{query.field, term, static_cast<uint64_t>(with)}, std::max(0.0F, -farness)});
    }
    return score_node(sum, boost);
  }

  [[nodiscard]] std::vector<Scores> score_all(const std::vector<Query>& clauses, float boost) const {
    std::vector<Scores> all;
    all.reserve(clauses.size());
    for (const Query& clause : clauses) all.push_back(score(clause, boost));
    return all;
  }

  static std::pair<size_t, double> matches_and_sum(const std::vector<Scores>& clauses, size_t row) {
    std::pair<size_t, double> total;
    for (const Scores& clause : clauses)
      total = {total.first + (clause[row] ? 1 : 0), total.second + clause[row].value_or(0)};
    return total;
  }

  [[nodiscard]] Scores score_node(const BoolQuery& query, float boost) const {
    const auto must = score_all(query.must, boost);
    const auto filter = score_all(query.filter, boost);
    const auto should = score_all(query.should, boost);
    const auto must_not = score_all(query.must_not, boost);
    const size_t least = std::max<size_t>(query.minimum_should_match, must.empty() && filter.empty() ? 1 : 0);
    return each([&](size_t row) -> std::optional<float> {
      const auto [required, required_sum] = matches_and_sum(must, row);
      const auto [optional, optional_sum] = matches_and_sum(should, row);
      if (required < must.size() || matches_and_sum(filter, row).first < filter.size() || optional < least ||
          matches_and_sum(must_not, row).first > 0) {
        return std::nullopt;
      }
      return static_cast<float>(required_sum + optional_sum);
    });
  }

  [[nodiscard]] Scores score_node(const DisMaxQuery& query, float boost) const {
    const auto clauses = score_all(query.clauses, boost);
    return each([&](size_t row) -> std::optional<float> {
      float best = 0;
      for (const Scores& clause : clauses) best = std::max(best, clause[row].value_or(0));
      const auto [matches, sum] = matches_and_sum(clauses, row);
      return matches == 0 ? std::nullopt
                          : std::optional(static_cast<float>(best + (sum - best) * query.tie_breaker));
    });
  }

  [[nodiscard]] Scores score_node(const ConstantScoreQuery& query, float boost) const {
    const Scores inner = score(query.filter.front(), 1);
    return each([&](size_t row) { return inner[row] ? std::optional(boost) : std::nullopt; });
  }

  const std::vector<PlainDocument>& documents_;
};

bool sorts_before(const std::vector<SortKey>& keys, const std::vector<SortValue>& a,
                  const std::vector<SortValue>& b) {
  for (size_t index = 0; index < keys.size(); ++index) {
    if (a[index] == b[index]) continue;
    if (a[index].index() == 0 || b[index].index() == 0)
      return (a[index].index() == 0) == keys[index].missing_first;
    return (a[index] < b[index]) != keys[index].descending;
  }
  return false;
}

AggregationResult aggregate(const Aggregation& aggregation,
                            const std::vector<const PlainDocument*>& matches) {
  const FieldId field = std::visit([](const auto& each) { return each.field; }, aggregation);
  const auto* ranges = std::get_if<RangesAggregation>(&aggregation);
  const auto* histogram = std::get_if<HistogramAggregation>(&aggregation);
  AggregationResult result;
  result.buckets.resize(ranges != nullptr ? ranges->ranges.size() : 0);
  std::map<std::pair<double, std::string>, uint64_t> counts;
  for (const PlainDocument* document : matches) {
    const Terms& values = document->values[field];
    for (size_t index = 0; index < result.buckets.size(); ++index) {
      result.buckets[index].count += std::ranges::any_of(values, [&](const auto& term) {
        return is_in(term, ranges->ranges[index].lower, ranges->ranges[index].upper);
      });
    }
    std::set<std::pair<double, std::string>> buckets;
    for (const std::string& term : values) {
      if (std::holds_alternative<TermsAggregation>(aggregation)) buckets.emplace(0, term);
      if (histogram != nullptr)
        buckets.emplace(std::floor(number_of(term) / histogram->interval) * histogram->interval, "");
      if (!std::holds_alternative<StatsAggregation>(aggregation)) continue;
      result.minimum = result.value_count == 0 ? number_of(term) : std::min(result.minimum, number_of(term));
      result.maximum =
          result.value_count++ == 0 ? number_of(term) : std::max(result.maximum, number_of(term));
      result.sum += number_of(term);
    }
    for (const auto& bucket : buckets) ++counts[bucket];
  }
  for (const auto& [bucket, count] : counts) result.buckets.push_back({bucket.second, bucket.first, count});
  if (const auto* terms = std::get_if<TermsAggregation>(&aggregation)) {
    using enum TermsAggregation::Order;
    const auto count = &AggregationResult::Bucket::count;
    if (terms->order == kCountDescending) std::ranges::stable_sort(result.buckets, std::greater(), count);
    if (terms->order == kCountAscending) std::ranges::stable_sort(result.buckets, std::less(), count);
    if (terms->order == kTermDescending) std::ranges::reverse(result.buckets);
    for (; result.buckets.size() > terms->size; result.buckets.pop_back())
      result.other_count += result.buckets.back().count;
  }
  return result;
}

}  // namespace

SearchResult reference_search(const std::vector<PlainDocument>& documents, const SearchRequest& request) {
  const Scores scores = Scorer(documents).score(request.query, 1);
  const std::vector<SortKey> keys =
      request.sort.empty() ? std::vector{SortKey{.descending = true}} : request.sort;
  std::vector<const PlainDocument*> matches;
  std::vector<std::pair<std::vector<SortValue>, Row>> hits;
  for (Row row = 0; row < documents.size(); ++row) {
    if (!scores[row] || *scores[row] < request.minimum_score.value_or(0)) continue;
    matches.push_back(&documents[row]);
    std::vector<SortValue> values;
    for (const SortKey& key : keys) {
      const Terms& own = documents[row].values[key.field];
      values.push_back(key.by == SortKey::By::kScore ? SortValue(*scores[row])
                       : key.by == SortKey::By::kRow ? SortValue(row)
                       : own.empty()
                           ? SortValue()
                           : SortValue(key.use_greatest ? std::ranges::max(own) : std::ranges::min(own)));
    }
    if (request.after.empty() || sorts_before(keys, request.after, values))
      hits.emplace_back(std::move(values), row);
  }
  std::ranges::stable_sort(
      hits, [&](const auto& a, const auto& b) { return sorts_before(keys, a.first, b.first); });
  hits.resize(std::min<size_t>(hits.size(), request.k));

  SearchResult result;
  for (const auto& [values, row] : hits) {
    result.hits.push_back({row, *scores[row]});
    if (!request.sort.empty()) result.sort_values.push_back(values);
  }
  result.total = std::min<uint64_t>(matches.size(), request.count_up_to);
  result.total_is_exact = matches.size() <= request.count_up_to;
  for (const Aggregation& each : request.aggregations)
    result.aggregations.push_back(aggregate(each, matches));
  return result;
}

}  // namespace warpdex::testing
