// libFuzzer's entry points. The first argument is a folder for the corpus, named after its target.
#include <warpdex/errors.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/fuzz/targets.hpp"

namespace {

warpdex::testing::FuzzTarget& chosen_target() {
  static auto& target = *new warpdex::testing::FuzzTarget;  // It may use threads that end before it would.
  return target;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::filesystem::path corpus = *count > 1 ? (*arguments)[1] : "";
  for (const auto& [name, make] : warpdex::testing::kFuzzTargets) {
    if (!std::ranges::contains(corpus, name)) continue;
    chosen_target() = make();
    if (std::filesystem::is_regular_file(corpus)) return 0;
    std::filesystem::create_directories(corpus);
    for (size_t seed = 0; seed < chosen_target().seeds.size(); ++seed)
      std::ofstream(corpus / ("seed-" + std::to_string(seed)), std::ios::binary)
          << chosen_target().seeds[seed];
    return 0;
  }
  std::cerr << "the first argument is a folder, or a file in one, that has the name of a target\n";
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) try {
  chosen_target().run({bytes, size});
  return 0;
} catch (const warpdex::Error&) {
  return 0;
}
// NOLINTEND(readability-identifier-naming)
