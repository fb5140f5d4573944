#include "query/batch_search.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>

namespace warpdex {
namespace {

Passes::BestTickets add_query(Passes& passes, const QueryBatch& batch, size_t query, uint32_t k) {
  const Query* filter = batch.filter;
  Query among;
  if (batch.candidates) {
    BoolQuery both;
    both.filter.push_back({IdsQuery{batch.candidates(query)}});
    if (filter != nullptr) both.filter.push_back(*filter);
    filter = &(among = {std::move(both)});
  }
  std::optional<Query> tree = batch.tree ? batch.tree(query) : std::nullopt;
  if (tree) {
    passes.query().assign(passes.snapshot(), *tree, true, filter);
  } else if (batch.fields.empty() && !passes.snapshot().mapping().vector_fields().empty()) {
    throw InputError("the query is text, and only a vector field is searched");
  } else {
    passes.query().assign(passes.snapshot(), batch.texts[query], batch.fields, filter);
  }
  if (batch.candidates) passes.query().make_optional();
  return k == 0 ? Passes::BestTickets() : passes.add_best({.size = k});
}

// `excluded` is sorted.
void write_row(std::span<const uint64_t> keys, std::span<const Row> excluded, const HitMatrix& hits,
               size_t query) {
  int64_t* rows = hits.rows.row(query);
  float* scores = hits.scores.row(query);
  size_t count = 0;
  for (size_t rank = 0; rank < keys.size() && count < hits.rows.columns; ++rank) {
    rows[count] = ByScore::row_of(keys[rank]);
    scores[count] = ByScore::score_of(keys[rank]);
    count += std::ranges::binary_search(excluded, ByScore::row_of(keys[rank])) ? 0 : 1;
  }
  std::fill(rows + count, rows + hits.rows.columns, -1);
  std::fill(scores + count, scores + hits.rows.columns, 0.0F);
  hits.counts[query] = static_cast<uint32_t>(count);
}

}  // namespace

void search_batch(Passes& passes, const QueryBatch& batch, size_t begin, size_t end, const HitMatrix& hits,
                  std::vector<BatchReport::Failure>& failures) {
  std::vector<Row> excluded;
  const auto find_excluded = [&](size_t query) {
    excluded.clear();
    if (batch.excluded) batch.excluded(query, excluded);
  };
  const auto add = [&](size_t query) -> Passes::BestTickets {
    try {
      find_excluded(query);
      if (excluded.size() > limits::kHits) {
        throw InputError("the query excludes more than the limit of " + std::to_string(limits::kHits) +
                         " documents");
      }
      const uint64_t size =
          std::min<uint64_t>(hits.rows.columns + excluded.size(), passes.snapshot().documents());
      return add_query(passes, batch, query, static_cast<uint32_t>(size));
    } catch (const InputError& error) {
      failures.push_back({query, error.what()});
      return {};
    }
  };
  passes.search_best(begin, end, add, [&](size_t query, std::span<const uint64_t> keys) {
    find_excluded(query);
    std::ranges::sort(excluded);
    write_row(keys, excluded, hits, query);
  });
}

}  // namespace warpdex
