#include "http/routes/router.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "base/strings.hpp"

namespace warpdex {
namespace {

using enum RequestKind;

constexpr std::string_view kSourceParameters = "_source _source_includes _source_excludes";

constexpr auto kRoutes = std::to_array<Route>({
    {"GET POST", "[{index}]/_search", routes::search, kSearch, "*"},
    {"GET POST", "[{index}]/_msearch", routes::multi_search, kSearch, "typed_keys rest_total_hits_as_int"},
    {"POST", "{index}/_batch", routes::batch, kSearch},
    {"GET POST", "[{index}]/_count", routes::count, kSearch, "*"},
    {"GET POST", "_search/scroll/[{name}]", routes::continue_scroll, kSearch,
     "scroll scroll_id rest_total_hits_as_int"},
    {"DELETE", "_search/scroll/[{name}]", routes::clear_scroll, kOther, "scroll_id"},

    {"GET", "{index}/_doc/{name}", routes::get_document, kOther, kSourceParameters},
    {"GET", "{index}/_source/{name}", routes::get_source, kOther, kSourceParameters},
    {"GET POST", "[{index}]/_mget", routes::multi_get, kOther, kSourceParameters},

    {"POST PUT", "[{index}]/_bulk", routes::bulk, kWrite},
    {"POST PUT", "{index}/_doc/[{name}]", routes::index_document, kWrite,
     "op_type if_seq_no if_primary_term"},
    {"POST PUT", "{index}/_create/{name}", routes::create_document, kWrite},
    {"POST", "{index}/_update/{name}", routes::update_document, kWrite, "if_seq_no if_primary_term"},
    {"DELETE", "{index}/_doc/{name}", routes::delete_document, kWrite, "if_seq_no if_primary_term"},
    {"POST", "{index}/_delete_by_query", routes::delete_by_query, kWrite, "*"},

    {"PUT", "{index}", routes::create_index},
    {"GET", "{index}", routes::get_index},
    {"DELETE", "{index}", routes::delete_index},
    {"GET", "[{index}]/_mapping", routes::get_mapping},
    {"PUT POST", "{index}/_mapping", routes::put_mapping},
    {"GET", "[{index}]/_settings", routes::get_settings},
    {"PUT", "[{index}]/_settings", routes::put_settings},
    {"GET POST", "[{index}]/_refresh", routes::refresh},
    {"GET POST", "[{index}]/_flush", routes::refresh, kOther, "force wait_if_ongoing"},
    {"POST", "[{index}]/_forcemerge", routes::force_merge, kOther,
     "max_num_segments only_expunge_deletes flush wait_for_completion"},
    {"POST PUT", "{index}/_backup/{name}", routes::back_up},
    {"GET POST", "[{index}]/_analyze", routes::analyze},

    {"POST", "_aliases", routes::change_aliases},
    {"GET", "[{index}]/_aliases", routes::get_aliases},
    {"GET", "[{index}]/_alias/[{name}]", routes::get_aliases},
    {"PUT POST", "{index}/_alias/{name}", routes::put_alias},
    {"PUT POST", "{index}/_aliases/{name}", routes::put_alias},
    {"DELETE", "{index}/_alias/{name}", routes::delete_alias},
    {"DELETE", "{index}/_aliases/{name}", routes::delete_alias},

    {"GET", "", routes::describe_server},
    {"GET", "_cluster/health/[{index}]", routes::cluster_health, kOther,
     "level wait_for_status wait_for_nodes wait_for_events wait_for_no_relocating_shards "
     "wait_for_no_initializing_shards"},
    {"GET", "_cat/indices/[{index}]", routes::list_indexes, kOther, "format v h bytes"},
    {"GET", "_health", routes::health},
    {"GET", "_ready", routes::ready},
    {"GET", "_metrics", routes::metrics},
    {"GET", "_ui/[{name}]", routes::page, kOther, "*"},
});

// No index begins with an underscore, so an optional {index} is never mistaken for what follows it.
bool match_path(std::string_view pattern, HttpRequest& request) {
  request.index = request.name = {};
  auto part = request.path.begin();
  while (!pattern.empty()) {
    const std::string_view wanted = pattern.substr(0, pattern.find('/'));
    pattern.remove_prefix(std::min(pattern.size(), wanted.size() + 1));
    bool fits = part != request.path.end();
    if (wanted.contains("{index}")) {
      fits = fits && (!part->starts_with('_') || *part == "_all");
      if (fits) request.index = *part;
    } else if (wanted.contains("{name}")) {
      if (fits) request.name = *part;
    } else {
      fits = fits && *part == wanted;
    }
    if (!fits && !wanted.starts_with('[')) return false;
    if (fits) ++part;
  }
  return part == request.path.end();
}

}  // namespace

bool is_common_parameter(std::string_view name) {
  return has_word(
      "pretty human error_trace filter_path timeout master_timeout cluster_manager_timeout local refresh "
      "realtime routing preference wait_for_active_shards retry_on_conflict ignore_unavailable "
      "allow_no_indices expand_wildcards search_type max_concurrent_searches max_concurrent_shard_requests "
      "pre_filter_shard_size ccs_minimize_roundtrips",
      name);
}

HttpError unknown_parameter(std::string_view name) {
  return bad_request(std::format("parameter [{}] is not supported on this path", name));
}

const Route& find_route(HttpRequest& request) {
  const std::string_view method = request.method == "HEAD" ? "GET" : std::string_view(request.method);
  std::string allowed;
  for (const Route& route : kRoutes) {
    if (!match_path(route.path, request)) continue;
    if (!has_word(route.methods, method)) {
      allowed.append(" ").append(route.methods);
      continue;
    }
    for (const auto& [name, value] : request.parameters) {
      if (route.parameters != "*" && !has_word(route.parameters, name) && !is_common_parameter(name)) {
        throw unknown_parameter(name);
      }
    }
    return route;
  }
  const std::string_view path = request.target.substr(0, request.target.find('?'));
  if (allowed.empty()) throw bad_request(std::format("no handler found for [{} {}]", request.method, path));
  throw HttpError(405, "illegal_argument_exception",
                  std::format("[{}] takes no {}, only{}", path, request.method, allowed));
}

}  // namespace warpdex
