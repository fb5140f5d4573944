#include "cli/pair_file.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>
#include <limits>

#include "base/ascii.hpp"
#include "base/numbers.hpp"
#include "datasets/records.hpp"
#include "datasets/text_stream.hpp"

namespace warpdex {
namespace {

// R and spreadsheets may put each in quotes.
std::vector<std::string_view> cells_of(std::string_view line) {
  std::vector<std::string_view> cells = split(trim_blanks(line), ' ');
  for (std::string_view& cell : cells) {
    if (cell.size() > 2 && cell.starts_with('"') && cell.ends_with('"'))
      cell = cell.substr(1, cell.size() - 2);
  }
  return cells;
}

}  // namespace

PairFile::PairFile(const std::filesystem::path& path, bool only_relevant) {
  constexpr size_t kRunColumns = 6;
  std::string text = read_text(File::open(path), std::numeric_limits<size_t>::max());
  std::ranges::replace_if(text, [](char byte) { return byte == '\t' || byte == '\r'; }, ' ');
  bool is_first = true;
  size_t columns = 0;
  size_t number = 1;
  for (std::string_view rest = text; !rest.empty(); ++number) {
    const std::vector<std::string_view> words = cells_of(take_line(rest));
    if (words.empty()) continue;
    const std::optional<double> relevance =
        words.size() == 3 || words.size() == 4 ? to_finite<double>(words.back()) : std::nullopt;
    // A digit marks a query's id, so that line is a judgment gone wrong.
    const bool may_be_header =
        std::exchange(is_first, false) && std::ranges::none_of(words[0], is_ascii_digit);
    if (!relevance && words.size() != 2 && words.size() != kRunColumns) {
      if (may_be_header) continue;
      throw InputError(
          std::format("{}:{}: not `query [0] document relevance`, `query document` or a line of a TREC run",
                      path.string(), number));
    }
    if (const size_t before = std::exchange(columns, words.size()); before != 0 && before != columns) {
      throw InputError(std::format("{}:{}: {} columns, where the lines before have {}", path.string(), number,
                                   columns, before));
    }
    if (relevance.value_or(1) > 0 || !only_relevant)
      documents_[std::string(words[0])].emplace_back(words[words.size() < 4 ? 1 : 2]);
  }
  for (auto& [query, documents] : documents_) {
    std::ranges::sort(documents);
    documents.erase(std::ranges::unique(documents).begin(), documents.end());
    pairs_ += documents.size();
    most_ = std::max(most_, documents.size());
  }
}

}  // namespace warpdex
