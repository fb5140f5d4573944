#include <catch2/catch_test_macros.hpp>
#include <warpdex/warpdex.hpp>

#include <algorithm>
#include <atomic>

#include "tests/support/temporary_folder.hpp"

namespace warpdex {

TEST_CASE("A shard scores queries of every kind as the whole index does", "[engine][shard]") {
  const testing::TemporaryFolder folder;
  const std::vector paths{folder / "first", folder / "second"};
  Index whole = Index::create(folder / "whole");
  const auto put = [&](Index part, std::string_view id, std::string_view document) {
    part.put(id, document);
    whole.put(id, document);
  };
  put(Index::create(paths[0]), "a", R"({"text": "red fox"})");
  put(Index::create(paths[1]), "b", R"({"text": "red red dog"})");

  const std::vector<AnyQuery> queries{"red dog", JsonQuery{R"({"prefix": {"text": "d"}})"}, JsonQuery{"1"}};
  Hits expected;
  whole.search(queries, {.k = 1}, expected);
  Hits hits;
  std::atomic<bool> has_finished = false;
  const auto note = [&](size_t done) {
    if (done == queries.size()) has_finished = true;
  };
  const Index shard = Index::open_shard(paths, 1);
  shard.search(queries, {.k = 1, .on_progress = note}, hits);
  CHECK(has_finished);
  CHECK(std::ranges::equal(hits.arrays().rows, std::array{1, 1, -1}));
  CHECK(std::ranges::equal(hits.arrays().scores, expected.arrays().scores));
  CHECK(hits.document(0, 0) == whole.document("b"));
  CHECK_FALSE(hits.failure(2).empty());
  CHECK(shard.search("fox").count(0) == 0);
  CHECK_THROWS_AS(shard.search_json("{}"), InputError);
  CHECK_THROWS_AS(Index::open_shard(std::vector{paths[0], paths[0]}, 0), InputError);
}

TEST_CASE("Products pass over empty rows and zeros", "[engine][shard]") {
  const std::vector<int64_t> starts{0, 0, 2, 3, 4};
  const std::vector<uint32_t> columns{1, 7, 7, 1};
  const std::vector<double> values{3, 4, 100, 0};
  const MatrixView matrix{starts, columns, values};
  std::vector<double> found;
  const auto sink = [&](std::span<const RowProduct> products) {
    for (const RowProduct& each : products)
      found.insert(found.end(), {1.0 * each.left, 1.0 * each.right, each.value});
  };
  top_products(matrix, matrix, {.k = 5, .threshold = 25}, sink);
  CHECK(found == std::vector<double>{1, 2, 400, 2, 2, 10'000, 2, 1, 400});
  CHECK_THROWS_AS(top_products({std::span(starts).first(2), columns, values}, matrix, {}, sink), InputError);
}

}  // namespace warpdex
