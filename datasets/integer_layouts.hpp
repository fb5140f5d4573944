// GENIE's files: integers between commas, without a header.
#pragma once

#include <memory>
#include <string_view>

#include "datasets/records.hpp"

namespace warpdex {

// Each line becomes {"row": [...]}, and must be as long as the first one in `head`. An empty cell is a null.
std::unique_ptr<const Layout> rows_layout(std::string_view head);

// Each line becomes {"set": [...]}.
std::unique_ptr<const Layout> sets_layout();

}  // namespace warpdex
