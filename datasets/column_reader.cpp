#include "datasets/column_reader.hpp"

#include <simdjson.h>
#include <warpdex/errors.hpp>

#include <format>

#include "base/ascii.hpp"
#include "datasets/input_reader.hpp"

namespace warpdex {
namespace {

// The member of exactly that name, or else of that name in another case.
std::optional<simdjson::dom::element> member_named(simdjson::dom::object record, std::string_view name) {
  std::optional<simdjson::dom::element> found;
  for (const auto [key, value] : record) {
    if (key == name || (!found && equal_ignoring_case(trim(key), trim(name)))) found = value;
  }
  return found;
}

}  // namespace

TextColumn read_column(const std::filesystem::path& path, const std::string& name,
                       const InputOptions& options) {
  constexpr size_t kBytesAtOnce = size_t{1} << 20;
  InputHints hints;
  hints.known_names = {name};
  InputReader reader(one_input_file(path, options.format), options, hints);
  TextColumn column;
  bool is_there = false;
  std::string first_keys;
  simdjson::dom::parser parser;
  LineCounter lines;
  Records records;
  for (Chunk chunk; reader.next(kBytesAtOnce, chunk);) {
    chunk.decode(records);
    lines.start(chunk, records);
    const auto fail = [&](size_t line, std::string_view cause) {
      throw InputError(std::format("{}: {}", lines.place(chunk, line), cause));
    };
    for (const Fault& fault : records.faults) fail(fault.line, fault.cause);
    for (size_t index = 0; index < records.sources.size(); ++index) {
      simdjson::dom::object record;
      const std::string_view source = records.sources[index];
      if (parser.parse(source.data(), source.size()).get(record) != simdjson::SUCCESS) {
        fail(records.lines[index], "the record is not a valid JSON object");
      }
      if (column.cells.empty()) {
        for (const auto member : record)
          first_keys += std::format("{}[{}]", first_keys.empty() ? "" : ", ", member.key);
      }
      const std::optional<simdjson::dom::element> value = member_named(record, name);
      is_there = is_there || value;
      if (value && (value->is_array() || value->is_object()))
        fail(records.lines[index], std::format("[{}] is not a string", name));
      if (value && value->is_string()) {
        column.cells.push_back(value->get_string().value());
      } else {
        column.cells.push_back(!value || value->is_null() ? "" : simdjson::minify(*value));
      }
    }
  }
  if (column.cells.empty()) throw InputError(path.string() + " has no rows");
  if (!is_there)
    throw InputError(std::format("{} has no column [{}], only {}", path.string(), name, first_keys));
  column.notes = reader.notes();
  return column;
}

}  // namespace warpdex
