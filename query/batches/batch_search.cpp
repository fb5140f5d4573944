#include "query/batches/batch_search.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>

namespace warpdex {
namespace {

// One query of a batch, with what its weighted form points into.
class BatchQuery {
 public:
  // Leaves it in passes.query(), and returns how many hits to search for.
  uint32_t weigh(Passes& passes, const QueryBatch& batch, size_t query, size_t k) {
    const Snapshot& snapshot = passes.snapshot();
    find_excluded(batch, query);
    if (excluded_.size() > limits::kHits) {
      throw InputError("the query excludes more than the limit of " + std::to_string(limits::kHits) +
                       " documents");
    }
    const Query* filter = batch.filter;
    if (batch.candidates) {
      BoolQuery both;
      both.filter.push_back({IdsQuery{batch.candidates(query)}});
      if (filter != nullptr) both.filter.push_back(*filter);
      filter = &(among_ = {std::move(both)});
    }
    if (batch.tree) tree_ = batch.tree(query);
    if (tree_) {
      passes.query().assign(snapshot, *tree_, true, filter);
    } else if (batch.fields.empty() && !snapshot.mapping().vector_fields().empty()) {
      throw InputError("the query is text, and only a vector field is searched");
    } else {
      passes.query().assign(snapshot, batch.texts[query], batch.fields, filter);
    }
    if (batch.candidates) passes.query().make_optional();
    return static_cast<uint32_t>(std::min<uint64_t>(k + excluded_.size(), snapshot.documents()));
  }

  void find_excluded(const QueryBatch& batch, size_t query) {
    if (!batch.excluded) return;
    excluded_.clear();
    batch.excluded(query, excluded_);
    std::ranges::sort(excluded_);
  }

  void write_row(std::span<const uint64_t> keys, const HitMatrix& hits, size_t query) const {
    int64_t* rows = hits.rows.row(query);
    float* scores = hits.scores.row(query);
    size_t count = 0;
    for (size_t rank = 0; rank < keys.size() && count < hits.rows.columns; ++rank) {
      rows[count] = ByScore::row_of(keys[rank]);
      scores[count] = ByScore::score_of(keys[rank]);
      count += std::ranges::binary_search(excluded_, ByScore::row_of(keys[rank])) ? 0 : 1;
    }
    std::fill(rows + count, rows + hits.rows.columns, -1);
    std::fill(scores + count, scores + hits.rows.columns, 0.0F);
    hits.counts[query] = static_cast<uint32_t>(count);
  }

 private:
  std::optional<Query> tree_;
  Query among_;
  std::vector<Row> excluded_;
};

}  // namespace

void search_batch(Passes& passes, const QueryBatch& batch, size_t begin, size_t end, const HitMatrix& hits,
                  Failures& failures) {
  BatchQuery current;
  const auto add = [&](size_t query) -> Passes::BestTickets {
    try {
      const uint32_t size = current.weigh(passes, batch, query, hits.rows.columns);
      if (size > 0) return passes.add_best({.size = size});
    } catch (const InputError& error) {
      failures.push_back({query, error.what()});
    }
    return {};
  };
  passes.search_best(begin, end, add, [&](size_t query, std::span<const uint64_t> keys) {
    current.find_excluded(batch, query);
    current.write_row(keys, hits, query);
  });
}

struct BatchInTurns::Entry {
  BatchQuery query;
  WeightedQuery weighted;
  uint32_t size = 0;  // 0 once it has failed.
};

BatchInTurns::BatchInTurns(const QueryBatch& batch, size_t first, size_t count, const HitMatrix& hits)
    : batch_(batch), first_(first), hits_(hits), entries_(count) {}

BatchInTurns::~BatchInTurns() = default;

void BatchInTurns::weigh(Passes& passes, size_t begin, size_t end, Failures& failures) {
  for (size_t index = begin; index < end; ++index) {
    Entry& entry = *(entries_[index] = std::make_unique<Entry>());
    entry.query.write_row({}, hits_, first_ + index);
    try {
      entry.size = entry.query.weigh(passes, batch_, first_ + index, hits_.rows.columns);
      entry.weighted.assign(passes.query());
    } catch (const InputError& error) {
      failures.push_back({first_ + index, error.what()});
    }
  }
}

void BatchInTurns::release(size_t begin, size_t end) {
  for (size_t index = begin; index < end; ++index) entries_[index].reset();
}

void BatchInTurns::search(Passes& passes, size_t begin, size_t end, Failures& failures) {
  const size_t k = hits_.rows.columns;
  const auto add = [&](size_t index) -> Passes::BestTickets {
    Entry& entry = *entries_[index];
    const size_t query = first_ + index;
    if (entry.size == 0 || k == 0) return {};
    try {
      return passes.add_best({.size = entry.size, .minimum_score = hits_.scores(query, k - 1)},
                             entry.weighted);
    } catch (const InputError& error) {
      failures.push_back({query, error.what()});
      entry.size = 0;
      entry.query.write_row({}, hits_, query);
      return {};
    }
  };
  std::vector<uint64_t> earlier;
  std::vector<uint64_t> merged;
  passes.search_best(begin, end, add, [&](size_t index, std::span<const uint64_t> keys) {
    if (keys.empty()) return;
    const size_t query = first_ + index;
    earlier.resize(hits_.counts[query]);
    for (size_t rank = 0; rank < earlier.size(); ++rank)
      earlier[rank] = ByScore::key(hits_.scores(query, rank), static_cast<Row>(hits_.rows(query, rank)));
    merged.resize(earlier.size() + keys.size());
    std::ranges::merge(earlier, keys, merged.begin(), std::greater());
    entries_[index]->query.write_row(merged, hits_, query);
  });
}

}  // namespace warpdex
