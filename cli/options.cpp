#include "cli/options.hpp"

#include <tbb/global_control.h>

#include <CLI/ExtraValidators.hpp>

#include <cmath>
#include <format>
#include <string_view>

#include "base/numbers.hpp"

namespace warpdex {
namespace {

constexpr int kMostThreads = 4096;
constexpr double kLargestSize = 0x1p62;
constexpr float kGreatestK1 = 1e6F;

std::size_t parse_size(const std::string& option, const std::string& text) {
  const std::string lower = CLI::detail::to_lower(text);
  std::string_view rest = lower;
  double bytes = take_number<double>(rest).value_or(0);
  if (rest.starts_with(' ')) rest.remove_prefix(1);
  if (const auto unit = std::string_view("kmgt").find(rest.empty() ? ' ' : rest[0]);
      unit != std::string_view::npos) {
    bytes *= std::pow(1024.0, unit + 1);
    rest.remove_prefix(rest.substr(1) == "ib" ? 2 : 1);
  }
  const bool in_range = bytes >= 1 && bytes <= kLargestSize;
  if (!in_range || (!rest.empty() && rest != "b")) {
    throw CLI::ValidationError(option, "'" + text + "' is not a size such as 512M or 4G");
  }
  return static_cast<std::size_t>(bytes);
}

void parse_device(const std::string& text, DeviceOptions& options) {
  if (text == "auto" || text == "cpu") {
    options.device = text == "cpu" ? Device::kCpu : Device::kAuto;
    return;
  }
  options.device = Device::kGpu;
  if (text == "gpu") return;
  if (std::string_view rest = text; rest.starts_with("gpu:")) {
    rest.remove_prefix(4);
    options.gpu = take_number<int>(rest).value_or(-1);
    if (options.gpu >= 0 && rest.empty()) return;
  }
  throw CLI::ValidationError("--device", "'" + text + "' is not auto, cpu, gpu or gpu:N");
}

void add_bm25_option(CLI::App& command, const std::string& name, std::optional<float>& value, float greatest,
                     const std::string& help) {
  const auto set = [name, greatest, &value](float given) {
    if (std::isnan(given) || given < 0 || given > greatest) {
      throw CLI::ValidationError(name, std::format("{} is not between 0 and {:.0f}", given, greatest));
    }
    value = given;
  };
  command.add_option_function<float>(name, set, help);
}

void add_threads_option(CLI::App& command, int& threads) {
  const auto set = [&threads](int count) {
    static std::optional<tbb::global_control> limit;  // For the whole process.
    limit.emplace(tbb::global_control::max_allowed_parallelism, count);
    threads = count;
  };
  command.add_option_function<int>("--threads", set, "Worker threads (default: one for each core)")
      ->check(CLI::Range(1, kMostThreads).description(""));
}

}  // namespace

CLI::Option* add_size_option(CLI::App& command, const std::string& name, std::size_t& bytes,
                             const std::string& help) {
  const auto set = [name, &bytes](const std::string& text) { bytes = parse_size(name, text); };
  return command.add_option_function<std::string>(name, set, help)->type_name("SIZE");
}

void add_device_options(CLI::App& command, DeviceOptions& options) {
  const auto set = [&options](const std::string& text) { parse_device(text, options); };
  command.add_option_function<std::string>("--device", set, "auto (the default), cpu, gpu or gpu:N")
      ->type_name("DEVICE");
  add_size_option(command, "--gpu-memory", options.gpu_memory,
                  "The most index to hold on the GPU (default: all that is free)");
  add_threads_option(command, options.threads);
}

void add_bm25_options(CLI::App& command, std::optional<float>& k1, std::optional<float>& b) {
  add_bm25_option(command, "--k1", k1, kGreatestK1, "BM25's term frequency saturation");
  add_bm25_option(command, "--b", b, 1, "BM25's length normalisation, from 0 to 1");
}

}  // namespace warpdex
