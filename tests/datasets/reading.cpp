#include "tests/datasets/reading.hpp"

#include <warpdex/errors.hpp>

#include <catch2/catch_test_macros.hpp>

#include "datasets/input_reader.hpp"

namespace warpdex::testing {
namespace {

void add_line(std::string& lines, std::string line, const std::string& folder) {
  for (size_t at = 0; (at = line.find(folder)) != std::string::npos;) line.erase(at, folder.size());
  lines += line + "\n";
}

}  // namespace

ReadOutcome read_inputs(const TemporaryFolder& folder, const std::vector<std::string>& names,
                        const InputOptions& options, size_t chunk_bytes) {
  const std::string prefix = folder / "";
  std::vector<std::filesystem::path> paths;
  paths.reserve(names.size());
  for (const std::string& name : names) paths.push_back(folder / name);
  ReadOutcome outcome;
  try {
    const InputFiles list = list_input_files(paths, options.format, {});
    InputReader reader(list.files, options, {.is_typed = [](std::string_view) { return true; }});
    LineCounter lines;
    Records records;
    for (Chunk chunk; reader.next(chunk_bytes, chunk);) {
      chunk.decode(records);
      lines.start(chunk, records);
      for (size_t index = 0; index < records.sources.size(); ++index) {
        add_line(outcome.records, std::string(records.sources[index]), prefix);
      }
      for (const Fault& fault : records.faults) {
        add_line(outcome.errors, lines.place(chunk, fault.line) + ": " + fault.cause, prefix);
      }
    }
    for (const std::string& note : list.notes) add_line(outcome.notes, note, prefix);
    for (const std::string& note : reader.notes()) add_line(outcome.notes, note, prefix);
  } catch (const Error& error) {
    add_line(outcome.errors, error.what(), prefix);
  }
  return outcome;
}

ReadOutcome read_saved(const std::string& name, std::string_view contents, const InputOptions& options) {
  const TemporaryFolder folder;
  folder.write(name, contents);
  ReadOutcome whole = read_inputs(folder, {name}, options);
  for (const size_t chunk_bytes : {1, 7, 64}) {
    const ReadOutcome pieces = read_inputs(folder, {name}, options, chunk_bytes);
    CHECK(pieces.errors == whole.errors);
    if (whole.errors.empty()) CHECK(pieces.records == whole.records);
  }
  return whole;
}

}  // namespace warpdex::testing
