// Builds an index from files.
#pragma once

#include <warpdex/input.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace warpdex {

struct BuildProgress {
  std::uint64_t documents = 0;
  std::uint64_t bytes = 0;        // Of the input as it is stored, so before decompression.
  std::uint64_t total_bytes = 0;  // 0 if unknown.
};

struct BuildOptions {
  std::string preset = {};    // "anserini", or empty.
  std::string mapping = {};   // JSON: {"settings": ..., "mappings": ...}, or `mappings` alone.
  std::string analyzer = {};  // For text fields that name none.
  std::optional<float> k1 = {};
  std::optional<float> b = {};
  bool positions = true;
  bool store = true;  // An index that does not store its documents is read-only.

  InputOptions input = {};
  std::string id_field = {};  // Empty for `_id`, `id` or `docno`, and else the document's position from 0.
  bool skip_bad_records = false;

  bool replace = false;    // Whether an index that is already there may go.
  std::size_t memory = 0;  // 0 for 7.5 GB, or half of what the machine has if that is less.
  int threads = 0;         // 0 for every core.

  // Called often, by one thread at a time, and once more just before the index appears. It may throw, to
  // call the build off.
  std::function<void(const BuildProgress&)> on_progress = nullptr;
};

struct BuildReport {
  std::uint64_t documents = 0;
  std::uint64_t duplicates = 0;  // Left out, because a later document had the same id.
  std::uint64_t skipped = 0;
  std::uint64_t input_bytes = 0;
  std::size_t segments = 0;

  // For the user to see: the first skipped records, and whatever was passed over or read in another way than
  // they might expect.
  std::vector<std::string> notes;

  std::vector<std::pair<std::string, double>> phase_seconds;
};

// Each input is a file, a folder, or "-" for standard input. The index appears at `path` whole and synced, or
// not at all. Bad input throws an InputError that names the file, the line and the cause.
BuildReport build_index(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& path,
                        const BuildOptions& options = {});

}  // namespace warpdex
