// `sort` and `search_after`, and the `sort` values of hits.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "query/request.hpp"

namespace warpdex {

// One of the values in a hit's `sort`.
struct SortColumn {
  std::optional<size_t> key;  // Into the request's keys. Nothing for an unmapped field, which all hits lack.
  std::string missing;        // The JSON that stands for no value.
};

// Sets `request.sort`. Best score first is no sort, and has no columns.
std::vector<SortColumn> parse_sort(const Mapping& mapping, const nlohmann::json& sort,
                                   SearchRequest& request);

// Sets `request.after`.
void parse_search_after(const Mapping& mapping, const nlohmann::json& values,
                        std::span<const SortColumn> columns, SearchRequest& request);

void append_sort_values(std::string& out, const Mapping& mapping, std::span<const SortColumn> columns,
                        std::span<const SortKey> keys, std::span<const SortValue> values);

// A term of a field that is not text: a string, or the number that it encodes.
void append_term(std::string& out, FieldType type, std::string_view term);

// The field, which must have a column to sort or aggregate on. Nothing if it is unmapped.
std::optional<FieldId> find_column(const Mapping& mapping, std::string_view name);

}  // namespace warpdex
