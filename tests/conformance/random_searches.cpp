#include <cmath>

#include "tests/conformance/random_queries.hpp"

namespace warpdex::testing {
namespace {

using nlohmann::json;

void add_sort(RandomQueries& random, json& body) {
  json after = json::array();
  for (size_t count = 1 + random.below(3); count > 0; --count) {
    const std::string key =
        random.one_in(5) ? random.pick({"_score", "_doc"}).get<std::string>() : random.column();
    json options = {{"order", random.pick({"asc", "desc"})}};
    if (key == "_score" || key == "_doc") {
      after.push_back(key == "_doc" ? json(random.below(2000)) : json(2.37));
      if (count == 1 && after.size() == 1) count = 2;
    } else {
      if (random.one_in(4)) options["missing"] = "_first";
      if (random.one_in(4)) options["mode"] = random.pick({"min", "max"});
      const json value = random.value_of(key);
      after.push_back(value.is_boolean()                   ? json(value.get<bool>() ? 1 : 0)
                      : key == "genre" && random.one_in(5) ? json()
                                                           : value);
    }
    body["sort"].push_back({{key, options}});
  }
  if (random.one_in(6)) body["track_scores"] = true;
  if (!body.contains("from") && random.one_in(3)) body["search_after"] = after;
}

json terms_aggregation(RandomQueries& random) {
  json options = {{"field", random.column()}, {"size", random.pick({1, 5, 10, 100})}};
  if (random.one_in(3)) options["order"] = {{random.pick({"_key", "_count"}), random.pick({"asc", "desc"})}};
  if (random.one_in(5)) options["min_doc_count"] = random.pick({0, 2, 5});
  // OpenSearch cuts to the shard's size before it applies the minimum.
  options["shard_size"] = 10'000;
  return {{"terms", options}};
}

json aggregation(RandomQueries& random) {
  const std::string field = random.pick({"year", "counts", "rating", "meta.balance", "released"});
  json options = {{"field", field}};
  switch (random.below(5)) {
    case 0:
      for (size_t count = 1 + random.below(3); count > 0; --count) {
        json range = json::object();
        if (!random.one_in(3)) range["from"] = random.value_of(field);
        if (range.empty() || !random.one_in(3)) range["to"] = random.value_of(field);
        // How OpenSearch rounds a bound for a float field depends on the query, so these need no rounding.
        for (json& bound : range)
          bound = field == "rating" ? json(std::round(bound.get<double>() * 2) / 2) : bound;
        if (range.size() == 2 && range["to"] < range["from"]) std::swap(range["to"], range["from"]);
        options["ranges"].push_back(range);
      }
      return {{"range", options}};
    case 1:
      options["interval"] = field == "released"       ? json(864e6)
                            : field == "meta.balance" ? json(250)
                                                      : random.pick({1, 2.5, 7, 0.3});
      if (random.one_in(3)) options["offset"] = 0.25;
      if (random.one_in(3)) options["min_doc_count"] = random.pick({1, 3});
      if (field == "counts" && random.one_in(2)) options["extended_bounds"] = {{"min", -20}, {"max", 40}};
      if (field != "released" && random.one_in(5)) options["keyed"] = true;
      return {{"histogram", options}};
    case 2:
      return {{random.pick({"stats", "stats", "stats", "min", "max", "sum", "avg", "value_count"}), options}};
    default:
      return terms_aggregation(random);
  }
}

json source_filter(RandomQueries& random) {
  json filter = json::object();
  if (!random.one_in(3))
    filter["includes"] =
        json::array({random.pick({"title", "meta", "*.seen"}), random.pick({"r*", "counts"})});
  if (random.one_in(2)) filter["excludes"] = json::array({random.pick({"meta.balance", "meta.*", "*t*"})});
  return filter;
}

}  // namespace

std::vector<json> random_searches(const Collection& collection, uint64_t seed, size_t count) {
  RandomQueries random(collection, seed);
  std::vector<json> bodies(count);
  for (json& body : bodies) {
    body["query"] = random.next();
    body["_source"] = random.one_in(10) ? source_filter(random) : json(false);
    if (random.one_in(2)) body["size"] = random.pick({0, 1, 3, 25, 100, 300});
    if (random.one_in(8)) body["from"] = random.below(30);
    if (random.one_in(4)) add_sort(random, body);
    if (random.one_in(10)) body["min_score"] = random.pick({0.37, 1.61, 5.23});
    if (random.one_in(4)) body["track_total_hits"] = random.pick({true, false, 7, 100});
    for (size_t left = random.one_in(3) ? 1 + random.below(2) : 0; left > 0; --left) {
      body["aggs"]["facet" + std::to_string(left)] = aggregation(random);
    }
    // OpenSearch's shortcut for aggregating every document ignores min_score, and a filter keeps it off.
    if (body.contains("min_score") && body.contains("aggs")) {
      body["query"] = {{"bool", {{"must", body["query"]}, {"filter", {{"exists", {{"field", "text"}}}}}}}};
    }
  }
  return bodies;
}

}  // namespace warpdex::testing
