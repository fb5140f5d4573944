#include "query/language/vector_parser.hpp"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "index/mapping/values.hpp"
#include "index/mapping/vector_terms.hpp"
#include "query/language/field_queries.hpp"
#include "query/vector_queries.hpp"

namespace warpdex {
namespace {

using nlohmann::json;

float read_weight(const Field& field, std::string_view token, const json& weight) {
  const double value = weight.is_number() ? weight.get<double>() : std::numeric_limits<double>::quiet_NaN();
  check_weight(field.name, token, value);
  return static_cast<float>(value);
}

int64_t read_integer(const json& value) {
  if (value.type() == json::value_t::number_integer) return value.get<int64_t>();
  const std::string text = scalar_text(value, "values");
  const std::optional<int64_t> integer = exact_integer(text);
  if (!integer) throw InputError(bracketed(text) + " in a row is not a 64-bit integer");
  return *integer;
}

VectorQuery::Range read_dimension(const json& value, uint64_t radius) {
  using Limits = std::numeric_limits<int64_t>;
  if (value.is_null()) return {.least = 1, .most = 0};
  const std::span<const json> ends = one_or_many(value);
  if (value.is_array() && ends.size() != 2) throw ParsingError("a dimension's range is [least, most]");
  VectorQuery::Range range{read_integer(ends.front()), read_integer(ends.back())};
  if (range.least > range.most) throw InputError("the range " + value.dump() + " ends before it starts");
  if (__builtin_sub_overflow(range.least, radius, &range.least)) range.least = Limits::min();
  if (__builtin_add_overflow(range.most, radius, &range.most)) range.most = Limits::max();
  return range;
}

Query spent(const FieldQueries& field, const VectorQuery& vector) {
  Query query = vector_query(field.context().mapping(), field.id(), vector);
  field.context().spend(std::get<BoolQuery>(query.node).should.size());
  return query;
}

bool is_of_type(const FieldQueries& field, FieldType type) {
  return field.field() != nullptr && field.field()->type == type;
}

}  // namespace

VectorQuery read_vector(const Field& field, const json& vector, uint64_t radius) {
  const bool is_row = field.type == FieldType::kRow;
  if (field.type == FieldType::kSparse ? !vector.is_object()
      : is_row                         ? !vector.is_array()
                                       : !vector.is_structured()) {
    throw ParsingError(
        std::format("the {} field [{}] is searched with {}", field.type_name, field.name,
                    field.type == FieldType::kSparse ? "an object of tokens and weights" : "an array"));
  }
  if (radius > 0 && !is_row) throw InputError("a radius is only for an [integer_row] field");
  VectorQuery query;
  for (auto each = vector.begin(); each != vector.end(); ++each) {
    if (is_row) {
      query.ranges.push_back(read_dimension(*each, radius));
    } else if (vector.is_array()) {
      query.tokens.push_back(scalar_text(*each, "values"));
    } else {
      query.tokens.push_back(each.key());
      query.weights.push_back(read_weight(field, each.key(), *each));
    }
  }
  return query;
}

Query read_sparse_query(QueryContext& context, const std::string& field, std::string_view key,
                        JsonOptions& options) {
  for (const std::string_view of_model : {"inference_id", "model_id", "query_text", "query", "analyzer"}) {
    if (options.find(of_model) == nullptr) continue;
    options.refuse(of_model,
                   std::format("needs a model, and Warpdex runs none: send the weights as [{}]", key));
  }
  options.expect("prune", "false");
  const json& weights = options.require(key);
  const FieldQueries queries(context, field);
  if (!is_of_type(queries, FieldType::kSparse)) return queries.unsuitable("a sparse vector");
  return spent(queries, read_vector(*queries.field(), weights));
}

Query read_rank_feature(QueryContext& context, JsonOptions& options) {
  const std::string path = scalar_text(options.require("field"), "field");
  if (options.find("linear") == nullptr)
    throw ParsingError("[rank_feature] supports only the function [linear]");
  for (size_t dot = path.find('.'); dot != std::string::npos; dot = path.find('.', dot + 1)) {
    const FieldQueries queries(context, std::string_view(path).substr(0, dot));
    if (is_of_type(queries, FieldType::kSparse)) return queries.term(path.substr(dot + 1));
  }
  return FieldQueries(context, path).unsuitable("[rank_feature]");
}

Query read_match_count(QueryContext& context, JsonOptions& options) {
  const FieldQueries queries(context, scalar_text(options.require("field"), "field"));
  const json& values = options.require("values");
  const json* weights = options.find("weights");
  const uint32_t radius = options.count("radius").value_or(0);
  const uint32_t minimum = options.count("minimum_count", 1).value_or(1);
  if (!is_of_type(queries, FieldType::kRow) && !is_of_type(queries, FieldType::kSet))
    return queries.unsuitable("[match_count]");
  VectorQuery vector = read_vector(*queries.field(), values, radius);
  vector.minimum_count = minimum;
  for (const json& weight : weights == nullptr ? std::span<const json>() : one_or_many(*weights)) {
    vector.weights.push_back(read_weight(*queries.field(), std::to_string(vector.weights.size()), weight));
  }
  return spent(queries, vector);
}

}  // namespace warpdex
