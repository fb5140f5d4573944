// Builds small indexes in a folder of their own.
#pragma once

#include <warpdex/warpdex.hpp>

#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {

inline Index open_on_cpu(const std::filesystem::path& path, bool writable = false) {
  return Index::open(path, {.device = {.device = Device::kCpu}, .writable = writable});
}

// Those of the hits of a `_search`, each with a space after it.
inline std::string ids_found(const Index& index, std::string_view body) {
  const auto response = nlohmann::json::parse(index.search_json(body));
  std::string ids;
  for (const auto& hit : response.at("hits").at("hits")) ids += hit.at("_id").get<std::string>() + " ";
  return ids;
}

inline std::string joined_notes(const BuildReport& report) {
  std::string notes;
  for (const std::string& note : report.notes) notes += note + "\n";
  return notes;
}

struct BuildSite {
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  BuildReport build(std::string_view contents, BuildOptions options = {},
                    std::string_view name = "in.jsonl") const {
    options.replace = true;
    return build_index({folder.write(name, contents)}, index, options);
  }

  [[nodiscard]] std::string found(std::string_view body) const { return ids_found(open_on_cpu(index), body); }

  [[nodiscard]] std::set<std::string> entries() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
      names.insert(entry.path().filename());
    return names;
  }

  TemporaryFolder folder;
  std::filesystem::path index = folder / "index";
};

}  // namespace warpdex::testing
