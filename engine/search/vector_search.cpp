#include "engine/search/vector_search.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "index/mapping/vector_terms.hpp"
#include "query/language/json_text.hpp"
#include "query/language/vector_parser.hpp"
#include "query/vector_queries.hpp"

namespace warpdex {

VectorField::VectorField(const Snapshot& snapshot, std::span<const std::string> names)
    : mapping_(snapshot.mapping()) {
  for (const FieldId id : mapping_.vector_fields()) {
    if (names.empty() || std::ranges::contains(names, mapping_.field(id).name)) fields_.push_back(id);
  }
  if (field() == nullptr || field()->type != FieldType::kRow) return;
  for (const LiveSegment& live : snapshot.segments()) {
    const SegmentField* stored = live.segment->field(fields_[0]);
    if (stored == nullptr || stored->terms.size() == 0) continue;
    dimensions_ = std::max<size_t>(dimensions_, dimension_of(stored->terms[stored->terms.size() - 1]) + 1);
  }
}

const Field& VectorField::required_field() const {
  if (field() != nullptr) return *field();
  throw InputError(fields_.empty() ? "the query is a vector, and no vector field is searched"
                                   : "the index has several vector fields: name the one to search");
}

Query VectorField::tree(const VectorQuery& query) const {
  // A row that is too short is more likely another data set's than meant.
  if (required_field().type == FieldType::kRow && query.ranges.size() < dimensions_) {
    throw InputError(std::format("the query has {} dimensions, and field [{}] has {}", query.ranges.size(),
                                 field()->name, dimensions_));
  }
  return vector_query(mapping_, fields_[0], query);
}

Query VectorField::tree(std::string_view json, uint64_t radius) const {
  return tree(read_vector(required_field(), parse_json(json), radius));
}

void find_rows(const Snapshot& snapshot, std::span<const std::string> ids, std::vector<Row>& rows) {
  for (const std::string& id : ids) {
    if (const std::optional<Row> row = snapshot.find(id)) rows.push_back(*row);
  }
}

void set_id_lists(QueryBatch& batch, const Snapshot& snapshot, IdLists excluded, IdLists candidates) {
  for (const IdLists lists : {excluded, candidates}) {
    if (lists.empty() || lists.size() == batch.texts.size()) continue;
    throw InputError(
        std::format("there are {} lists of ids for {} queries", lists.size(), batch.texts.size()));
  }
  if (!excluded.empty()) {
    batch.excluded = [&snapshot, excluded](size_t query, std::vector<Row>& rows) {
      find_rows(snapshot, excluded[query], rows);
    };
  }
  if (!candidates.empty()) batch.candidates = [candidates](size_t query) { return candidates[query]; };
}

size_t longest(IdLists lists) {
  size_t most = 0;
  for (const std::vector<std::string>& ids : lists) most = std::max(most, ids.size());
  return most;
}

}  // namespace warpdex
