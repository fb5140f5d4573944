#include "tests/query/random_world.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "index/mapping/values.hpp"

namespace warpdex::testing {
namespace {

constexpr FieldId kBody = 0;
constexpr FieldId kHeading = 1;
constexpr FieldId kLabel = 2;
constexpr FieldId kNumber = 3;

constexpr std::string_view kDefinition = R"({"mappings": {"properties": {
    "body": {"type": "text"}, "heading": {"type": "text"}, "label": {"type": "keyword"}, "number": {"type": "long"}}}})";

std::string source_of(const PlainDocument& document) {
  const std::array names{"body", "heading", "label", "number"};
  std::string source;
  for (FieldId field = 0; field < names.size(); ++field) {
    std::string values;
    for (const std::string& value : document.values[field]) {
      if (!values.empty()) values += field < kLabel ? " " : R"(",")";
      values += field == kNumber ? std::to_string(decode_integer(value)) : value;
    }
    if (!values.empty())
      source += std::string(source.empty() ? "" : ",") + '"' + names[field] + R"(":[")" + values + R"("])";
  }
  return "{" + source + "}";
}

}  // namespace

RandomWorld::RandomWorld(uint32_t seed, const WorldShape& shape) : random_(seed) {
  std::vector<Document> sources;
  CorpusOptions options{.segments = shape.segments};
  for (uint32_t row = 0; row < shape.documents; ++row) {
    PlainDocument& document = documents_.emplace_back();
    const auto fill = [&](FieldId field, uint32_t count, auto make) {
      for (uint32_t each = 0; each < count; ++each) document.values[field].push_back((this->*make)());
    };
    const auto few = [&] { return shape.has_arrays ? below(4) : below(8) == 0 ? 0U : 1U; };
    fill(kBody, below(1 + below(below(200) == 0 ? 10 * shape.longest_text : shape.longest_text)),
         &RandomWorld::word);
    fill(kHeading, below(4), &RandomWorld::word);
    fill(kLabel, few(), &RandomWorld::tag);
    fill(kNumber, few(), &RandomWorld::number);
    document.id = "d" + std::to_string(row);
    document.is_deleted = shape.has_deletions && below(5) == 0;
    if (document.is_deleted) options.deleted.push_back(document.id);
    sources.push_back({document.id, source_of(document)});
  }
  corpus_ = std::make_unique<Corpus>(kDefinition, std::move(sources), options);
  REQUIRE(corpus_->field("number") == kNumber);
}

