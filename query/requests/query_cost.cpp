#include "query/requests/query_cost.hpp"

namespace warpdex {
namespace {

// A pattern, a range or an aggregation can visit a whole vocabulary or column.
constexpr size_t kScanEffort = 50;
constexpr size_t kHitsPerEffort = 50;

size_t terms_in(const Query& leaf) {
  if (const auto* set = std::get_if<TermSetQuery>(&leaf.node)) return set->terms.size();
  if (const auto* ids = std::get_if<IdsQuery>(&leaf.node)) return ids->ids.size();
  if (const auto* synonyms = std::get_if<SynonymQuery>(&leaf.node)) return synonyms->terms.size();
  if (const auto* phrase = std::get_if<PhraseQuery>(&leaf.node)) return phrase->slots.size();
  return 1;
}

}  // namespace

QueryCost QueryCost::of(const SearchRequest& request) {
  QueryCost cost{.effort = request.k / kHitsPerEffort + request.aggregations.size() * kScanEffort};
  for_each_leaf(request.query, [&](const Query& leaf) {
    const bool scans = std::holds_alternative<FuzzyQuery>(leaf.node) ||
                       std::holds_alternative<WildcardQuery>(leaf.node) ||
                       std::holds_alternative<TermRangeQuery>(leaf.node);
    cost.terms += terms_in(leaf);
    cost.effort += scans ? kScanEffort : terms_in(leaf);
  });
  return cost;
}

}  // namespace warpdex
