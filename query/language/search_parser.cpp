#include "query/language/search_parser.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <ranges>

#include "text/json_options.hpp"

namespace warpdex {
namespace {

using nlohmann::json;

// Where add_search_parameter keeps the parameters that are folded together only once all are known.
constexpr std::string_view kUrlQuery = "?q";
constexpr std::string_view kUrlSource = "?_source";

void read_window(JsonOptions& options, size_t most_hits, ParsedSearch& search) {
  const double from = options.number("from").value_or(0);
  const double size = options.number("size").value_or(10);
  if (from < 0 || size < 0)
    throw InputError(std::string(from < 0 ? "[from]" : "[size]") + " cannot be negative");
  if (from + size > static_cast<double>(most_hits)) {
    throw InputError("[from] + [size] is past the limit of " + std::to_string(most_hits) +
                     "; page with [search_after] or a scroll");
  }
  search.from = static_cast<uint32_t>(from);
  search.request.k = size < 1 ? 0 : search.from + static_cast<uint32_t>(size);
}

void read_total(JsonOptions& options, ParsedSearch& search) {
  uint64_t& count_up_to = search.request.count_up_to;
  search.total_as_integer = options.flag("rest_total_hits_as_int").value_or(false);
  if (search.total_as_integer) count_up_to = kCountAll;
  const std::optional<std::string> track = options.text("track_total_hits");
  if (!track) return;
  if (track == "true" || track == "false" || track == "-1") {
    count_up_to = track == "true" ? kCountAll : 0;
  } else if (search.total_as_integer) {
    options.refuse("track_total_hits", "must be true or false with [rest_total_hits_as_int]");
  } else {
    count_up_to = std::max(1U, *options.count("track_total_hits"));
  }
}

void read_query(const Mapping& mapping, JsonOptions& options, ParsedSearch& search) {
  const json* query = options.find("query");
  if (const json* from_url = options.find(kUrlQuery)) {
    if (!from_url->contains("query"))
      throw InputError("[df], [analyzer] and the like need the parameter [q]");
    search.request.query = parse_query(mapping, {{"query_string", *from_url}});
  } else if (query != nullptr) {
    search.request.query = parse_query(mapping, *query, &search.named_queries);
  }
}

// A standard retriever as a clause.
json retrieved_by(const json& retriever) {
  JsonOptions kinds(retriever, "retriever");
  kinds.ignore({"standard"});
  kinds.finish();
  JsonOptions options(kinds.require("standard"), "standard");
  const json* query = options.find("query");
  const json* filter = options.find("filter");
  options.finish();
  json clause = query != nullptr ? *query : json{{"match_all", json::object()}};
  return filter == nullptr ? clause : json{{"bool", {{"must", std::move(clause)}, {"filter", *filter}}}};
}

void read_retriever(const Mapping& mapping, const json& retriever, size_t most_hits, JsonOptions& outer,
                    ParsedSearch& search) {
  SearchRequest& request = search.request;
  if (outer.find("query") != nullptr || outer.find(kUrlQuery) != nullptr)
    outer.refuse("query", "cannot go with [retriever]");
  if (!retriever.is_object() || !retriever.contains("rrf") || retriever.size() > 1) {
    request.query = parse_query(mapping, retrieved_by(retriever), &search.named_queries);
    return;
  }
  for (const std::string_view key : {"sort", "search_after", "min_score"}) {
    if (outer.find(key) != nullptr) outer.refuse(key, "cannot go with [rrf]");
  }
  outer.expect("explain", "false");
  JsonOptions options(retriever["rrf"], "rrf");
  json clauses = json::array();
  for (const json& each : one_or_many(options.require("retrievers"))) clauses.push_back(retrieved_by(each));
  if (clauses.empty() || clauses.size() > limits::kFusedRankings) {
    options.refuse("retrievers", "must have from 1 to " + std::to_string(limits::kFusedRankings));
  }
  request.fusion = {
      .rank_constant = options.count("rank_constant", 1).value_or(Fusion().rank_constant),
      .window = options.count("rank_window_size", 1).value_or(std::max(request.k, Fusion().window))};
  if (request.fusion->window < request.k || request.fusion->window > most_hits) {
    options.refuse("rank_window_size",
                   "must be at least [from] + [size], and at most " + std::to_string(most_hits));
  }
  options.finish();
  request.query = parse_query(mapping, {{"bool", {{"should", std::move(clauses)}}}}, &search.named_queries);
}

json split_at_commas(std::string_view list) {
  json parts = json::array();
  for (const auto part : std::views::split(list, ','))
    parts.emplace_back(std::string_view(part.begin(), part.end()));
  return parts;
}

// "year:desc,_score"
json sort_of_parameter(std::string_view list) {
  json keys = split_at_commas(list);
  for (json& key : keys) {
    const auto text = key.get<std::string>();
    const size_t colon = text.rfind(':');
    if (colon != std::string::npos) key = {{text.substr(0, colon), text.substr(colon + 1)}};
  }
  return keys;
}

}  // namespace

ParsedSearch parse_search(const Mapping& mapping, const json& body, size_t most_hits) {
  JsonOptions options(body, "_search");
  ParsedSearch search;
  SearchRequest& request = search.request;
  read_query(mapping, options, search);
  read_window(options, most_hits, search);
  read_total(options, search);
  if (const json* retriever = options.find("retriever"))
    read_retriever(mapping, *retriever, most_hits, options, search);

  if (const json* sort = options.find("sort")) search.sort_columns = parse_sort(mapping, *sort, request);
  if (const json* after = options.find("search_after")) {
    if (search.from > 0) throw InputError("[from] must be 0 with [search_after]");
    parse_search_after(mapping, *after, search.sort_columns, request);
  }
  if (const auto minimum = options.number("min_score")) request.minimum_score = static_cast<float>(*minimum);
  request.track_scores = options.flag("track_scores").value_or(false);

  if (const json* source = options.find("_source")) search.source = parse_source_filter(*source);
  if (const json* source = options.find(kUrlSource)) {
    const bool enabled = search.source.enabled;
    search.source = parse_source_filter(*source);
    search.source.enabled = enabled;
  }
  if (const json* highlight = options.find("highlight"))
    search.highlights = parse_highlight(mapping, *highlight);
  search.explain = options.flag("explain").value_or(false);
  search.typed_keys = options.flag("typed_keys").value_or(false);
  const json* aggregations = options.find("aggs");
  if (aggregations == nullptr) aggregations = options.find("aggregations");
  if (aggregations != nullptr)
    search.aggregations = parse_aggregations(mapping, *aggregations, request.aggregations);

  options.ignore({"timeout", "stats"});
  for (const std::string_view key : {"version", "seq_no_primary_term", "profile"})
    options.expect(key, "false");
  options.expect("terminate_after", "0");
  options.finish();
  return search;
}

bool add_search_parameter(json& body, std::string_view name, std::string_view value) {
  constexpr auto kAsInBody = std::to_array<std::string_view>(
      {"from", "size", "min_score", "track_total_hits", "track_scores", "explain", "typed_keys",
       "rest_total_hits_as_int", "version", "seq_no_primary_term", "terminate_after"});
  constexpr auto kOfQueryString =
      std::to_array<std::string_view>({"analyzer", "analyze_wildcard", "default_operator", "lenient"});
  constexpr auto kIgnored = std::to_array<std::string_view>(
      {"search_type", "preference", "routing", "request_cache", "timeout", "stats",
       "allow_partial_search_results", "batched_reduce_size", "max_concurrent_shard_requests",
       "pre_filter_shard_size", "ccs_minimize_roundtrips"});
  const auto among = [&](const auto& names) { return std::ranges::contains(names, name); };
  const auto section = [&](std::string_view key) -> json& {
    return body[key].is_object() ? body[key] : body[key] = json::object();
  };
  if (!body.is_object()) throw ParsingError("the body of a search must be an object");
  const std::string_view flag = value.empty() ? "true" : value;

  if (among(kAsInBody)) {
    body[name] = flag;
  } else if (name == "q" || name == "df") {
    section(kUrlQuery)[name == "q" ? "query" : "default_field"] = value;
  } else if (among(kOfQueryString)) {
    section(kUrlQuery)[name] = flag;
  } else if (name == "sort") {
    const json in_body = body.value("sort", json::array());
    json& keys = body["sort"] = in_body.is_array() ? in_body : json::array({in_body});
    for (json& key : sort_of_parameter(value)) keys.push_back(std::move(key));
  } else if (name == "_source" && (flag == "true" || flag == "false")) {
    body["_source"] = flag == "true";
  } else if (name == "_source" || name == "_source_includes" || name == "_source_excludes") {
    section(kUrlSource)[name == "_source_excludes" ? "excludes" : "includes"] = split_at_commas(value);
  } else {
    return among(kIgnored);
  }
  return true;
}

}  // namespace warpdex
