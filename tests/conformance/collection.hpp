// Real titles and texts, with seeded values of every other type, under a mapping that uses every feature.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/corpus.hpp"

namespace warpdex::testing {

struct Collection {
  nlohmann::json definition;  // The body that creates the index.
  std::vector<nlohmann::json> sources;

  // Films from $WARPDEX_DATA or else the pages of CMake's manual. Skips the running test without either.
  static Collection load();

  // With the ids "0", "1" and so on.
  [[nodiscard]] std::vector<Document> documents() const;
};

}  // namespace warpdex::testing
