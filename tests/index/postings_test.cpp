#include "index/postings.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "index/field_lists.hpp"
#include "index/writing/postings_writer.hpp"
#include "tests/support/corpus.hpp"

namespace warpdex {
namespace {

struct Sample {
  std::vector<uint32_t> documents;
  std::vector<uint32_t> frequencies;
  std::vector<uint32_t> positions;
  std::vector<uint32_t> words{7};  // So that the list does not start aligned by luck.
  std::vector<uint32_t> position_words;
  uint32_t offset = 0;

  Sample(uint32_t count, uint32_t widest_gap) {
    std::mt19937 random(count + widest_gap);
    uint32_t next = 0;
    for (uint32_t index = 0; index < count; ++index) {
      next += random() % widest_gap;
      documents.push_back(next++);
      frequencies.push_back(index == 200 ? 70'000 : 1 + (random() % 4 == 0 ? random() % 9 : 0));
      for (uint32_t each = 0; each < frequencies.back(); ++each) positions.push_back(each * 3 + index % 3);
    }
    offset = append_postings(documents, frequencies, words);
    append_positions(frequencies, positions, position_words);
    words.resize(words.size() + kReadAheadWords);
    position_words.resize(position_words.size() + kReadAheadWords);
  }

  [[nodiscard]] PostingList list() const {
    return {words.data() + offset, static_cast<uint32_t>(documents.size())};
  }
};

TEST_CASE("postings and positions read back whole and one at a time", "[index]") {
  const Sample sample(GENERATE(1, 2, 127, 128, 129, 256, 700), GENERATE(1, 3, 300, 20'000));
  const PostingList list = sample.list();
  REQUIRE(is_well_formed(sample.words, sample.offset, list.count, kSegmentDocumentLimit));
  REQUIRE(are_well_formed_positions(sample.position_words, 0, list));

  std::vector<uint32_t> documents;
  std::vector<uint32_t> frequencies;
  std::vector<uint32_t> positions;
  decode_postings(list, documents, frequencies);
  decode_positions(frequencies, sample.position_words.data(), positions);
  CHECK(documents == sample.documents);
  CHECK(frequencies == sample.frequencies);
  CHECK(positions == sample.positions);

  positions.clear();
  for (const uint32_t document : documents) {
    const uint32_t at = list.seek(document);
    const PostingBlock block = list.block(at);
    const Positions own = Positions::of(sample.position_words.data(), at, block, block.find(document));
    for (uint32_t index = 0; index < own.count; ++index) positions.push_back(own[index]);
    if (document > 0 && !std::ranges::binary_search(documents, document - 1)) {
      REQUIRE(block.find(document - 1) == kNotFound);
    }
  }
  CHECK(positions == sample.positions);
  CHECK(list.seek(documents.back() + 1) == list.blocks());
}

TEST_CASE("a damaged list is either refused or safe to read", "[index]") {
  Sample sample(GENERATE(5, 140), 300);
  const uint32_t limit = sample.documents.back() + 1;
  uint32_t refused = 0;
  for (size_t bit = size_t{sample.offset} * 32; bit < (sample.words.size() - kReadAheadWords) * 32; ++bit) {
    sample.words[bit / 32] ^= 1U << bit % 32;
    if (is_well_formed(sample.words, sample.offset, sample.list().count, limit)) {
      uint32_t highest = 0;
      sample.list().for_each([&](uint32_t document, uint32_t) { highest = std::max(highest, document); });
      REQUIRE(highest < limit);
    } else {
      ++refused;
    }
    sample.words[bit / 32] ^= 1U << bit % 32;
  }
  CHECK(refused > 0);
}

}  // namespace
}  // namespace warpdex

TEST_CASE("a list that threads share out gets a filter that misses no posting", "[index]") {
  constexpr uint32_t kDocuments = 50'000;
  std::vector<std::string> texts;
  texts.reserve(kDocuments);
  for (uint32_t document = 0; document < kDocuments; ++document)
    texts.emplace_back(std::string_view("x x x ").substr(0, document * 7 % 11 % 4 * 2));
  const warpdex::testing::Corpus corpus("{}", warpdex::testing::numbered_texts(texts));
  const warpdex::Segment& segment = *corpus.snapshot().segments()[0].segment;
  const warpdex::FieldLists lists(segment, *segment.field(corpus.field("text")));
  const warpdex::TermList list = lists.list(0).list;
  REQUIRE(list.blocks() > warpdex::kBlocksForThreads);
  uint32_t wrong = 0;
  for (uint32_t document = 0; document < kDocuments; ++document)
    wrong += list.class_bound(document) != texts[document].size() / 2 ? 1 : 0;
  CHECK(wrong == 0);
}
