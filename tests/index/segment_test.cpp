#include "index/segment.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <warpdex/errors.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <format>
#include <map>
#include <random>
#include <set>

#include "index/column.hpp"
#include "index/mapping/values.hpp"
#include "index/postings.hpp"
#include "index/segment_check.hpp"
#include "index/segment_format.hpp"
#include "index/writing/document_batch.hpp"
#include "index/writing/merge.hpp"
#include "index/writing/segment_writer.hpp"
#include "tests/support/corpus.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex {
namespace {

using Catch::Matchers::ContainsSubstring;
using testing::Corpus;

constexpr std::string_view kDefinition = R"({"mappings": {"properties": {
    "body": {"type": "text", "analyzer": "english"},
    "title": {"type": "text", "index_options": "freqs", "fields": {"raw": {"type": "keyword"}}},
    "tags": {"type": "keyword"}, "sizes": {"type": "long"}, "price": {"type": "double"}}}})";

// Term -> document -> positions.
using Lists = std::map<std::string, std::map<uint32_t, std::vector<uint32_t>>>;

Lists lists_of(const SegmentField& field) {
  Lists lists;
  for (uint32_t ordinal = 0; ordinal < field.terms.size(); ++ordinal) {
    std::vector<uint32_t> documents;
    std::vector<uint32_t> frequencies;
    std::vector<uint32_t> positions;
    const TermEntry entry = field.entries[ordinal];
    decode_postings({field.postings.all().data() + entry.offset, entry.count}, documents, frequencies);
    decode_positions(frequencies, field.positions.all().data() + field.position_offsets[ordinal], positions);
    auto& list = lists[std::string(field.terms[ordinal])];
    auto next = positions.begin();
    for (size_t i = 0; i < documents.size(); next += frequencies[i++]) {
      list[documents[i]].assign(next, next + frequencies[i]);
    }
  }
  return lists;
}

std::vector<std::string> column_of(const SegmentField& field, uint32_t document) {
  std::vector<std::string> terms;
  for_each_ordinal(field, document, [&](uint32_t ordinal) { terms.emplace_back(field.terms[ordinal]); });
  return terms;
}

std::string random_text(std::mt19937& random, size_t most_words) {
  std::string text;
  for (size_t words = random() % (most_words + 1); words > 0; --words) {
    const size_t rank = random() % (size_t{1} << random() % 16);
    text += rank == 1 ? "the " : std::format("{}{} ", std::string(rank % 31, 'w'), rank);
  }
  return text;
}

std::vector<testing::Document> random_documents(size_t count) {
  std::mt19937 random(count);
  std::vector<std::string> sources;
  while (sources.size() < count) {
    const auto sometimes = [&](const std::string& value) { return random() % 4 == 0 ? "null" : value; };
    std::string source = R"({"body": )" + sometimes('"' + random_text(random, 30) + '"');
    source += R"(, "title": )" + sometimes('"' + random_text(random, 3) + '"');
    source += R"(, "tags": )" + sometimes(std::format(R"(["t{}", "u", "u"])", random() % 50));
    source += R"(, "sizes": )" + sometimes(std::format("[5, {}]", random() % 9));
    sources.push_back(source + std::format(R"(, "price": {}.5}})", random() % 5000));
  }
  return testing::numbered(sources);
}

