#include <warpdex/errors.hpp>
#include <warpdex/join.hpp>
#include <warpdex/limits.hpp>

#include <CLI/ExtraValidators.hpp>
#include <charconv>
#include <chrono>
#include <format>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "datasets/column_reader.hpp"

namespace warpdex {
namespace {

struct JoinCommand {
  std::string left;
  std::string right;
  std::string column;
  std::string right_column;
  std::string output;
  InputOptions input;
  JoinOptions options;
  bool keep_case = false;
};

// A spreadsheet would run a cell that starts as a formula does, and takes one after an apostrophe for text.
void append_cell(std::string_view text, std::string& line) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  const bool could_run = text.find_first_of("\t\r") == 0 ||
                         (first != std::string_view::npos && text.find_first_of("=+-@") == first);
  const bool needs_quotes = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  line += needs_quotes ? ",\"" : ",";
  if (could_run) line += '\'';
  for (size_t quote = 0; (quote = text.find('"')) != std::string_view::npos; text.remove_prefix(quote + 1)) {
    line.append(text.substr(0, quote + 1)) += '"';
  }
  line += text;
  if (needs_quotes) line += '"';
}

struct JoinedColumn {
  JoinedColumn(const std::string& path, const std::string& name, const InputOptions& options)
      : column(read_column(path, name, options)) {
    for (const std::string& note : column.notes) std::cerr << "note: " << note << '\n';
    for (size_t row = 0; row < column.cells.size(); ++row) strings.push_back(column.cells[row]);
  }

  TextColumn column;
  std::vector<std::string_view> strings;
};

void run_join_command(JoinCommand& command) {
  const auto started = std::chrono::steady_clock::now();
  refuse_overwriting("-o", command.output, {command.left, command.right});
  command.options.ignore_case = !command.keep_case;
  const JoinedColumn left(command.left, command.column, command.input);
  std::optional<JoinedColumn> other;
  if (!command.right.empty()) {
    other.emplace(command.right, command.right_column.empty() ? command.column : command.right_column,
                  command.input);
  }
  const JoinedColumn& right = other ? *other : left;

  Output output(command.output);
  std::string text = "left_row,right_row,score,left,right\n";
  uint64_t count = 0;
  const auto write = [&](std::span<const JoinedPair> pairs) {
    for (const JoinedPair& pair : pairs) {
      std::array<char, 96> numbers{};
      char* end = std::to_chars(numbers.data(), &numbers[10], pair.left).ptr;
      *end++ = ',';
      end = std::to_chars(end, &numbers[21], pair.right).ptr;
      *end++ = ',';
      text.append(numbers.data(),
                  std::to_chars(end, numbers.end(), pair.score, std::chars_format::fixed).ptr);
      append_cell(left.strings[pair.left], text);
      append_cell(right.strings[pair.right], text);
      text += '\n';
    }
    count += pairs.size();
    output.stream() << text;
    output.flush();
    text.clear();
  };
  const Device device = other ? join(left.strings, right.strings, command.options, write)
                              : self_join(left.strings, command.options, write);
  write({});
  std::cerr << std::format("{} pairs for {} rows in {:.3f} s on the {}\n", count, left.strings.size(),
                           std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count(),
                           device == Device::kGpu ? "GPU" : "CPU");
}

}  // namespace

void add_join_command(CLI::App& app) {
  const auto given = std::make_shared<JoinCommand>();
  JoinOptions& options = given->options;
  CLI::App& command = *app.add_subcommand("join", "Find the similar strings of two tables, or of one");
  command.add_option("left", given->left, "A table: CSV, TSV or JSON")->required()->type_name("FILE");
  CLI::Option* right =
      command.add_option("right", given->right, "Another (default: the other rows of the first)")
          ->type_name("FILE");
  command.add_option("--on", given->column, "The column to compare")->required()->type_name("COLUMN");
  command.add_option("--right-on", given->right_column, "The right table's, if it has another name")
      ->type_name("COLUMN")
      ->needs(right);
  add_choice(command, "--measure", options.measure,
             {{"cosine", Measure::kCosine}, {"jaccard", Measure::kJaccard}, {"edit", Measure::kEdit}},
             "TF-IDF cosine (default) or Jaccard of n-grams, or 1 - edits / the longer length");
  command.add_option("--min", options.minimum, "The least score")
      ->check(CLI::PositiveNumber.description("") & CLI::Range(0.0, 1.0).description(""));
  command.add_option("-k", options.k, "The most pairs for a left row (default: 5, or all with --min)")
      ->check(CLI::Range(int64_t{0}, int64_t{limits::kHits}).description(""));
  command.add_option("--ngram", options.gram_length, "Characters in an n-gram (default: 3)")
      ->check(CLI::Range(size_t{1}, limits::kGramLength).description(""));
  command.add_flag("--keep-case", given->keep_case, "Tell capitals from small letters");
  command.add_option("-o,--output", given->output, "Where the CSV goes (default: standard output)")
      ->type_name("FILE");
  command.add_option("--encoding", given->input.encoding, "That of the tables, if it is not UTF-8")
      ->type_name("NAME");
  add_choice(command, "--format", given->input.format,
             {{"csv", InputFormat::kCsv},
              {"tsv", InputFormat::kTsv},
              {"jsonl", InputFormat::kJsonLines},
              {"json", InputFormat::kJson}},
             "That of the tables (default: by their names)");
  add_device_options(command, options.device);
  command.callback([given] { run_join_command(*given); });
}

}  // namespace warpdex
