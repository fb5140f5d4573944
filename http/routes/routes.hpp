// The handlers, by the file that has them. http/routes/router.cpp gives their paths. They throw to refuse.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "http/node.hpp"
#include "http/transport/message.hpp"

namespace warpdex::routes {

using Handler = HttpResponse(Node& node, const HttpRequest& request);

// search_routes.cpp
Handler search, count;

// multi_search_route.cpp
Handler multi_search;

// scroll_routes.cpp
Handler continue_scroll, clear_scroll;

// batch_route.cpp
Handler batch;

// read_routes.cpp
Handler get_document, get_source, multi_get;

// write_routes.cpp
Handler index_document, create_document, update_document, delete_document, delete_by_query;

// bulk_route.cpp
Handler bulk;

// index_routes.cpp
Handler create_index, get_index, delete_index, get_mapping, put_mapping, get_settings, put_settings, refresh,
    force_merge, back_up;

// analyze_route.cpp
Handler analyze;

// alias_routes.cpp
Handler change_aliases, get_aliases, put_alias, delete_alias;

// status_routes.cpp
Handler describe_server, cluster_health, list_indexes, health, ready, metrics, page;

// What several of those files share.

HttpResponse json_response(const nlohmann::json& body, int status = 200);
HttpResponse acknowledged();

// Throws InputError if the definition asks for more than a second name.
AliasAction alias_addition(std::string_view index, std::string_view alias, const nlohmann::json& definition);

// The index's aliases that match one of the patterns, which are between commas.
nlohmann::json aliases_of(const Aliases& aliases, const std::string& index, std::string_view patterns);

// The request's body with the search parameters of its URL folded in. Those in `others` are left out.
nlohmann::json search_body(const HttpRequest& request, std::string_view others = "");

ParsedSearch parse_for(const IndexView& view, const nlohmann::json& body);

// `more_members` is JSON, without the braces.
void append_response(std::string& out, const IndexView& view, std::string_view index,
                     const ParsedSearch& search, const SearchResult& result, const HttpRequest& request,
                     std::string_view more_members = "");

// The first page.
HttpResponse begin_scroll(Node& node, const HttpRequest& request, const NamedIndex& target,
                          const nlohmann::json& body);

}  // namespace warpdex::routes