// Zipf's law over 3,000 words of five letters' alphabet, so that many are an edit or two apart.
std::string RandomWorld::word() {
  std::string spelled;
  for (auto rank = static_cast<uint32_t>(std::pow(3000, below(10'000) / 1e4)); rank > 0; rank /= 5) {
    spelled += static_cast<char>('a' + rank % 5);
  }
  return spelled;
}

std::string RandomWorld::tag() { return "t" + std::to_string(below(1 + below(40))); }
std::string RandomWorld::number() { return encode_integer(int64_t{below(2000)} - 500); }

std::vector<std::string> RandomWorld::distinct_words(uint32_t count) {
  std::vector<std::string> words;
  while (words.size() < count) {
    if (std::string next = word(); !std::ranges::contains(words, next)) words.push_back(std::move(next));
  }
  return words;
}

Query RandomWorld::sum(FieldId field, uint32_t terms) {
  BoolQuery query;
  for (std::string& term : distinct_words(terms)) query.should.push_back({TermQuery{field, std::move(term)}});
  return {std::move(query)};
}

Query RandomWorld::phrase() {
  PhraseQuery query{.field = kBody, .slots = {}, .slop = below(3) == 0 ? 1 + below(4) : 0};
  const std::vector<std::string> common{"b", "c", "d", "e", "ab"};
  const uint32_t length = 2 + below(2);
  const uint32_t first = below(common.size());
  for (uint32_t slot = 0, position = 0; slot < length; ++slot, position += 1 + below(5) / 4) {
    query.slots.push_back({position, {common[query.slop > 0 ? (first + slot) % common.size() : below(3)]}});
    if (query.slop == 0 && below(4) == 0) query.slots.back().terms = distinct_words(3);
  }
  if (query.slop == 0 && below(4) == 0) {
    query.slots.back().terms = {word().substr(0, 2)};
    query.prefix_expansions = 1 + below(20);
  }
  return {std::move(query)};
}

Query RandomWorld::leaf() {
  const FieldId text = below(3) == 0 ? kHeading : kBody;
  const std::string lower = number();
  const std::string prefix = word().substr(0, 3);
  IdsQuery ids;
  switch (below(16)) {
    case 0:
      return {below(4) == 0 ? Query{MatchNoneQuery{}} : Query{MatchAllQuery{}}};
    case 1:
      return {ExistsQuery{below(4)}};
    case 2:
      for (uint32_t count = below(300); count > 0; --count)
        ids.ids.push_back("d" + std::to_string(below(documents_.size() + 9)));
      return {std::move(ids)};
    case 3:
      return {TermSetQuery{kLabel, {tag()}}};
    case 4:
      return {TermSetQuery{text, distinct_words(below(20))}};
    case 5:
      return {TermRangeQuery{kNumber, lower, encode_integer(decode_integer(lower) + (1 << below(12)))}};
    case 6:
      return {TermRangeQuery{text, prefix, prefix + "z"}};
    case 7:
      return {
          WildcardQuery{text, prefix.substr(1) + (below(2) == 0 ? "*" : "?") + word().substr(0, 2) + "*"}};
    case 8:
      return {SynonymQuery{text, distinct_words(3)}};
    case 9:
      // Alone in a group, as sums would merge its terms with their like.
      return {DisMaxQuery{{{FuzzyQuery{text, word(), below(3), below(2), 1 + below(12), below(2) == 0}}}}};
    case 10:
    case 11:
      return phrase();
    default:
      return {DisMaxQuery{{sum(text, 1 + below(4))}}};
  }
}

Query RandomWorld::tree(uint32_t depth) {
  const auto some = [&](uint32_t most) {
    std::vector<Query> clauses;
    for (uint32_t count = below(most + 1); count > 0; --count) clauses.push_back(tree(depth - 1));
    return clauses;
  };
  Query query;
  const uint32_t kind = depth == 0 ? 0 : below(10);
  if (kind < 3) {
    query = leaf();
  } else if (kind == 3) {
    query.node = ConstantScoreQuery{{tree(depth - 1)}};
  } else if (kind == 4) {
    query.node = DisMaxQuery{some(3), static_cast<float>(below(3)) / 2};
  } else {
    // Likewise, so that sums are rounded where the reference rounds them.
    query.node = DisMaxQuery{{{BoolQuery{some(1), some(1), some(3), some(1), below(3) == 0 ? below(3) : 0}}}};
  }
  if (below(4) == 0) query.boost = std::array{0.0F, 0.25F, 2.0F, 0x1p20F}[below(4)];
  return query;
}

SearchRequest RandomWorld::plain_request() {
  SearchRequest request;
  request.query = sum(kBody, below(10) == 0 ? 20 + below(280) : 1 + below(7));
  request.k = std::array{1U, 3U, 10U, 10U, 10U, 100U, 1000U, 2000U}[below(8)];
  return request;
}

void RandomWorld::add_sort(SearchRequest& request) {
  const bool pages = below(3) == 0;
  for (uint32_t count = 1 + below(3); count > 0; --count) {
    const auto by = std::array{SortKey::By::kScore, SortKey::By::kRow, SortKey::By::kField,
                               SortKey::By::kField}[below(4)];
    const bool descending = below(4) == 0 ? by != SortKey::By::kScore : by == SortKey::By::kScore;
    const FieldId field = below(3) == 0 ? kLabel : kNumber;
    request.sort.push_back({by, field, descending, below(4) == 0 ? !descending : descending, below(4) == 0});
    if (!pages) continue;
    request.after.push_back(by == SortKey::By::kScore ? SortValue(static_cast<float>(below(3)))
                            : by == SortKey::By::kRow ? SortValue(Row{below(documents_.size())})
                            : below(6) == 0           ? SortValue()
                                                      : SortValue(field == kLabel ? tag() : number()));
  }
  request.track_scores = below(3) == 0;
}

SearchRequest RandomWorld::any_request() {
  SearchRequest request;
  request.query = below(4) == 0 ? plain_request().query : tree(3);
  request.k = std::array{0U, 1U, 10U, 10U, 50U, 600U}[below(6)];
  request.count_up_to = std::array<uint64_t, 4>{0, 1, 500, kCountAll}[below(4)];
  if (below(6) == 0) request.minimum_score = static_cast<float>(below(6)) / 2;
  if (below(3) == 0) add_sort(request);
  if (below(4) == 0) {
    const uint32_t size = 1 + below(50);
    const auto order = static_cast<TermsAggregation::Order>(size % 4);
    request.aggregations = {
        TermsAggregation{kLabel, size},
        TermsAggregation{kNumber},
        TermsAggregation{kNumber, size, order},
        RangesAggregation{kNumber, {{"", number()}, {number(), number()}, {number(), {}}}},
        HistogramAggregation{kNumber, 1.0 + below(300)},
        StatsAggregation{kNumber}};
  }
  return request;
}

}  // namespace warpdex::testing
