// The terms of sparse vectors, integer rows and token sets.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "index/mapping/document_parser.hpp"

namespace warpdex {

// The terms of one dimension lie together, in the order of their values.
std::string row_term(uint32_t dimension, int64_t value);
uint32_t dimension_of(std::string_view row_term);

// Throws an InputError that names the token unless its weight is one that a vector can have.
void check_weight(std::string_view field, std::string_view token, double weight);

// In ParsedDocuments, a sparse vector's token has the bytes of its weight's code after it.
void append_code(std::string& token, uint32_t code);
uint32_t take_code(std::string_view& value);

// Calls visit(term, code) for what a source has in a vector field. The code is 0 outside a sparse vector.
// Throws InputError.
void read_vector_terms(const Field& field, std::span<const Leaf> leaves,
                       const std::function<void(std::string_view, uint32_t)>& visit);

}  // namespace warpdex
