#include <sys/resource.h>
#include <unistd.h>
#include <warpdex/build.hpp>
#include <warpdex/errors.hpp>

#include <CLI/CLI.hpp>

#include <atomic>
#include <csignal>
#include <format>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/figures.hpp"
#include "cli/options.hpp"
#include "cli/progress_bar.hpp"
#include "datasets/text_stream.hpp"
#include "query/language/json_text.hpp"
#include "text/printable.hpp"

namespace warpdex {
namespace {

struct IndexArguments {
  std::vector<std::string> inputs;
  std::string output;
  std::string mapping_file;
  BuildOptions options;
  DeviceOptions device;
  bool timings = false;
};

std::atomic<bool> interrupted = false;

std::atomic<unsigned> grace_seconds = 0;

// Lets the build remove its files. The alarm ends one that is stuck waiting for input.
extern "C" void interrupt(int /*signal*/) {
  if (!interrupted.exchange(true)) alarm(grace_seconds);
}

void catch_interruptions(const std::vector<std::string>& inputs) {
  const bool may_wait = std::ranges::any_of(inputs, [](const std::string& input) {
    std::error_code ignored;
    return input == "-" || std::filesystem::is_other(input, ignored);
  });
  grace_seconds = may_wait ? 3 : 30;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void stop_if_interrupted() {
  if (interrupted) throw Error("interrupted, and nothing was changed");
}

std::string read_mapping(const std::string& path) {
  constexpr std::size_t kMostBytes = std::size_t{4} << 20;
  std::string text = read_text(File::open(path), kMostBytes);
  try {
    static_cast<void>(parse_json(text));
  } catch (const InputError& error) {
    throw InputError(std::format("{}: {}", path, error.what()));
  }
  return text;
}

BuildReport build(IndexArguments& arguments) {
  BuildOptions& options = arguments.options;
  options.threads = arguments.device.threads;
  if (!arguments.mapping_file.empty()) options.mapping = read_mapping(arguments.mapping_file);
  ProgressBar bar;
  options.on_progress = [&](const BuildProgress& progress) {
    stop_if_interrupted();
    bar.show(progress);
  };
  catch_interruptions(arguments.inputs);
  try {
    return build_index({arguments.inputs.begin(), arguments.inputs.end()}, arguments.output, options);
  } catch (const InputError& error) {
    stop_if_interrupted();  // The same signal may have cut a pipe short.
    throw InputError(printable(error.what()));
  }
}

void print_timings(const BuildReport& report) {
  for (const auto& [name, time] : report.phase_seconds)
    std::cerr << std::format("{:8.3f} s  {}\n", time, name);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::cerr << std::format("{:>10}  peak memory\n",
                           readable_size(1024 * static_cast<double>(usage.ru_maxrss)));
}

void run_index(IndexArguments& arguments) {
  const auto start = std::chrono::steady_clock::now();
  const BuildReport report = build(arguments);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  for (const std::string& note : report.notes) std::cerr << "note: " << printable(note) << '\n';
  if (arguments.device.device == Device::kGpu) std::cerr << "note: an index is always built on the CPU\n";
  if (arguments.timings) print_timings(report);
  const auto counted = [](std::uint64_t count, std::string_view noun) {
    return std::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
  };
  std::cerr << std::format("Indexed {} ({}) into {} in {:.2f} s", counted(report.documents, "document"),
                           readable_size(static_cast<double>(report.input_bytes)), arguments.output, seconds);
  if (report.duplicates > 0) std::cerr << "; replaced " << counted(report.duplicates, "duplicate id");
  if (report.skipped > 0) std::cerr << "; skipped " << counted(report.skipped, "bad record");
  std::cerr << '\n';
}

}  // namespace

void add_index_command(CLI::App& app) {
  const auto arguments = std::make_shared<IndexArguments>();
  BuildOptions& options = arguments->options;
  CLI::App& command = *app.add_subcommand("index", "Build an index from files");
  command.add_option("INPUT", arguments->inputs, "Files, plain or compressed; folders; - for standard input")
      ->required();
  command.add_option("-o,--output", arguments->output, "The folder to make")->required();
  command.add_option("--preset", options.preset, "English, k1=0.9, b=0.4, title and text as one field")
      ->check(CLI::IsMember({"anserini"}));
  command.add_option("--mapping", arguments->mapping_file,
                     "A JSON file with OpenSearch's settings and mappings");
  command.add_option("--analyzer", options.analyzer, "For text fields that name none (default: standard)");
  add_bm25_options(command, options.k1, options.b);
  command.add_flag("!--no-positions", options.positions, "Leave out what phrase queries need");
  command.add_flag("!--no-store", options.store,
                   "Leave out the documents themselves; the index is then read-only");
  command.add_option("--id-field", options.id_field,
                     "The key or column that has the ids (default: _id, id or docno)");
  add_choice(command, "--format", options.input.format,
             {{"jsonl", InputFormat::kJsonLines},
              {"json", InputFormat::kJson},
              {"csv", InputFormat::kCsv},
              {"tsv", InputFormat::kTsv},
              {"text", InputFormat::kText},
              {"csr", InputFormat::kCsr},
              {"rows", InputFormat::kRows},
              {"sets", InputFormat::kSets}},
             "Default: by each file's name");
  command.add_option("--encoding", options.input.encoding, "Such as windows-1252 (default: UTF-8)");
  add_choice(command, "--date-order", options.input.date_order,
             {{"dmy", DateOrder::kDayFirst}, {"mdy", DateOrder::kMonthFirst}},
             "For input whose dates, like 01/02/2024, do not show it");
  add_choice(command, "--decimal", options.input.decimal_mark,
             {{"point", DecimalMark::kPoint}, {"comma", DecimalMark::kComma}},
             "For a table whose numbers, like 1.234, do not show it");
  add_choice(command, "--on-error", options.skip_bad_records, {{"stop", false}, {"skip", true}},
             "What a bad record does (default: stop)");
  command.add_flag("--force", options.replace, "Replace an index that is already there");
  add_size_option(command, "--memory", options.memory,
                  "The most to use (default: 7.5 GB, or half of the machine's)");
  add_device_options(command, arguments->device);
  command.add_flag("--timings", arguments->timings, "Show how long each phase took, and the peak memory");
  command.callback([arguments] { run_index(*arguments); });
}

}  // namespace warpdex
