#include <catch2/catch_test_macros.hpp>
#include <numeric>

#include "device/ellpack.hpp"
#include "device/view_2d.hpp"

namespace warpdex {
namespace {

TEST_CASE("a row-major Ellpack pads its rows and grows", "[device]") {
  Ellpack<int> matrix;
  matrix.reset(3);
  CHECK(matrix.push_back(std::array{1, 2}) == 0);
  CHECK(matrix.push_back(std::array{3, 4, 5}) == 1);
  CHECK(std::vector(matrix.values().begin(), matrix.values().end()) == std::vector{1, 2, 0, 3, 4, 5});

  const std::array elsewhere{9, 8, 7, 6, 5, 4};
  CHECK(matrix.view().moved_to(elsewhere.data())(1, 1) == 5);
  matrix.reset(2);
  CHECK(matrix.size() == 0);
}

TEST_CASE("a column-major Ellpack starts each column at a multiple of a warp", "[device]") {
  Ellpack<int, Major::kColumn> matrix;
  matrix.reset(2, 33);
  matrix.push_back(std::array{1});
  matrix.push_back(std::array{2, 3});
  CHECK(matrix.view().rows == 64);
  CHECK(matrix.values()[1] == 2);
  CHECK(matrix.values()[65] == 3);
  CHECK(matrix.view()(0, 1) == 0);
}

TEST_CASE("a 2-D view steps by its pitch", "[device]") {
  std::vector<int> values(12);
  std::ranges::iota(values, 0);
  const HostView2d<int> pitched{values.data(), 3, 2, 4};
  CHECK(pitched(2, 1) == 9);
  CHECK(pitched.slice(1, 2)(0, 1) == 5);
  CHECK(HostView2d<int>{values.data(), 4, 3}(1, 0) == 3);
}

}  // namespace
}  // namespace warpdex
