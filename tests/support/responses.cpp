#include "tests/support/responses.hpp"

#include <warpdex/errors.hpp>

#include <nlohmann/json.hpp>

#include "query/language/response.hpp"

namespace warpdex::testing {

std::vector<std::string> respond(const RunRequests& run, const Corpus& corpus,
                                 std::span<const nlohmann::json> bodies) {
  std::vector<std::string> responses(bodies.size());
  const auto attempt = [&](size_t i, const auto& step) {
    try {
      if (responses[i].empty()) step();
    } catch (const InputError& error) {
      responses[i] = nlohmann::json{{"error", error.what()}}.dump(-1, ' ', false,
                                                                  nlohmann::json::error_handler_t::replace);
    }
  };
  std::vector<ParsedSearch> searches(bodies.size());
  std::vector<SearchRequest> requests;
  for (size_t i = 0; i < bodies.size(); ++i) {
    attempt(i, [&] { searches[i] = parse_search(corpus.mapping(), bodies[i]); });
    requests.push_back(searches[i].request);
  }
  const std::vector<SearchResult> results = run(corpus.snapshot(), requests);
  ResponseContext context;
  context.index = "test";
  context.read_source = [&](Row row, std::string& source) { source = corpus.source(row); };
  for (size_t i = 0; i < bodies.size(); ++i) {
    attempt(i, [&] { write_response(responses[i], corpus.snapshot(), searches[i], results[i], context); });
  }
  return responses;
}

std::vector<std::string> respond(Searcher& searcher, const Corpus& corpus,
                                 std::span<const nlohmann::json> bodies) {
  return respond([&](const Snapshot& snapshot, auto requests) { return searcher.search(snapshot, requests); },
                 corpus, bodies);
}

}  // namespace warpdex::testing
