#include "cli/pair_file.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <charconv>
#include <format>
#include <fstream>
#include <iterator>
#include <sstream>

#include "datasets/file.hpp"

namespace warpdex {

PairFile::PairFile(const std::filesystem::path& path, bool only_relevant) {
  constexpr size_t kRunColumns = 6;
  std::ifstream lines(path);
  if (!lines) throw_io_error("open", path);
  bool is_first = true;
  size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    std::istringstream text(line.starts_with("\xEF\xBB\xBF") ? line.substr(3) : line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
    if (words.empty()) continue;
    double relevance = 1;
    const std::string& last = words.back();
    const bool is_judgment =
        (words.size() == 3 || words.size() == 4) &&
        std::from_chars(last.data(), last.data() + last.size(), relevance).ec == std::errc{};
    const bool may_be_header = std::exchange(is_first, false);
    if (!is_judgment && words.size() != 2 && words.size() != kRunColumns) {
      if (may_be_header) continue;
      throw InputError(
          std::format("{}:{}: not `query [0] document relevance`, `query document` or a line of a TREC run",
                      path.string(), number));
    }
    if (relevance > 0 || !only_relevant) documents_[words[0]].push_back(words[words.size() < 4 ? 1 : 2]);
  }
  for (auto& [query, documents] : documents_) {
    std::ranges::sort(documents);
    documents.erase(std::ranges::unique(documents).begin(), documents.end());
    pairs_ += documents.size();
    most_ = std::max(most_, documents.size());
  }
}

}  // namespace warpdex
