#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/support/program.hpp"

namespace warpdex::testing {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("The program prints its version and help on request", "[cli]") {
  CHECK(run_program({"--version"}).out == "warpdex " WARPDEX_VERSION "\n");
  const Outcome help = run_program({"--help"});
  CHECK(help.status == 0);
  CHECK_THAT(help.out, ContainsSubstring("--version"));
}

TEST_CASE("Misuse ends with status 2 and a message on standard error", "[cli]") {
  CHECK(run_program({}).status == 2);
  const Outcome unknown = run_program({"frobnicate"});
  CHECK(unknown.status == 2);
  CHECK(unknown.out.empty());
  CHECK_THAT(unknown.err, ContainsSubstring("frobnicate"));
}

}  // namespace warpdex::testing
