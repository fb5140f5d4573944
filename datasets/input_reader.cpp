#include "datasets/input_reader.hpp"

#include <warpdex/errors.hpp>

#include <format>

#include "base/ascii.hpp"
#include "datasets/integer_layouts.hpp"
#include "datasets/simple_layouts.hpp"
#include "datasets/tables/column_survey.hpp"
#include "datasets/tables/table.hpp"

namespace warpdex {
namespace {

constexpr size_t kHeadBytes = size_t{256} << 10;

// A pipe cannot be read twice, so its first rows have to speak for the rest.
constexpr size_t kSurveyBytes = size_t{4} << 20;

// Whether at least half of the lines have a tab after something else.
bool has_tabs(std::string_view head) {
  size_t with = 0;
  size_t without = 0;
  while (!head.empty()) {
    const std::string_view line = trim(take_line(head));
    if (!line.empty()) ++(line.contains('\t') ? with : without);
  }
  return with > 0 && with >= without;
}

bool starts_as_json(std::string_view head) {
  head = trim(head);
  if (head.starts_with('[')) head = trim(head.substr(1));
  return head == "]" || (head.starts_with('{') && trim(head.substr(1)).find_first_of("\"}") == 0);
}

// Its action lines would pass for documents.
void check_is_not_bulk(const std::string& name, std::string_view head) {
  head = trim(head);
  std::string first(take_line(head));
  std::erase_if(first, is_ascii_space);
  for (const std::string action : {R"({"index":{)", R"({"create":{)"}) {
    if (first != action + "}}" && !(first.starts_with(action + "\"_") && first.ends_with("}}"))) continue;
    throw InputError(
        name + " is the body of a _bulk request: send it to warpdex serve, or take out its action lines");
  }
}

void check_is_text(const std::string& name, std::string_view head) {
  constexpr size_t kTarMagic = 257;
  const bool is_tar =
      head.size() > kTarMagic && head[kTarMagic - 1] == '\0' && head.substr(kTarMagic).starts_with("ustar");
  if (head.starts_with("PK\3\4") || head.starts_with("PAR1") || head.starts_with("%PDF-") ||
      head.starts_with("BZh9") ||
      head.starts_with("\xFD"
                       "7zXZ") ||
      head.starts_with("\xD0\xCF\x11\xE0") || is_tar) {
    throw InputError(name + " is not text: unpack it, or export it as CSV or JSON Lines");
  }
  if (head.substr(0, 4).contains('\0')) {
    throw InputError(name + " is not UTF-8 text; if it is UTF-16, give --encoding utf-16le or utf-16be");
  }
}

}  // namespace

InputReader::InputReader(std::vector<InputFile> files, InputOptions options, InputHints hints)
    : files_(std::move(files)), options_(std::move(options)), hints_(std::move(hints)) {
  check_encoding(options_.encoding);
}

bool InputReader::next(size_t size, Chunk& chunk) {
  constexpr size_t kMostFiles = 256;
  while (!(chunks_ && chunks_->next(size, chunk)) && !(matrix_ && matrix_->next(size, chunk))) {
    chunks_.reset();
    matrix_.reset();
    if (next_file_ == files_.size()) return false;
    if (files_[next_file_].id.empty()) {
      open(files_[next_file_++]);
      continue;
    }
    chunk = {};
    chunk.encoding = options_.encoding;
    for (; next_file_ < files_.size() && !files_[next_file_].id.empty() && chunk.size < size &&
           chunk.files.size() < kMostFiles;
         ++next_file_) {
      chunk.files.push_back({.path = files_[next_file_].path, .id = files_[next_file_].id});
      chunk.stored_size = chunk.size += files_[next_file_].size;
    }
    break;
  }
  return true;
}

std::shared_ptr<TextStream> InputReader::open_stream(const InputFile& file) const {
  auto stream = std::make_shared<TextStream>(File::open_input(file.path), options_.encoding);
  check_is_text(stream->file().path(), stream->peek(kHeadBytes));
  stream->mend_line_ends();
  return stream;
}

void InputReader::open(const InputFile& file) {
  if (file.format == InputFormat::kCsr) {
    matrix_.emplace(File::open_input(file.path));
    return;
  }
  std::shared_ptr<TextStream> stream = open_stream(file);
  const std::string_view head = stream->peek(kHeadBytes);
  const std::string name = stream->file().path();
  InputFormat format = file.format;
  std::optional<char> separator;
  if (format == InputFormat::kTsv && !head.contains('\t')) {
    separator = separator_after_ids(head);
    if (hints_.lines_by_default) format = InputFormat::kAuto;
  }
  if (format == InputFormat::kAuto) {
    format = starts_as_json(head) ? InputFormat::kJson
             : has_tabs(head)     ? InputFormat::kTsv
                                  : InputFormat::kText;
    if (format == InputFormat::kText && !separator) separator = separator_in_header(head);
    if (format == InputFormat::kText && !separator && !hints_.lines_by_default &&
        inner_extension(file.path) != ".txt" && !trim(head).empty()) {
      throw InputError(
          std::format("cannot tell the format of {}: give --format jsonl, json, csv, tsv or text", name));
    }
  }
  if (separator || format == InputFormat::kCsv || format == InputFormat::kTsv) {
    open_table(file, std::move(stream), separator.value_or(format == InputFormat::kCsv ? ',' : '\t'));
  } else if (format == InputFormat::kRows || format == InputFormat::kSets) {
    chunks_.emplace(stream, format == InputFormat::kRows ? rows_layout(head) : sets_layout(), 0);
  } else if (format == InputFormat::kText) {
    chunks_.emplace(stream, lines_layout(), 0);
  } else {
    check_is_not_bulk(name, head);
    chunks_.emplace(stream, json_layout(head), 0);
  }
}

void InputReader::open_table(const InputFile& file, std::shared_ptr<TextStream> stream, char separator) {
  const std::string name = stream->file().path();
  // Errors of the stream name the file already, and these do not.
  const auto naming_file = [&](const auto& step) {
    try {
      return step();
    } catch (const InputError& error) {
      throw InputError(std::format("{}: {}", name, error.what()));
    }
  };
  const std::string_view head = stream->peek(kHeadBytes);
  const auto table = std::make_shared<Table>(naming_file(
      [&] { return find_table_shape(head, head.size() < kHeadBytes, separator, hints_.known_names); }));
  const TableShape& shape = table->shape();
  stream->skip(shape.data_offset);
  std::vector<std::string> notes = shape.notes;

  ColumnSurvey survey(shape, options_,
                      [&](std::string_view column) { return hints_.is_typed && hints_.is_typed(column); });
  Records seen;
  seen.line_count = shape.data_line + 1;
  const auto look_at = [&](std::string_view text) {
    table->for_each_row(text, seen, [&](Table::Row row, size_t line) { survey.add(row, line); });
    seen.faults.clear();
  };
  if (survey.is_open() && file.is_regular) {
    const std::shared_ptr<TextStream> again = open_stream(file);
    again->skip(shape.data_offset);
    ChunkReader chunks(again, table, 0);
    for (Chunk chunk; survey.is_open() && chunks.next(kHeadBytes, chunk);) look_at(chunk.text);
  } else if (survey.is_open()) {
    const std::string_view rows = stream->peek(kSurveyBytes);
    look_at(rows.substr(0, rows.size() < kSurveyBytes ? rows.size() : table->cut(rows)));
  }
  table->set_readings(naming_file([&] { return survey.decide(notes); }));
  for (const std::string& note : notes) notes_.push_back(std::format("{}: {}", name, note));
  chunks_.emplace(std::move(stream), table, shape.data_line);
}

std::string LineCounter::place(const Chunk& chunk, size_t line) const {
  if (!chunk.files.empty()) return chunk.files[line].path;
  return std::format("{}, line {}", chunk.file->path().string(), line_in_file(line) + 1);
}

}  // namespace warpdex
