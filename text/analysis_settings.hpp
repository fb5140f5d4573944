// The analyzers of one index: the built-in ones and those of its `settings.analysis`.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "text/analyzer.hpp"

namespace warpdex {

class AnalysisSettings {
 public:
  AnalysisSettings() = default;

  // Reads the value of `settings.analysis`. Throws InputError, naming it, for anything unsupported.
  explicit AnalysisSettings(const nlohmann::json& analysis);

  // One of the index's own or else a built-in one. "default" and "default_search" are always there: the
  // first falls back on `standard` and the second on the first.
  [[nodiscard]] Analyzer analyzer(std::string_view name) const;

 private:
  std::map<std::string, Analyzer, std::less<>> analyzers_;
};

}  // namespace warpdex
