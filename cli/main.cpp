#include <CLI/CLI.hpp>

#include <exception>
#include <iostream>

#include "cli/commands.hpp"
#include "device/runtime.hpp"

namespace {

constexpr int kFailure = 1;
constexpr int kMisuse = 2;

int run(int argc, char** argv) {
  CLI::App app("Exact full-text search on the GPU or the CPU.", "warpdex");
  app.set_version_flag("--version", "warpdex " WARPDEX_VERSION);
  app.require_subcommand(0, 1);
  warpdex::add_index_command(app);
  warpdex::add_info_command(app);
  warpdex::add_check_command(app);
  warpdex::add_search_command(app);
  warpdex::add_serve_command(app);
  warpdex::add_join_command(app);
  warpdex::add_analyze_command(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kMisuse;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kMisuse;
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  warpdex::yield_while_waiting_for_gpu();
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "warpdex: " << error.what() << '\n';
    return kFailure;
  }
}
