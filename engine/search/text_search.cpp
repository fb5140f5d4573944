#include "engine/search/text_search.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>

namespace warpdex {

std::vector<FieldId> searched_fields(const Mapping& mapping, std::span<const std::string> names) {
  std::vector<FieldId> fields = mapping.text_fields();
  for (const std::string& name : names) {
    const std::optional<FieldId> id = mapping.find(name);
    if (id && (mapping.field(*id).is_vector() || std::ranges::contains(fields, *id))) continue;
    std::string known;
    for (const FieldId field : fields) known += (known.empty() ? "" : ", ") + mapping.field(field).name;
    throw InputError(std::format("the index has no text field [{}], only [{}]", name, known));
  }
  if (!names.empty()) {
    std::erase_if(fields,
                  [&](FieldId field) { return !std::ranges::contains(names, mapping.field(field).name); });
  }
  return fields;
}

void gather_ids(const Snapshot& snapshot, const HitMatrix& hits, size_t query,
                std::vector<std::string_view>& ids) {
  ids.resize(hits.counts[query]);
  snapshot.prefetch_ids(ids.size(), [&](size_t rank) { return hits.rows(query, rank); });
  for (size_t rank = 0; rank < ids.size(); ++rank)
    ids[rank] = snapshot.id(static_cast<Row>(hits.rows(query, rank)));
}

}  // namespace warpdex
