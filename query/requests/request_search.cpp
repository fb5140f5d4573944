#include "query/requests/request_search.hpp"

#include <algorithm>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include "query/expansion/expansion.hpp"
#include "query/requests/aggregations.hpp"
#include "query/requests/fusion.hpp"
#include "query/requests/sorting.hpp"

namespace warpdex {
namespace {

// A sort first tries only the documents with the leading values: enough of them for this many times k
// matches, and this many times more whenever that was too few, for as long as that is much less than all the
// matches.
constexpr uint64_t kLeadingMargin = 4;
constexpr uint64_t kLeadingGrowth = 16;
constexpr uint64_t kLeadingGain = 4;

bool is_score_order(const SortKey& key) { return key.by == SortKey::By::kScore && key.descending; }
bool is_row_order(const SortKey& key) { return key.by == SortKey::By::kRow && !key.descending; }

// One request on its way through the drivers.
class Search {
 public:
  Search(Passes& passes, const SearchRequest& request, SearchResult& result)
      : passes_(passes),
        request_(request),
        result_(result),
        k_(static_cast<uint32_t>(std::min<uint64_t>(request.k, passes.snapshot().documents()))),
        minimum_score_(std::max(request.minimum_score.value_or(0), 0.0F) + 0.0F),
        aggregator_(passes.snapshot().mapping(), request.aggregations) {
    result = {};
    if (needs_expansion(request.query)) expanded_ = request.query;
  }

  [[nodiscard]] Query* query_to_expand() { return expanded_ ? &*expanded_ : nullptr; }
  [[nodiscard]] bool is_done() const { return is_done_; }

  void add_passes() {
    guard([&] {
      limits::check_hits(request_.k);
      if (request_.sort.size() > limits::kSortKeys) {
        throw InputError("the sort has more keys than the limit of " + std::to_string(limits::kSortKeys));
      }
      weighed_.reset();
      if (k_ > 0) add_hits();
      if (!is_tallied_) add_tally();
    });
  }

  void read_passes() {
    if (is_done_) return;
    guard([&] {
      if (!std::exchange(is_tallied_, true)) read_tally();
      read_hits();
    });
  }

 private:
  using SegmentTickets = std::vector<std::pair<const Passes::Route*, Driver::Ticket>>;

  template <class Work>
  void guard(Work work) {
    try {
      work();
    } catch (const InputError&) {
      result_ = {};
      result_.error = std::current_exception();
      is_done_ = true;
    }
  }

  void weigh(bool scored, const Query* filter = nullptr) {
    scored = scored || minimum_score_ > 0;
    if (filter == nullptr && weighed_ == scored) return;
    passes_.query().assign(passes_.snapshot(), expanded_ ? *expanded_ : request_.query, scored, filter);
    weighed_ = filter == nullptr ? std::optional(scored) : std::nullopt;
  }

  void add_hits() {
    const std::vector<SortKey>& sort = request_.sort;
    const bool by_score =
        sort.empty() || (is_score_order(sort[0]) && (sort.size() == 1 || is_row_order(sort[1])));
    const bool scored = by_score || request_.track_scores || minimum_score_ > 0 ||
                        std::ranges::contains(sort, SortKey::By::kScore, &SortKey::by);
    // With all scores 0, the order by score is the order by row.
    const bool by_row = !scored && is_row_order(sort[0]);
    if (sort.size() > (by_score ? 2 : 1) || !(by_score || by_row)) {
      add_sorted(scored);
      return;
    }
    Goal goal{.size = k_, .minimum_score = minimum_score_};
    if (!request_.after.empty()) {
      const auto* row = std::get_if<Row>(&request_.after.back());
      const float score = by_score ? std::get<float>(request_.after.front()) + 0.0F : 0;
      goal.below = score < 0 ? 0 : ByScore::key(score, row != nullptr ? *row : ~0U);
      if (by_row) goal.first_row = *row;
    }
    weigh(scored);
    best_ = passes_.add_best(goal);
  }

  void add_sorted(bool scored) {
    sorted_.clear();
    weigh(scored);
    leading_ = leading_filter();
    if (leading_) weigh(scored, &*leading_);
    for (const Passes::Route& route : passes_.routes()) {
      if (const auto ticket = passes_.add(route, sort_goal(request_, k_, route)))
        sorted_.emplace_back(&route, *ticket);
    }
  }

  std::optional<Query> leading_filter() {
    const Passes::Route& route = *std::ranges::max_element(
        passes_.routes(), {}, [](const Passes::Route& each) { return each.target.segment().documents(); });
    const uint64_t matches =
        route.driver->planner().most_matches(passes_.snapshot(), passes_.query(), route.target);
    if (matches == 0) return std::nullopt;
    leading_documents_ = std::max(kLeadingGrowth * leading_documents_,
                                  kLeadingMargin * (k_ + 2) * route.target.segment().documents() / matches);
    if (leading_documents_ * kLeadingGain > matches) return std::nullopt;
    return leading_values(request_, route.target.segment(), leading_documents_);
  }

