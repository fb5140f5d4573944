// Files that name documents for each query: judgments, runs, or bare pairs.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace warpdex {

class PairFile {
 public:
  PairFile() = default;

  // Lines are `query document`, `query [0] document relevance` or those of a TREC run, perhaps under a
  // header. With `only_relevant`, judgments of 0 or less are left out. Throws InputError.
  PairFile(const std::filesystem::path& path, bool only_relevant);

  [[nodiscard]] std::span<const std::string> documents_of(std::string_view query) const {
    const auto found = documents_.find(query);
    return found == documents_.end() ? std::span<const std::string>() : found->second;
  }

  [[nodiscard]] size_t pairs() const { return pairs_; }
  [[nodiscard]] size_t most_for_a_query() const { return most_; }

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> documents_;
  size_t pairs_ = 0;
  size_t most_ = 0;
};

}  // namespace warpdex
