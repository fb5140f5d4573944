// Public collections that are not part of the checkout.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <filesystem>

namespace warpdex::testing {

inline std::filesystem::path data_folder() {
  const char* folder = std::getenv("WARPDEX_DATA");
  return folder != nullptr ? folder : "../shared/data";
}

// Reports the running test as skipped if the file is absent.
inline std::filesystem::path data_path(const std::filesystem::path& name) {
  std::filesystem::path path = data_folder() / name;
  if (!std::filesystem::exists(path)) SKIP(path << " is absent");
  return path;
}

}  // namespace warpdex::testing
