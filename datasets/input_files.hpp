// Which files a list of inputs stands for, and what their names say about them.
#pragma once

#include <warpdex/input.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace warpdex {

struct InputFile {
  std::filesystem::path path;               // "-" for standard input.
  InputFormat format = InputFormat::kAuto;  // kAuto if its contents have to tell.
  std::string id = {};                      // Set if the whole file is one document.
  std::uint64_t size = 0;
  bool is_regular = false;
};

struct InputFiles {
  std::vector<InputFile> files;
  std::vector<std::string> notes;  // About files that were passed over.
};

// A folder stands for its corpus if it has queries or judgments too (BEIR, MS MARCO), for its files of
// records if it has no others but the likes of a README (Pyserini), and otherwise for all its files, each a
// document. Hidden files and the folder `excluded` are left out. Throws IoError for an input that is not
// there, and InputError for a folder that could be meant either way.
InputFiles list_input_files(const std::vector<std::filesystem::path>& inputs, InputFormat format,
                            const std::filesystem::path& excluded);

// Whether none is a pipe or the like.
bool can_be_read_again(const std::vector<InputFile>& files);

// A file of records, such as queries. Throws InputError for a folder.
std::vector<InputFile> one_input_file(const std::filesystem::path& path, InputFormat format);

// In lower case, without any .gz or .zst after it.
std::string inner_extension(const std::filesystem::path& path);

}  // namespace warpdex
