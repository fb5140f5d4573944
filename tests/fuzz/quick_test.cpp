// The fuzz targets on seeded changes to their seeds. `./run fuzz` searches further, guided by coverage.
#include <warpdex/errors.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <random>

#include "tests/fuzz/targets.hpp"

namespace warpdex::testing {
namespace {

constexpr int kRounds = 1500;

std::string mutated(const std::vector<std::string>& seeds, std::mt19937& random) {
  static constexpr std::array<std::string_view, 12> kOddities{
      "-1",   "0",    "1e308", "4294967296", "9223372036854775808", "null", "[]", "{}",
      "\"\"", "\xFF", "\\",    "\n"};
  std::string input = seeds[random() % seeds.size()];
  for (size_t changes = 1 + random() % 3; changes > 0 && !input.empty(); --changes) {
    const size_t at = random() % input.size();
    const std::string& other = seeds[random() % seeds.size()];
    switch (random() % 6) {
      case 0:
        input[at] = static_cast<char>(input[at] ^ 1 << random() % 8);
        break;
      case 1:
        input[at] = static_cast<char>(random());
        break;
      case 2:
        input.erase(at, 1 + random() % 8);
        break;
      case 3:
        input.insert(at, other, random() % other.size(), random() % 40);
        break;
      case 4:
        input.resize(at);
        break;
      default:
        const size_t digit = std::min(input.find_first_of("0123456789", at), input.size() - 1);
        input.replace(digit, 1, kOddities[random() % kOddities.size()]);
    }
  }
  return input;
}

}  // namespace

TEST_CASE("Parsers accept their seeds, and accept or refuse changed ones", "[fuzz]") {
  const auto [name, make] = GENERATE(from_range(kFuzzTargets));
  const FuzzTarget target = make();
  for (const std::string& seed : target.seeds) {
    CAPTURE(name, seed);
    CHECK_NOTHROW(target.run(seed));
  }
  std::mt19937 random(1);
  for (int round = 0; round < kRounds; ++round) {
    const std::string input = mutated(target.seeds, random);
    try {
      target.run(input);
    } catch (const Error&) {
      continue;
    } catch (const std::exception& error) {
      FAIL(name << ", round " << round << ": " << error.what());
    }
  }
}

}  // namespace warpdex::testing
