// The random searches that are put to OpenSearch, put to Warpdex in two ways that must agree to the bit.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/conformance/random_queries.hpp"
#include "tests/query/drivers.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/responses.hpp"

namespace warpdex::testing {
namespace {

using nlohmann::json;

bool is_deleted(const Document& document) { return std::stoi(document.id) % 7 == 3; }

Corpus lived_in(const Collection& collection) {
  CorpusOptions options{.segments = 4};
  for (const Document& document : collection.documents()) {
    if (is_deleted(document)) options.deleted.push_back(document.id);
  }
  return {collection.definition.dump(), collection.documents(), options};
}

void check_equal(std::span<const json> bodies, std::span<const std::string> found,
                 std::span<const std::string> expected) {
  for (size_t i = 0; i < bodies.size(); ++i) {
    INFO("search " << i << ": " << bodies[i]);
    CHECK_FALSE(expected[i].starts_with("{\"error\""));
    if (found[i] != expected[i])
      FAIL_CHECK(json::diff(json::parse(expected[i]), json::parse(found[i])).dump().substr(0, 600));
  }
}

}  // namespace

TEST_CASE("Random searches get the same responses from the GPU and the CPU", "[conformance][gpu]") {
  require_gpu();
  const Collection collection = Collection::load();
  const Corpus corpus = GENERATE(false, true) ? lived_in(collection)
                                              : Corpus(collection.definition.dump(), collection.documents());
  const std::vector<json> bodies = random_searches(collection, 1, 3000);
  Searcher gpu({.device = Device::kGpu});
  Searcher cpu({.device = Device::kCpu});
  check_equal(bodies, respond(gpu, corpus, bodies), respond(cpu, corpus, bodies));
}

TEST_CASE("Random searches get the same responses from the kernels on the host", "[conformance]") {
  Collection collection = Collection::load();
  collection.sources.resize(400);
  const Corpus corpus = lived_in(collection);
  const std::vector<json> bodies = random_searches(collection, 3, 200);
  const RunRequests kernels = [](const Snapshot& snapshot, auto requests) {
    return search_with(Backend::kKernelsOnHost, std::nullopt, snapshot, requests);
  };
  Searcher cpu({.device = Device::kCpu});
  check_equal(bodies, respond(kernels, corpus, bodies), respond(cpu, corpus, bodies));
}

TEST_CASE("The hits of random queries are explained by their scores and highlighted safely",
          "[conformance]") {
  Collection collection = Collection::load();
  collection.sources.resize(400);
  RandomQueries random(collection, 4);
  std::vector<json> bodies(300, R"({"_source": false, "size": 2, "explain": true,
    "highlight": {"pre_tags": "", "post_tags": "", "fragment_size": 30, "fields": {"*": {}}}})"_json);
  for (json& body : bodies) body["query"] = random.next();
  Searcher cpu({.device = Device::kCpu});
  const std::vector<std::string> responses = respond(cpu, lived_in(collection), bodies);
  for (size_t i = 0; i < bodies.size(); ++i) {
    INFO(bodies[i]["query"]);
    const json response = json::parse(responses[i]);
    for (const json& hit : response.at("hits").at("hits")) {
      CHECK(hit.at("_explanation").at("value") == hit.at("_score"));
      CHECK(hit.value("highlight", json()).dump().find_first_of("<>'") == std::string::npos);
    }
  }
}

TEST_CASE("Random searches cannot tell segments and deletions from a fresh index", "[conformance]") {
  Collection collection = Collection::load();
  collection.sources.resize(400);
  std::vector<Document> live = collection.documents();
  std::erase_if(live, is_deleted);
  std::vector<json> bodies = random_searches(collection, 2, 500);
  std::erase_if(bodies, [](const json& body) { return body.dump().contains("\"_doc\""); });
  Searcher cpu({.device = Device::kCpu});
  check_equal(bodies, respond(cpu, lived_in(collection), bodies),
              respond(cpu, Corpus(collection.definition.dump(), live), bodies));
}

}  // namespace warpdex::testing
