// What every interface needs to put vectors, exclusions and given documents into a batch.
#pragma once

#include <warpdex/vector_query.hpp>

#include <span>
#include <string>
#include <vector>

#include "query/batches/searcher.hpp"

namespace warpdex {

// The vector field that a batch searches: the one among `names` or, without names, the index's only one.
class VectorField {
 public:
  // A vector costs about as much as this many free-text queries.
  static constexpr double kEffort = 25;

  VectorField(const Snapshot& snapshot, std::span<const std::string> names);

  // Null if there is not exactly one.
  [[nodiscard]] const Field* field() const {
    return fields_.size() == 1 ? &mapping_.field(fields_[0]) : nullptr;
  }

  // Both throw InputError. `json` is what read_vector() takes.
  [[nodiscard]] Query tree(const VectorQuery& query) const;
  [[nodiscard]] Query tree(std::string_view json, uint64_t radius) const;

 private:
  [[nodiscard]] const Field& required_field() const;

  const Mapping& mapping_;
  std::vector<FieldId> fields_;
  size_t dimensions_ = 0;  // Of the longest row.
};

using IdLists = std::span<const std::vector<std::string>>;

// Appends the rows of those ids that the index has.
void find_rows(const Snapshot& snapshot, std::span<const std::string> ids, std::vector<Row>& rows);

// Each is empty or has a list for each query, and must outlive the search. Throws InputError.
void set_id_lists(QueryBatch& batch, const Snapshot& snapshot, IdLists excluded, IdLists candidates);

size_t longest(IdLists lists);

}  // namespace warpdex