  void read_hits() {
    result_.hits.clear();
    result_.sort_values.clear();
    for (const auto& [route, ticket] : sorted_) {
      read_sorted(request_, route->target, route->driver->result(ticket), result_);
    }
    if (sorted_.size() > 1) merge_sorted(request_, result_);
    const std::span<const uint64_t> keys = passes_.best(best_);
    result_.hits.reserve(keys.size());
    for (const uint64_t key : keys) {
      const ScoredRow hit = result_.hits.emplace_back(ByScore::row_of(key), ByScore::score_of(key));
      if (request_.sort.empty()) continue;
      std::vector<SortValue>& values = result_.sort_values.emplace_back();
      for (const SortKey& each : request_.sort)
        values.push_back(is_score_order(each) ? SortValue(hit.score) : hit.row);
    }
    is_done_ = !leading_ || result_.hits.size() == k_;
  }

  void add_tally() {
    const bool aggregates = !request_.aggregations.empty();
    if (request_.count_up_to == 0 && !aggregates) return;
    if (!aggregates && minimum_score_ == 0) {
      if (!weighed_) weigh(false);
      const uint64_t certain = passes_.query().certain_matches();
      if (certain > request_.count_up_to || passes_.query().is_one_leaf()) {
        matches_ = certain;
        return;
      }
    }
    weigh(false);
    for (const Passes::Route& route : passes_.routes()) {
      Goal goal = aggregator_.goal(route);
      goal.minimum_score = minimum_score_;
      if (!aggregates) goal.below = request_.count_up_to;
      if (const auto ticket = passes_.add(route, goal)) {
        tallies_.emplace_back(&route, *ticket);
      } else {
        aggregator_.read_no_matches(route.target);
      }
    }
  }

  void read_tally() {
    for (const auto& [route, ticket] : tallies_) {
      const std::span<const uint64_t> counters = route->driver->result(ticket);
      matches_ += counters[0];
      aggregator_.read(route->target, counters);
    }
    result_.total = std::min(matches_, request_.count_up_to);
    result_.total_is_exact = matches_ <= request_.count_up_to;
    result_.aggregations = aggregator_.finish();
  }

  Passes& passes_;
  const SearchRequest& request_;
  SearchResult& result_;
  uint32_t k_;
  float minimum_score_;
  std::optional<Query> expanded_;
  std::optional<bool> weighed_;  // Whether passes_.query() is scored, if it is this request's query alone.
  bool is_done_ = false;

  Passes::BestTickets best_;
  SegmentTickets sorted_;
  std::optional<Query> leading_;
  uint64_t leading_documents_ = 0;

  Aggregator aggregator_;
  SegmentTickets tallies_;
  uint64_t matches_ = 0;
  bool is_tallied_ = false;
};

void search_plain(Passes& passes, std::span<const SearchRequest> requests, std::span<SearchResult> results) {
  std::vector<Search> searches;
  std::vector<Search*> unfinished;
  std::vector<Query*> to_expand;
  searches.reserve(requests.size());
  for (size_t index = 0; index < requests.size(); ++index) {
    unfinished.push_back(&searches.emplace_back(passes, requests[index], results[index]));
    if (Query* query = searches.back().query_to_expand()) to_expand.push_back(query);
  }
  try {
    expand(passes, to_expand);
  } catch (const InputError&) {
    searches.clear();
    const size_t half = requests.size() / 2;
    if (half == 0) {
      results[0].error = std::current_exception();
      return;
    }
    // Halving finds the requests at fault, and bounds the memory of those that are not.
    search_plain(passes, requests.first(half), results.first(half));
    search_plain(passes, requests.subspan(half), results.subspan(half));
    return;
  }

  while (!unfinished.empty()) {
    for (size_t first = 0, next = 0; next < unfinished.size(); first = next) {
      do {
        unfinished[next++]->add_passes();
      } while (next < unfinished.size() && !passes.is_full());
      passes.flush([&] {
        for (size_t index = first; index < next; ++index) unfinished[index]->read_passes();
      });
    }
    std::erase_if(unfinished, [](const Search* search) { return search->is_done(); });
  }
}

}  // namespace

void search_requests(Passes& passes, std::span<const SearchRequest> requests,
                     std::span<SearchResult> results) {
  if (std::ranges::none_of(requests,
                           [](const SearchRequest& request) { return request.fusion.has_value(); })) {
    search_plain(passes, requests, results);
    return;
  }
  std::vector<SearchRequest> parts;
  std::vector<size_t> starts{0};
  for (const SearchRequest& request : requests) {
    request.fusion ? split_fusion(request, parts) : parts.push_back(request);
    starts.push_back(parts.size());
  }
  std::vector<SearchResult> found(parts.size());
  search_plain(passes, parts, found);
  for (size_t index = 0; index < requests.size(); ++index) {
    const auto own = std::span(found).subspan(starts[index], starts[index + 1] - starts[index]);
    results[index] = requests[index].fusion ? fuse(requests[index], own) : std::move(own[0]);
  }
}

}  // namespace warpdex
