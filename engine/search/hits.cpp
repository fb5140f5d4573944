#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>

#include "engine/search/hits_state.hpp"

namespace warpdex {

void Hits::State::prepare(size_t queries, size_t k) {
  view.reset();
  is_filled = false;
  texts.clear();
  if (!given) {
    matrix = storage.matrix(queries, k);
    return;
  }
  if (std::min(given->rows.size(), given->scores.size()) < queries * k || given->counts.size() < queries) {
    throw InputError(std::format("the arrays are too small for {} queries with k = {}", queries, k));
  }
  matrix = {.rows = {.data = given->rows.data(), .rows = queries, .columns = k},
            .scores = {.data = given->scores.data(), .rows = queries, .columns = k},
            .counts = given->counts.first(queries)};
}

Row Hits::State::row(size_t query, size_t rank) const {
  if (!is_filled || query >= matrix.counts.size() || rank >= matrix.counts[query]) {
    throw std::out_of_range(std::format("query {} has no hit at rank {}", query, rank));
  }
  return static_cast<Row>(matrix.rows(query, rank));
}

const IndexView& Hits::State::attached() const {
  if (!view) throw InputError("the hits are detached from their index");
  return *view;
}

Hits::Hits() : state_(std::make_unique<State>()) {}
Hits::Hits(const HitArrays& arrays) : Hits() { state_->given = arrays; }
Hits::~Hits() = default;
Hits::Hits(Hits&&) noexcept = default;
Hits& Hits::operator=(Hits&&) noexcept = default;

size_t Hits::queries() const { return state_->is_filled ? state_->matrix.counts.size() : 0; }
size_t Hits::k() const { return state_->matrix.rows.columns; }
Device Hits::device() const { return state_->report.device; }

HitArrays Hits::arrays() const {
  const HitMatrix& matrix = state_->matrix;
  return {.rows = {matrix.rows.data, queries() * k()},
          .scores = {matrix.scores.data, queries() * k()},
          .counts = matrix.counts.first(queries())};
}

size_t Hits::count(size_t query) const {
  if (query >= queries()) throw std::out_of_range(std::format("there is no query {}", query));
  return state_->matrix.counts[query];
}

float Hits::score(size_t query, size_t rank) const {
  std::ignore = state_->row(query, rank);
  return state_->matrix.scores(query, rank);
}

std::string_view Hits::id(size_t query, size_t rank) const {
  const Row row = state_->row(query, rank);
  return state_->attached().snapshot().id(row);
}

std::string Hits::document(size_t query, size_t rank) const {
  const Row row = state_->row(query, rank);
  std::string source;
  state_->attached().read_source(row, source);
  return source;
}

std::string_view Hits::failure(size_t query) const {
  if (count(query) > 0) return {};
  const auto& failures = state_->report.failures;
  const auto found = std::ranges::lower_bound(failures, query, {}, &BatchReport::Failure::query);
  return found != failures.end() && found->query == query ? std::string_view(found->reason)
                                                          : std::string_view();
}

void Hits::detach() { state_->view.reset(); }

}  // namespace warpdex
