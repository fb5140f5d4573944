#include "datasets/input_files.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <set>

#include "base/ascii.hpp"

namespace warpdex {
namespace {

namespace fs = std::filesystem;

InputFormat format_of_name(const fs::path& path) {
  static const std::map<std::string, InputFormat> formats = {
      {".jsonl", InputFormat::kJsonLines}, {".ndjson", InputFormat::kJsonLines},
      {".json", InputFormat::kJson},       {".csv", InputFormat::kCsv},
      {".tsv", InputFormat::kTsv},         {".tab", InputFormat::kTsv},
      {".csr", InputFormat::kCsr}};
  const auto found = formats.find(inner_extension(path));
  return found == formats.end() ? InputFormat::kAuto : found->second;
}

bool is_article(const fs::path& path) {
  static const std::set<std::string> extensions = {".md",  ".markdown", ".rst",  ".adoc",
                                                   ".org", ".tex",      ".html", ".htm"};
  return extensions.contains(inner_extension(path));
}

bool starts_with_any(const fs::path& path, std::initializer_list<std::string_view> starts) {
  const std::string name = ascii_lowered(path.string());
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

bool has_records(const fs::path& path) { return format_of_name(path) != InputFormat::kAuto; }

// What lies beside a data set without being part of it.
bool is_companion(const fs::path& path) {
  return !has_records(path) && starts_with_any(path.filename(), {"readme", "license", "_success"});
}

bool is_json(InputFormat format) { return format == InputFormat::kJson || format == InputFormat::kJsonLines; }

std::vector<fs::path> files_under(const fs::path& folder, const fs::path& excluded) {
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    std::error_code absent;
    if (entry->path().filename().string().starts_with('.') ||
        (entry->is_directory() && fs::equivalent(*entry, excluded, absent))) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(*entry);
    }
  }
  std::ranges::sort(files);
  return files;
}

// Those of a folder's files that are to be read for records. None if each file is a document.
std::vector<fs::path> record_files(const fs::path& folder, std::vector<fs::path> paths, InputFormat format) {
  std::erase_if(paths, is_companion);
  const auto is_under = [&](const fs::path& path, std::initializer_list<std::string_view> starts) {
    return starts_with_any(path.lexically_relative(folder), starts);
  };
  const auto keep_if_any = [&](const auto& is_wanted) {
    const bool found = std::ranges::any_of(paths, is_wanted);
    if (found) std::erase_if(paths, std::not_fn(is_wanted));
    return found;
  };
  if (std::ranges::any_of(paths,
                          [&](const fs::path& path) { return is_under(path, {"queries", "qrels"}); })) {
    keep_if_any(
        [&](const fs::path& path) { return has_records(path) && is_under(path, {"corpus", "collection"}); });
  }
  if (format != InputFormat::kAuto) {
    keep_if_any([&](const fs::path& path) {
      return format_of_name(path) == format || (is_json(format) && is_json(format_of_name(path)));
    });
    return paths;
  }
  const auto other = std::ranges::find_if_not(paths, has_records);
  if (other == paths.end()) return paths;
  uintmax_t record_bytes = 0;
  uintmax_t other_bytes = 0;
  for (const fs::path& path : paths) (has_records(path) ? record_bytes : other_bytes) += fs::file_size(path);
  if (record_bytes <= other_bytes) return {};
  throw InputError(std::format(
      "{} has files of records, such as {}, and others, such as {}: give --format jsonl, csv or tsv to read "
      "the records, or --format text to make each file a document",
      folder.string(), std::ranges::find_if(paths, has_records)->filename().string(),
      other->filename().string()));
}

void add_folder(const fs::path& folder, InputFormat format, const fs::path& excluded, bool is_alone,
                InputFiles& list) {
  const std::vector<fs::path> paths = files_under(folder, excluded);
  const std::vector<fs::path> records =
      format == InputFormat::kText ? std::vector<fs::path>() : record_files(folder, paths, format);
  std::vector<fs::path> passed_over;
  for (const fs::path& path : paths) {
    if (records.empty()) {
      list.files.push_back(
          {.path = path, .id = is_alone ? path.lexically_relative(folder) : path.lexically_normal()});
    } else if (std::ranges::binary_search(records, path)) {
      list.files.push_back(
          {.path = path, .format = format == InputFormat::kAuto ? format_of_name(path) : format});
    } else if (!is_companion(path)) {
      passed_over.push_back(path);
    }
  }
  if (passed_over.empty()) return;
  list.notes.push_back(std::format("passed over {} file(s) beside the documents, such as {}",
                                   passed_over.size(), passed_over.front().string()));
}

}  // namespace

std::string inner_extension(const fs::path& path) {
  const std::string last = ascii_lowered(path.extension().string());
  return last == ".gz" || last == ".zst" || last == ".zstd" ? inner_extension(path.stem()) : last;
}

bool can_be_read_again(const std::vector<InputFile>& files) {
  return std::ranges::all_of(files, &InputFile::is_regular);
}

std::vector<InputFile> one_input_file(const fs::path& path, InputFormat format) {
  if (fs::is_directory(path)) throw InputError(std::format("{} is a folder, not a file", path.string()));
  std::vector<InputFile> files = list_input_files({path}, format, {}).files;
  files[0].id.clear();
  return files;
}

InputFiles list_input_files(const std::vector<fs::path>& inputs, InputFormat format,
                            const fs::path& excluded) {
  InputFiles list;
  std::vector<InputFile>& files = list.files;
  try {
    for (const fs::path& input : inputs) {
      if (input != "-" && !fs::exists(input))
        throw IoError(std::format("cannot open {}: No such file or directory", input.string()));
      if (input != "-" && fs::is_directory(input)) {
        add_folder(input, format, excluded, inputs.size() == 1, list);
      } else if (format == InputFormat::kAuto && is_article(input)) {
        files.push_back({.path = input, .id = input.lexically_normal()});
      } else {
        files.push_back(
            {.path = input, .format = format == InputFormat::kAuto ? format_of_name(input) : format});
      }
    }
    for (InputFile& file : files) {
      file.is_regular = file.path != "-" && fs::is_regular_file(file.path);
      if (file.is_regular) file.size = fs::file_size(file.path);
    }
  } catch (const fs::filesystem_error& error) {
    throw IoError(std::format("cannot read under {}: {}", error.path1().string(), error.code().message()));
  }
  return list;
}

}  // namespace warpdex
