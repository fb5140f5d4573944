// Turns a union of lists into a bitmap on the host.
#pragma once

#include <span>

#include "query/plan/plan.hpp"

namespace warpdex {

// Overwrites `words` with a bit for each document in [begin, end), where `begin` is a multiple of 32.
void fill_union_bits(const std::byte* pool, ListUnion sources, uint32_t begin, uint32_t end,
                     std::span<uint32_t> words);

}  // namespace warpdex
