#include "http/log.hpp"

#include <chrono>
#include <cstdio>
#include <format>
#include <string>

#include "text/printable.hpp"

namespace warpdex {
namespace {

void write_line(std::string_view level, std::string_view message) {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const std::string line = std::format("{:%FT%TZ} {} {}\n", now, level, printable(message));
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace

void log_info(std::string_view message) { write_line("INFO", message); }
void log_error(std::string_view message) { write_line("ERROR", message); }

}  // namespace warpdex
