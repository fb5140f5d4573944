// JSON, and plain lines.
#pragma once

#include <memory>
#include <string_view>

#include "datasets/records.hpp"

namespace warpdex {

// An object on each line, an array of objects, or objects that each take several lines, as `head`, the start
// of the file, shows. A bare NaN, which Python writes for a missing value, becomes null.
std::unique_ptr<const Layout> json_layout(std::string_view head);

// Each line that is not blank becomes {"text": ...}.
std::unique_ptr<const Layout> lines_layout();

}  // namespace warpdex
