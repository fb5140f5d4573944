// Where a command's results go.
#pragma once

#include <warpdex/errors.hpp>

#include <CLI/Error.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace warpdex {

// A file, or standard output for the empty path. The file is made on first use, so that a command that fails
// before then spoils no earlier results.
class Output {
 public:
  explicit Output(std::filesystem::path path) : path_(std::move(path)) {}

  std::ostream& stream() {
    if (path_.empty()) return std::cout;
    if (!file_.is_open()) file_.open(path_, std::ios::binary);
    return file_;
  }

  // Throws IoError if anything could not be written.
  void flush() {
    if (stream().flush()) return;
    throw IoError("cannot write to " + (path_.empty() ? "standard output" : path_.string()) + ": " +
                  std::strerror(errno));
  }

 private:
  std::filesystem::path path_;
  std::ofstream file_;
};

inline void refuse_overwriting(const std::string& option, const std::string& output,
                               std::initializer_list<std::string> inputs) {
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
      throw CLI::ValidationError(option, "it would overwrite " + input);
    }
  }
}

}  // namespace warpdex
