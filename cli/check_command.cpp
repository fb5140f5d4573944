#include <iostream>

#include "cli/commands.hpp"
#include "engine/storage/index_folder.hpp"

namespace warpdex {

void add_check_command(CLI::App& app) {
  const auto path = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("check", "Verify an index's checksums and structure");
  command.add_option("INDEX", *path, "The index's folder")->required();
  command.callback([path] {
    check_index(IndexFolder::open(*path, Access::kReadOnly));
    std::cout << *path << " is sound\n";
  });
}

}  // namespace warpdex
