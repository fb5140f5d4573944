// Sorting by fields. Each segment ranks by its own ordinals, and the host merges them by value.
#pragma once

#include "query/passes.hpp"
#include "query/request.hpp"

namespace warpdex {

// The goal of a request's sort in one segment, with its SortPlan put in that driver's pool.
Goal sort_goal(const SearchRequest& request, uint32_t k, const Passes::Route& route);

// Appends one segment's result to `result`'s hits and sort values.
void read_sorted(const SearchRequest& request, const Target& target, std::span<const uint64_t> words,
                 SearchResult& result);

// Orders what read_sorted() gathered from several segments, and keeps the request's k.
void merge_sorted(const SearchRequest& request, SearchResult& result);

// A filter for the first `documents` or so in the request's order, or nothing if that order has none. When k
// of them match the query, they are its top k.
std::optional<Query> leading_values(const SearchRequest& request, const Segment& segment, uint64_t documents);

}  // namespace warpdex
