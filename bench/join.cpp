// Times a top-10 self-join of names.csv through the public library, from strings to pairs.
#include <warpdex/join.hpp>

#include <iostream>

#include "bench/timing.hpp"
#include "datasets/column_reader.hpp"

int main(int count, char** arguments) try {
  using namespace warpdex;
  if (count < 4) {
    std::cerr << "usage: join NAMES DEVICE cosine|jaccard|edit...\n";
    return 2;
  }
  const TextColumn column = read_column(arguments[1], "name", {});
  std::vector<std::string_view> names(column.cells.size());
  for (size_t row = 0; row < names.size(); ++row) names[row] = column.cells[row];
  for (const std::string_view measure : std::span(arguments + 3, arguments + count)) {
    const JoinOptions options{.measure = measure == "edit"      ? Measure::kEdit
                                         : measure == "jaccard" ? Measure::kJaccard
                                                                : Measure::kCosine,
                              .k = 10,
                              .device = bench::device_named(arguments[2])};
    double digest = 0;
    const double seconds = bench::seconds_of([&] {
      self_join(names, options, [&](std::span<const JoinedPair> pairs) {
        for (const JoinedPair& pair : pairs) digest += pair.left < bench::kDigestQueries ? pair.score : 0;
      });
    });
    bench::report(std::string(measure) + " join", static_cast<double>(names.size()) / seconds, "names/s",
                  digest);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
