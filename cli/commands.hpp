// The program's commands, one to a file. Each adds a subcommand whose callback does the work, and throws
// CLI::ValidationError for misuse (exit status 2) or any other exception for a failure (1).
#pragma once

#include <CLI/App.hpp>

namespace warpdex {}  // namespace warpdex
