#include "text/stop_words.hpp"

namespace warpdex {

StopWords::StopWords(std::vector<std::string> words) : slots_(size_t{1} << kSlotBits) {
  for (std::string& word : words) {
    if (word.size() < kKeyBytes) {
      const std::string padded = word + std::string(sizeof(uint64_t), ' ');
      const uint64_t key = key_of(std::string_view(padded).substr(0, word.size()));
      if (uint64_t& slot = slots_[slot_of(key)]; slot == 0) {
        slot = key;
        continue;
      }
    }
    others_.push_back(std::move(word));
  }
  std::ranges::sort(others_);
}

bool StopWords::is_among_others(std::string_view term) const {
  return std::ranges::binary_search(others_, term);
}

std::vector<std::string> StopWords::english() {
  return {"a",   "an",    "and",  "are",   "as",    "at",   "be",   "but", "by",  "for",  "if",
          "in",  "into",  "is",   "it",    "no",    "not",  "of",   "on",  "or",  "such", "that",
          "the", "their", "then", "there", "these", "they", "this", "to",  "was", "will", "with"};
}

}  // namespace warpdex
