// How one field is indexed.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "index/mapping/dates.hpp"
#include "index/mapping/similarity.hpp"
#include "text/analyzer.hpp"

namespace warpdex {

// A field's place in Mapping::fields(). Fields are only ever appended, so it never changes.
using FieldId = uint32_t;

enum class FieldType : uint8_t { kText, kKeyword, kInteger, kFloat, kBoolean, kDate, kSparse, kRow, kSet };

struct Field {
  std::string name;  // A dotted path.
  FieldType type = FieldType::kText;
  std::string type_name;  // As declared: "long", "short", "float"...
  bool indexed = true;    // Otherwise its values are only in the source, and it cannot be searched.
  bool guessed = false;   // Its type came from a value that this process saw, and from no template.

  // Where in a source its values are: its own path or, for a sub-field, its parent's. A joined field has
  // instead the top-level keys whose values, with newlines between them, make its one value.
  std::vector<std::string> source_paths;
  bool joined = false;

  // For text.
  Analyzer analyzer;
  Analyzer search_analyzer;
  Similarity similarity;
  bool positions = false;
  uint32_t position_gap = 100;  // Between an array's values.

  // For the other types.
  uint32_t ignore_above = std::numeric_limits<uint32_t>::max();  // A keyword's length, in UTF-16 units.
  uint32_t bits = 64;                                            // Of an integer or a float.
  bool coerce = true;  // Whether a number may come as a string, and an integer with a fraction.
  bool ignore_malformed = false;
  DateFormat date_format;
  std::optional<std::string> null_value;  // Indexed in place of a null.

  // Text has norms, a vector has only its postings, and every other type has a column.
  [[nodiscard]] bool is_vector() const { return type >= FieldType::kSparse; }
  [[nodiscard]] bool has_column() const { return type != FieldType::kText && !is_vector(); }
};

}  // namespace warpdex
