// An index in the making. It lies in a hidden folder beside its place, and appears there all at once.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "base/file.hpp"
#include "engine/storage/database.hpp"
#include "engine/storage/manifest.hpp"

namespace warpdex {

class StagedIndex {
 public:
  // Throws InputError unless `target` is absent, an empty folder or, with `replace`, an index and nothing
  // else that no writer has open. Clears away what a killed build of the same target left.
  StagedIndex(const std::filesystem::path& target, bool replace);

  // Removes whatever was not committed.
  ~StagedIndex();
  StagedIndex(const StagedIndex&) = delete;
  StagedIndex& operator=(const StagedIndex&) = delete;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const Database& database() const { return *database_; }

  // The segments must be synced.
  void commit(const Manifest& manifest);

 private:
  // Whether an index is there to be replaced.
  [[nodiscard]] bool check_target() const;

  std::filesystem::path target_;
  bool replace_;
  std::filesystem::path folder_;
  std::optional<File> lock_;  // On the folder, to show that its build is alive.
  std::optional<Database> database_;
  bool owns_folder_ = true;
};

}  // namespace warpdex
