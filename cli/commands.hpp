// The program's commands, one to a file. Each adds a subcommand whose callback does the work, and throws
// CLI::ValidationError for misuse (exit status 2) or any other exception for a failure (1).
#pragma once

#include <CLI/App.hpp>

namespace warpdex {

void add_index_command(CLI::App& app);
void add_info_command(CLI::App& app);
void add_check_command(CLI::App& app);
void add_search_command(CLI::App& app);
void add_serve_command(CLI::App& app);
void add_join_command(CLI::App& app);
void add_analyze_command(CLI::App& app);

}  // namespace warpdex
