// What Index::search fills and Hits reads.
#pragma once

#include <warpdex/hits.hpp>

#include <optional>

#include "engine/live/index_view.hpp"
#include "engine/search/text_search.hpp"

namespace warpdex {

struct Hits::State {
  // Makes `matrix` that of a new search, and `texts` empty. Throws InputError if `given` is too small.
  void prepare(size_t queries, size_t k);

  [[nodiscard]] Row row(size_t query, size_t rank) const;
  [[nodiscard]] const IndexView& attached() const;

  std::optional<HitArrays> given;
  HitStorage storage;
  StringBatch texts;
  HitMatrix matrix;
  BatchReport report;
  std::shared_ptr<const IndexView> view;
  bool is_filled = false;  // A search has succeeded.
};

}  // namespace warpdex