std::string_view bytes_of(const Segment& segment) {
  const std::span<const std::byte> bytes = segment.bytes().unchecked();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

const Segment& only_segment(const Corpus& corpus) { return *corpus.snapshot().segments()[0].segment; }

TEST_CASE("a segment holds what analysing each text by itself gives", "[index]") {
  std::mt19937 random(1);
  std::vector<std::string> texts(9000);
  for (std::string& text : texts) text = random_text(random, 12);
  const Corpus corpus(R"({"mappings": {"properties": {"text": {"type": "text", "analyzer": "english"}}}})",
                      testing::numbered_texts(texts));
  const SegmentField& field = *only_segment(corpus).field(0);

  Lists expected;
  std::vector<uint8_t> norms;
  Tokens tokens;
  for (uint32_t document = 0; document < texts.size(); ++document) {
    corpus.mapping().field(0).analyzer.analyze(texts[document], tokens);
    for (size_t i = 0; i < tokens.size(); ++i)
      expected[std::string(tokens.term(i))][document].push_back(tokens.position(i));
    norms.push_back(norm_of_length(static_cast<uint32_t>(tokens.size())));
  }
  CHECK((lists_of(field) == expected));
  CHECK(std::ranges::equal(field.norms.slice(0, norms.size()), norms));
  CHECK(field.terms.find("absent") == std::nullopt);
  CHECK(field.terms.lower_bound(field.terms[7]) == 7);
  CHECK(corpus.snapshot().find("8999") == 8999);
  check_segment(corpus.mapping(), only_segment(corpus));
}

TEST_CASE("arrays leave a gap in positions and fill columns in order", "[index]") {
  const Corpus corpus(
      kDefinition,
      testing::numbered(
          {R"({"body": ["red the", "fox"], "tags": ["b", "a", "b"], "sizes": [7, -2, 7], "price": 1.5})",
           R"({"body": "the", "tags": []})", "{}"}));
  const auto field = [&](std::string_view name) { return only_segment(corpus).field(corpus.field(name)); };
  CHECK(lists_of(*field("body")) == Lists{{"fox", {{0, {102}}}}, {"red", {{0, {0}}}}});
  CHECK(field("body")->statistics == FieldStatistics{.documents = 1, .tokens = 2, .postings = 2});
  CHECK(field("body")->present[0] == 0b011);
  CHECK(column_of(*field("tags"), 0) == std::vector<std::string>{"a", "b"});
  CHECK(column_of(*field("sizes"), 0) ==
        std::vector{encode_integer(-2), encode_integer(7), encode_integer(7)});
  CHECK(column_of(*field("price"), 0) == std::vector{encode_float(1.5)});
  CHECK(column_of(*field("price"), 1).empty());
  CHECK(field("price")->ordinal_starts.empty());
  CHECK(field("title") == nullptr);
}

TEST_CASE("a word 70,000 times in a document is counted exactly", "[index]") {
  std::string text;
  for (int i = 0; i < 70'000; ++i) text += "fox ";
  const Corpus corpus("{}", testing::numbered_texts({text}));
  const std::vector<uint32_t> positions = lists_of(*only_segment(corpus).field(0))["fox"][0];
  REQUIRE(positions.size() == 70'000);
  CHECK(positions.back() == 69'999);
}

TEST_CASE("a segment's bytes do not depend on the number of threads", "[index]") {
  const auto documents = random_documents(9000);
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 5);
  const auto build = [&](int threads) {
    return tbb::task_arena(threads).execute(
        [&] { return std::string(bytes_of(only_segment(Corpus(kDefinition, documents)))); });
  };
  CHECK((build(1) == build(5)));
}

TEST_CASE("deletions and merges leave what a fresh build of the live documents has", "[index]") {
  const auto documents = random_documents(6000);
  std::vector<std::string> deleted;
  std::vector<testing::Document> live;
  for (size_t row = 0; row < documents.size(); ++row) {
    if (row % 3 == 1 && row < 4000) {
      deleted.push_back(documents[row].id);
    } else {
      live.push_back(documents[row]);
    }
  }
  const Corpus corpus(kDefinition, documents, {.segments = 3, .deleted = deleted});
  const Corpus fresh(kDefinition, live);
  CHECK(corpus.snapshot().documents() == live.size());
  CHECK(corpus.snapshot().find("1") == std::nullopt);
  CHECK(corpus.snapshot().id(5000) == "5000");
  for (FieldId id = 0; id < corpus.mapping().fields().size(); ++id) {
    CHECK(corpus.snapshot().statistics(id) == fresh.snapshot().statistics(id));
    std::map<std::string_view, int64_t> excess;
    for (const LiveSegment& each : corpus.snapshot().segments()) {
      const SegmentField& field = *each.segment->field(id);
      for (uint32_t ordinal = 0; ordinal < field.terms.size(); ++ordinal) {
        excess[field.terms[ordinal]] +=
            field.entries[ordinal].count - (each.deletions ? each.deletions->with_term(id, ordinal) : 0);
      }
    }
    const SegmentField& field = *only_segment(fresh).field(id);
    for (uint32_t ordinal = 0; ordinal < field.terms.size(); ++ordinal)
      excess[field.terms[ordinal]] -= field.entries[ordinal].count;
    CHECK(std::ranges::all_of(excess, [](const auto& term) { return term.second == 0; }));
  }
  const auto merged = merge_segments(corpus.mapping(), corpus.snapshot().segments());
  CHECK((bytes_of(*merged) == bytes_of(only_segment(fresh))));
  check_segment(corpus.mapping(), *merged);
}

TEST_CASE("deletions made in steps equal those made at once, and survive being stored", "[index]") {
  const Corpus corpus(kDefinition, random_documents(12000));
  const Segment& segment = only_segment(corpus);
  std::vector<DeletedDocument> all;
  all.reserve(segment.documents());
  for (uint32_t document = 0; document < segment.documents(); ++document)
    all.push_back({document, corpus.source(document)});
  std::shared_ptr<const Deletions> steps;
  for (size_t first = 0; first < all.size(); first += 1000) {  // Each step repeats some of the one before.
    const size_t repeated = first == 0 ? 0 : 10;
    steps = std::make_shared<const Deletions>(segment, corpus.mapping(), steps.get(),
                                              std::span(all).subspan(first - repeated, 1000 + repeated));
  }
  const Deletions stored(segment, steps->serialize());
  CHECK((stored.serialize() == Deletions(segment, corpus.mapping(), nullptr, all).serialize()));
  CHECK(stored.count() == 12000);
  CHECK(stored.of_field(0) == segment.field(0)->statistics);
  CHECK(steps->with_term(0, 0) == segment.field(0)->entries[0].count);
  CHECK_THROWS_AS(Deletions(segment, steps->serialize().substr(0, 100)), CorruptIndexError);
  CHECK(merge_segments(corpus.mapping(), {{{corpus.snapshot().segments()[0].segment, steps}}})->documents() ==
        0);
}

TEST_CASE("the last of the documents with one id wins, as if the others had never been there", "[index]") {
  DocumentBatch batch(std::make_shared<const Mapping>());
  for (int i = 0; i < 20'000; ++i) batch.add("a", R"({"text": "old"})");
  batch.add("b", R"({"text": "other"})");
  batch.add("a", R"({"text": "new"})");
  const Corpus fresh("{}", {{"b", R"({"text": "other"})"}, {"a", R"({"text": "new"})"}});
  CHECK((bytes_of(*batch.build({})) == bytes_of(only_segment(fresh))));
}

TEST_CASE("damage to a segment's file is an error that names it", "[index]") {
  const testing::TemporaryFolder folder;
  const Corpus corpus(kDefinition, random_documents(2000));
  CHECK((bytes_of(*save_segment(only_segment(corpus), folder / "good")) == bytes_of(only_segment(corpus))));
  const std::string good = testing::read_file(folder / "good");
  const auto check = [&](std::string_view bytes) {
    check_segment(corpus.mapping(), *Segment::open(folder.write("copy", bytes)));
  };
  check(good);

  std::vector<size_t> places = {good.size() - 1};
  for (size_t place = 0; place < good.size(); place += place < sizeof(SegmentHeader) ? 1 : 20'011)
    places.push_back(place);
  for (const size_t place : places) {
    std::string bad = good;
    bad[place] ^= 1;
    CHECK_THROWS_WITH(check(bad), ContainsSubstring((folder / "copy").string()));
  }
  for (const size_t size : {size_t{0}, size_t{40}, good.size() / 2, good.size() - 8}) {
    CHECK_THROWS_AS(check(good.substr(0, size)), CorruptIndexError);
  }
  std::string newer = good;
  newer[offsetof(SegmentHeader, version)] = kSegmentVersion + 1;
  CHECK_THROWS_AS(check(newer), IndexTooNewError);
}

}  // namespace
}  // namespace warpdex
