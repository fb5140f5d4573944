#include "query/requests/sorting.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace warpdex {
namespace {

// The word that a hit with this value would have.
uint32_t word_of(const RankedColumn& column, const SegmentField* field, const SortValue& value) {
  if (const auto* score = std::get_if<float>(&value))
    return column.directed(float_bits(std::max(*score, 0.0F) + 0.0F));
  if (const auto* row = std::get_if<Row>(&value)) return column.directed(*row);
  const auto* term = std::get_if<std::string>(&value);
  if (term == nullptr) return column.missing();
  const uint32_t before = field == nullptr ? 0 : field->terms.lower_bound(*term);
  const bool is_there = field != nullptr && before < field->terms.size() && field->terms[before] == *term;
  return column.directed(2 * before + (is_there ? 2 : 1));
}

SortValue value_of(const SortKey& key, const Segment& segment, const WideKey& hit, size_t index) {
  if (key.by == SortKey::By::kScore) return float_from_bits(hit.words[WideKey::kScoreWord]);
  if (key.by == SortKey::By::kRow) return Row{~hit.words[WideKey::kRowWord]};
  const uint32_t word = hit.words[index];
  if (word == 0 || word == ~0U) return {};
  return std::string(segment.field(key.field)->terms[(key.descending ? word : ~word) / 2 - 1]);
}

bool comes_before(const SortKey& key, const SortValue& a, const SortValue& b) {
  if (a.index() != b.index()) return std::holds_alternative<std::monostate>(a) == key.missing_first;
  return key.descending ? b < a : a < b;
}

}  // namespace

Goal sort_goal(const SearchRequest& request, uint32_t k, const Passes::Route& route) {
  SortPlan sort{};
  sort.count = static_cast<uint32_t>(request.sort.size());
  sort.has_below = !request.after.empty();
  for (size_t index = 0; index < request.sort.size(); ++index) {
    const SortKey& key = request.sort[index];
    const SegmentField* field =
        key.by == SortKey::By::kField ? route.target.segment().field(key.field) : nullptr;
    sort.keys[index] = {.column = field != nullptr ? route.target.residence->column(key.field) : Column{},
                        .by = static_cast<RankedColumn::By>(key.by),
                        .descending = key.descending,
                        .use_greatest = key.use_greatest,
                        .missing_first = key.missing_first};
    sort.uses_score = sort.uses_score || key.by == SortKey::By::kScore;
    if (sort.has_below) sort.below.words[index] = word_of(sort.keys[index], field, request.after[index]);
  }
  return {.kind = GoalKind::kSorted,
          .size = k,
          .minimum_score = std::max(request.minimum_score.value_or(0), 0.0F),
          .details = route.driver->planner().pool().add<SortPlan>({&sort, 1})};
}

void read_sorted(const SearchRequest& request, const Target& target, std::span<const uint64_t> words,
                 SearchResult& result) {
  for (; !words.empty(); words = words.subspan(ByFields::kKeyWords)) {
    WideKey hit{};
    std::memcpy(&hit, words.data(), sizeof hit);
    if (hit.words[WideKey::kRowWord] == 0) break;
    result.hits.push_back({~hit.words[WideKey::kRowWord], float_from_bits(hit.words[WideKey::kScoreWord])});
    std::vector<SortValue>& values = result.sort_values.emplace_back();
    for (const SortKey& key : request.sort)
      values.push_back(value_of(key, target.segment(), hit, values.size()));
  }
}

void merge_sorted(const SearchRequest& request, SearchResult& result) {
  std::vector<uint32_t> order(result.hits.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) {
    for (size_t index = 0; index < request.sort.size(); ++index) {
      const SortValue& first = result.sort_values[a][index];
      const SortValue& second = result.sort_values[b][index];
      if (first != second) return comes_before(request.sort[index], first, second);
    }
    return result.hits[a].row < result.hits[b].row;
  });
  order.resize(std::min<size_t>(order.size(), request.k));
  const std::vector<ScoredRow> hits = std::exchange(result.hits, {});
  std::vector<std::vector<SortValue>> values = std::exchange(result.sort_values, {});
  for (const uint32_t index : order) {
    result.hits.push_back(hits[index]);
    result.sort_values.push_back(std::move(values[index]));
  }
}

std::optional<Query> leading_values(const SearchRequest& request, const Segment& segment,
                                    uint64_t documents) {
  const SortKey& key = request.sort.front();
  const SegmentField* field = key.by == SortKey::By::kField ? segment.field(key.field) : nullptr;
  const auto* after = request.after.empty() ? nullptr : std::get_if<std::string>(&request.after.front());
  if (field == nullptr || key.missing_first || key.use_greatest != key.descending ||
      (after == nullptr && !request.after.empty())) {
    return std::nullopt;
  }
  const StringTable& terms = field->terms;
  const uint32_t start = after != nullptr ? terms.lower_bound(*after) : key.descending ? terms.size() : 0;
  uint32_t edge = start;
  for (uint64_t taken = 0; taken < documents;) {
    if (edge == (key.descending ? 0 : terms.size())) return std::nullopt;
    taken += field->entries[key.descending ? --edge : edge++].count;
  }
  TermRangeQuery range{.field = key.field, .lower = {}, .upper = {}};
  if (key.descending) {
    range.lower = terms[edge];
    if (after != nullptr) range.upper = *after + '\0';
  } else {
    range.upper = std::string(terms[edge - 1]) + '\0';
    if (after != nullptr) range.lower = *after;
  }
  return Query{std::move(range)};
}

}  // namespace warpdex
