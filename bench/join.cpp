// Times a top-10 self-join of the first rows of names.csv through the public library, from strings to pairs.
#include <warpdex/join.hpp>

#include <cstdio>
#include <iostream>

#include "bench/timing.hpp"
#include "datasets/column_reader.hpp"

int main(int count, char** arguments) try {
  using namespace warpdex;
  if (count < 5) {
    std::cerr << "usage: join NAMES gpu|cpu MOST_ROWS cosine|jaccard|edit...\n";
    return 2;
  }
  const TextColumn column = read_column(arguments[1], "name", {});
  std::vector<std::string_view> names(std::min<size_t>(column.cells.size(), std::stoul(arguments[3])));
  for (size_t row = 0; row < names.size(); ++row) names[row] = column.cells[row];
  for (const std::string_view measure : std::span(arguments + 4, arguments + count)) {
    const JoinOptions options{.measure = measure == "edit"      ? Measure::kEdit
                                         : measure == "jaccard" ? Measure::kJaccard
                                                                : Measure::kCosine,
                              .k = 10,
                              .device = bench::device_named(arguments[2])};
    double digest = 0;
    const double seconds = bench::seconds_of([&] {
      self_join(names, options, [&](std::span<const JoinedPair> pairs) {
        for (const JoinedPair& pair : pairs) digest += pair.score;
      });
    });
    std::printf("%s %-8s %zu names in %.2f s, mean score %.6f\n", arguments[2], measure.data(), names.size(),
                seconds, digest / static_cast<double>(10 * names.size()));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
