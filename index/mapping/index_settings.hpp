// The part of an index's `settings` that fields refer to.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "index/mapping/field.hpp"
#include "text/analysis_settings.hpp"

namespace warpdex {

class IndexSettings {
 public:
  // Keys may be nested or dotted, under `index` or not. Throws InputError for unsupported ones.
  explicit IndexSettings(const nlohmann::json& settings);

  // Nested, and without the level `index`.
  [[nodiscard]] const nlohmann::json& json() const { return json_; }
  [[nodiscard]] const AnalysisSettings& analysis() const { return analysis_; }

  // The field that a definition such as {"type": "text", "analyzer": "english"} describes, less its
  // sub-fields.
  [[nodiscard]] Field make_field(const std::string& name, const nlohmann::json& definition) const;

 private:
  nlohmann::json json_;
  AnalysisSettings analysis_;
  std::map<std::string, Similarity> similarities_;
  bool positions_ = true;  // Whether text has them unless its `index_options` say otherwise.
};

}  // namespace warpdex
