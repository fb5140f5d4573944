// A batch of Python's queries, in a form that needs no GIL.
#pragma once

#include "python/native/bindings.hpp"

namespace warpdex::python {

class Queries {
 public:
  // `to_json` spells whatever is neither a str nor a dict of weights.
  Queries(const nb::tuple& queries, nb::handle to_json);

  // The rows of a CSR matrix, whose column numbers are tokens.
  Queries(const InputArray<std::int64_t>& starts, const InputArray<std::uint32_t>& columns,
          const InputArray<double>& values);

  [[nodiscard]] size_t size() const { return texts_.size() + mixed_.size(); }

  void search(const Index& index, const SearchOptions& options, Hits& hits) const;
  [[nodiscard]] Index::Scores score(const Index& index, std::span<const std::vector<std::string>> ids,
                                    const SearchOptions& options) const;

 private:
  AnyQuery convert(nb::handle query, nb::handle to_json);

  std::vector<nb::object> kept_;         // What the views point into.
  std::vector<std::string_view> texts_;  // If all are text.
  std::vector<AnyQuery> mixed_;          // Otherwise.
};

}  // namespace warpdex::python
