// Reads one column of a table, as text.
#pragma once

#include <warpdex/input.hpp>

#include <filesystem>
#include <string>
#include <vector>

#include "device/string_batch.hpp"

namespace warpdex {

struct TextColumn {
  StringBatch cells;               // For each row that is not blank. A missing value is the empty string.
  std::vector<std::string> notes;  // About whatever was passed over.
};

// The file may be of any format that has records, and `name` in any letter case. Throws an InputError that
// names the file, the line and the cause.
TextColumn read_column(const std::filesystem::path& path, const std::string& name,
                       const InputOptions& options);

}  // namespace warpdex
