// Indexes a file, and prints the best hits for each query.
#include <warpdex/warpdex.hpp>

#include <iostream>

int main(int count, char** arguments) try {
  if (count < 4) {
    std::cerr << "usage: search INPUT INDEX QUERY...\n";
    return 2;
  }
  warpdex::build_index({arguments[1]}, arguments[2], {.analyzer = "english"});
  const auto index = warpdex::Index::open(arguments[2]);

  const std::vector<std::string> queries(arguments + 3, arguments + count);
  const warpdex::Hits hits = index.search(queries, {.k = 3});
  for (std::size_t query = 0; query < hits.queries(); ++query) {
    for (std::size_t rank = 0; rank < hits.count(query); ++rank)
      std::cout << queries[query] << ' ' << hits.id(query, rank) << ' ' << hits.score(query, rank) << '\n';
  }
} catch (const warpdex::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
