#include "python/native/queries.hpp"

#include <algorithm>

namespace warpdex::python {

Queries::Queries(const nb::tuple& queries, nb::handle to_json) : kept_{queries} {
  texts_.reserve(queries.size());
  for (const nb::handle query : queries) {
    if (!nb::isinstance<nb::str>(query)) break;
    texts_.push_back(text_of(query, kept_));
  }
  if (texts_.size() == queries.size()) return;
  texts_ = {};
  mixed_.reserve(queries.size());
  for (const nb::handle query : queries) mixed_.push_back(convert(query, to_json));
}

Queries::Queries(const InputArray<std::int64_t>& starts, const InputArray<std::uint32_t>& columns,
                 const InputArray<double>& values) {
  const std::span offsets = span_of(starts);
  if (offsets.empty() || offsets[0] < 0 || !std::ranges::is_sorted(offsets) ||
      static_cast<size_t>(offsets.back()) > std::min(columns.size(), values.size())) {
    throw InputError("the matrix's offsets do not fit its columns and values");
  }
  const nb::gil_scoped_release released;
  mixed_.reserve(offsets.size() - 1);
  for (size_t row = 0; row + 1 < offsets.size(); ++row) {
    VectorQuery vector{.weights = {values.data() + offsets[row], values.data() + offsets[row + 1]}};
    vector.tokens.reserve(vector.weights.size());
    for (auto at = offsets[row]; at < offsets[row + 1]; ++at)
      vector.tokens.push_back(std::to_string(columns.data()[at]));
    mixed_.emplace_back(std::move(vector));
  }
}

AnyQuery Queries::convert(nb::handle query, nb::handle to_json) {
  if (nb::isinstance<nb::str>(query)) return text_of(query, kept_);
  if (nb::isinstance<nb::dict>(query)) {
    VectorQuery vector;
    for (const auto [token, value] : nb::borrow<nb::dict>(query)) {
      double weight = 0;
      if (nb::isinstance<nb::str>(value) || !nb::try_cast(value, weight)) break;
      vector.tokens.emplace_back(text_of(nb::str(token), kept_));
      vector.weights.push_back(static_cast<float>(weight));
    }
    if (vector.tokens.size() == nb::len(query)) return vector;
  }
  const nb::object json = to_json(query);
  kept_.push_back(json);
  return JsonQuery{text_of(json, kept_)};
}

void Queries::search(const Index& index, const SearchOptions& options, Hits& hits) const {
  if (mixed_.empty()) {
    index.search(texts_, options, hits);
  } else {
    index.search(mixed_, options, hits);
  }
}

Index::Scores Queries::score(const Index& index, std::span<const std::vector<std::string>> ids,
                             const SearchOptions& options) const {
  if (!mixed_.empty()) return index.score(mixed_, ids, options);
  return index.score(std::vector<AnyQuery>(texts_.begin(), texts_.end()), ids, options);
}

}  // namespace warpdex::python
