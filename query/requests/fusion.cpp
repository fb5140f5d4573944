#include "query/requests/fusion.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <unordered_map>

namespace warpdex {

void split_fusion(const SearchRequest& request, std::vector<SearchRequest>& parts) {
  SearchRequest& whole = parts.emplace_back(request);
  whole.k = 0;
  whole.fusion.reset();
  for (const Query& clause : std::get<BoolQuery>(request.query.node).should) {
    SearchRequest& ranking = parts.emplace_back();
    ranking.query = clause;
    ranking.k = request.fusion->window;
  }
}

SearchResult fuse(const SearchRequest& request, std::span<SearchResult> parts) {
  SearchResult result = std::move(parts.front());
  if (!request.sort.empty())
    result.error = std::make_exception_ptr(InputError("[rrf] cannot be sorted or scrolled"));
  std::unordered_map<Row, double> sums;
  for (const SearchResult& ranking : parts.subspan(1)) {
    if (ranking.error) result.error = ranking.error;
    uint64_t rank = request.fusion->rank_constant;
    for (const ScoredRow& hit : ranking.hits) sums[hit.row] += 1 / static_cast<double>(++rank);
  }
  for (const auto& [row, sum] : sums) result.hits.push_back({row, static_cast<float>(sum)});
  std::ranges::sort(result.hits, {}, [](const ScoredRow& hit) { return std::pair(-hit.score, hit.row); });
  result.hits.resize(std::min<size_t>(result.hits.size(), request.k));
  return result;
}

}  // namespace warpdex
