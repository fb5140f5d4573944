// Reads inputs as the builder does, and spells out what came of them.
#pragma once

#include <warpdex/input.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {

// Messages name files without their folder.
struct ReadOutcome {
  std::string records;  // A line for each.
  std::string errors;   // A line for each bad record, and one for whatever ended the reading.
  std::string notes;
};

inline constexpr size_t kWholeFile = size_t{1} << 20;

ReadOutcome read_inputs(const TemporaryFolder& folder, const std::vector<std::string>& names,
                        const InputOptions& options = {}, size_t chunk_bytes = kWholeFile);

// Checks too that the size of chunks makes no difference.
ReadOutcome read_saved(const std::string& name, std::string_view contents, const InputOptions& options = {});

}  // namespace warpdex::testing
