#include "query/text_search.hpp"

#include <algorithm>
#include <warpdex/errors.hpp>

namespace warpdex {
namespace {

void write_row(std::span<const uint64_t> keys, const HitMatrix& hits, size_t query) {
  int64_t* rows = hits.rows.row(query);
  float* scores = hits.scores.row(query);
  for (size_t rank = 0; rank < keys.size(); ++rank) {
    rows[rank] = ByScore::row_of(keys[rank]);
    scores[rank] = ByScore::score_of(keys[rank]);
  }
  std::fill(rows + keys.size(), rows + hits.rows.columns, -1);
  std::fill(scores + keys.size(), scores + hits.rows.columns, 0.0F);
  hits.counts[query] = static_cast<uint32_t>(keys.size());
}

}  // namespace

void search_texts(Passes& passes, const TextBatch& batch, size_t begin, size_t end, const HitMatrix& hits,
                  std::vector<BatchReport::Failure>& failures) {
  const Goal goal{
      .size = static_cast<uint32_t>(std::min<uint64_t>(hits.rows.columns, passes.snapshot().documents()))};
  std::vector<Passes::BestTickets> waiting;
  waiting.reserve(end - begin);
  for (size_t query = begin; query < end; ++query) {
    waiting.emplace_back();
    try {
      passes.query().assign(passes.snapshot(), batch.texts[query], batch.fields, batch.filter);
      if (goal.size > 0) waiting.back() = passes.add_best(goal);
    } catch (const InputError& error) {
      failures.push_back({query, error.what()});
    }
    if (query + 1 < end && !passes.is_full()) continue;
    passes.flush([&] {
      size_t row = query + 1 - waiting.size();
      for (const Passes::BestTickets& tickets : waiting) write_row(passes.best(tickets), hits, row++);
    });
    waiting.clear();
  }
}

}  // namespace warpdex
