// A seeded corpus, both indexed and plain, and seeded requests for it.
#pragma once

#include <memory>
#include <random>

#include "tests/query/reference.hpp"
#include "tests/support/corpus.hpp"

namespace warpdex::testing {

struct WorldShape {
  uint32_t documents = 0;
  uint32_t longest_text = 60;
  size_t segments = 1;
  bool has_deletions = false;
  bool has_arrays = false;
};

class RandomWorld {
 public:
  RandomWorld(uint32_t seed, const WorldShape& shape);

  [[nodiscard]] const Snapshot& snapshot() const { return corpus_->snapshot(); }
  [[nodiscard]] const std::vector<PlainDocument>& documents() const { return documents_; }

  // A sum of distinct terms, and anything at all.
  SearchRequest plain_request();
  SearchRequest any_request();

 private:
  uint32_t below(size_t bound) { return static_cast<uint32_t>(random_() % bound); }
  std::string word();
  std::string tag();
  std::string number();
  std::vector<std::string> distinct_words(uint32_t count);
  Query sum(FieldId field, uint32_t terms);
  Query phrase();
  Query leaf();
  Query tree(uint32_t depth);
  void add_sort(SearchRequest& request);

  std::mt19937 random_;
  std::vector<PlainDocument> documents_;
  std::unique_ptr<Corpus> corpus_;
};

}  // namespace warpdex::testing
