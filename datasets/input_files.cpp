#include "datasets/input_files.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "datasets/ascii.hpp"

namespace warpdex {
namespace {

namespace fs = std::filesystem;

InputFormat format_of_name(const fs::path& path) {
  static const std::map<std::string, InputFormat> formats = {
      {".jsonl", InputFormat::kJsonLines}, {".ndjson", InputFormat::kJsonLines},
      {".json", InputFormat::kJson},       {".csv", InputFormat::kCsv},
      {".tsv", InputFormat::kTsv},         {".tab", InputFormat::kTsv}};
  const auto found = formats.find(inner_extension(path));
  return found == formats.end() ? InputFormat::kAuto : found->second;
}

bool is_article(const fs::path& path) {
  static const std::set<std::string> extensions = {".md",  ".markdown", ".rst",  ".adoc",
                                                   ".org", ".tex",      ".html", ".htm"};
  return extensions.contains(inner_extension(path));
}

// What lies beside a data set without being part of it.
bool is_companion(const fs::path& path) {
  const std::string name = ascii_lowered(path.filename().string());
  return name.starts_with("readme") || name.starts_with("license") || name.starts_with("_success");
}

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

void add_folder(const fs::path& folder, InputFormat format, const fs::path& excluded, bool is_alone,
                std::vector<InputFile>& files) {
  std::vector<fs::path> paths = files_under(folder, excluded);
  const auto has_records = [](const fs::path& path) { return format_of_name(path) != InputFormat::kAuto; };
  const auto corpus = std::ranges::find_if(paths, [&](const fs::path& path) {
    return path.lexically_relative(folder).string().starts_with("corpus.") && has_records(path);
  });
  bool are_records = format != InputFormat::kText;
  if (are_records && corpus != paths.end()) {
    paths = {*corpus};
  } else if (format == InputFormat::kAuto) {
    are_records = std::ranges::any_of(paths, has_records) &&
                  std::ranges::all_of(
                      paths, [&](const fs::path& path) { return has_records(path) || is_companion(path); });
  }
  for (const fs::path& path : paths) {
    if (!are_records) {
      files.push_back(
          {.path = path, .id = is_alone ? path.lexically_relative(folder) : path.lexically_normal()});
    } else if (has_records(path) || !is_companion(path)) {
      files.push_back({.path = path, .format = format == InputFormat::kAuto ? format_of_name(path) : format});
    }
  }
}

}  // namespace

std::string inner_extension(const fs::path& path) {
  const std::string last = ascii_lowered(path.extension().string());
  return last == ".gz" || last == ".zst" || last == ".zstd" ? inner_extension(path.stem()) : last;
}

std::vector<InputFile> list_input_files(const std::vector<fs::path>& inputs, InputFormat format,
                                        const fs::path& excluded) {
  std::vector<InputFile> files;
  try {
    for (const fs::path& input : inputs) {
      if (input != "-" && !fs::exists(input))
        throw IoError(std::format("cannot open {}: No such file or directory", input.string()));
      if (input != "-" && fs::is_directory(input)) {
        add_folder(input, format, excluded, inputs.size() == 1, files);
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
  return files;
}

}  // namespace warpdex
