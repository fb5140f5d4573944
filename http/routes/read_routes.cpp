// Stored documents by id.
#include <format>
#include <nlohmann/json.hpp>

#include "http/errors.hpp"
#include "http/routes/routes.hpp"
#include "http/routes/write_protocol.hpp"
#include "query/language/json_text.hpp"
#include "text/json_options.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;

SourceFilter source_filter_of(const HttpRequest& request) {
  Json body = Json::object();
  for (const auto& [name, value] : request.parameters) {
    if (name.starts_with("_source")) std::ignore = add_search_parameter(body, name, value);
  }
  return body.empty() ? SourceFilter{} : parse_search(Mapping(), body).source;
}

void append_stored(std::string& out, const IndexView& view, Row row, const SourceFilter& filter) {
  std::string source;
  view.read_source(row, source);
  append_source(out, source, filter);
}

// Returns whether it was found.
bool append_document(std::string& out, const NamedIndex& target, std::string_view id,
                     const SourceFilter& filter) {
  const auto view = target.index->view();
  const std::optional<Row> row = view->snapshot().find(id);
  out += '{';
  append_document_name(out, target.name, id);
  if (!row) {
    out += R"(,"found":false})";
    return false;
  }
  out += std::format(R"(,"_version":{},"_seq_no":{},"_primary_term":1,"found":true)", view->version(*row),
                     view->sequence(*row));
  if (filter.enabled && view->stores_documents()) {
    out += R"(,"_source":)";
    append_stored(out, *view, *row, filter);
  }
  out += '}';
  return true;
}

struct Wanted {
  std::string index;
  std::string id;
  SourceFilter filter;
};

Wanted parse_wanted(const Json& document, const Wanted& defaults) {
  JsonOptions options(document, "docs");
  options.ignore({"routing"});
  const Json* source = options.find("_source");
  Wanted wanted{.index = options.text("_index").value_or(defaults.index),
                .id = scalar_text(options.require("_id"), "_id"),
                .filter = source != nullptr ? parse_source_filter(*source) : defaults.filter};
  options.finish();
  return wanted;
}

}  // namespace

HttpResponse get_document(Node& node, const HttpRequest& request) {
  HttpResponse response;
  const NamedIndex target = node.catalog.find_one(request.index);
  if (!append_document(response.body, target, request.name, source_filter_of(request))) response.status = 404;
  return response;
}

HttpResponse get_source(Node& node, const HttpRequest& request) {
  const auto view = node.catalog.find_one(request.index).index->view();
  const std::optional<Row> row = view->snapshot().find(request.name);
  if (!row)
    throw HttpError(404, "resource_not_found_exception", std::format("no document [{}]", request.name));
  HttpResponse response;
  append_stored(response.body, *view, *row, source_filter_of(request));
  return response;
}

HttpResponse multi_get(Node& node, const HttpRequest& request) {
  const Json body = parse_json(request.body);
  JsonOptions options(body, "_mget");
  const Json* documents = options.find("docs");
  const Json* ids = options.find("ids");
  options.finish();

  std::string out = R"({"docs":[)";
  const auto append = [&](const Wanted& wanted) {
    const size_t start = out.size();
    try {
      append_document(out, node.catalog.find_one(wanted.index), wanted.id, wanted.filter);
    } catch (const HttpError& error) {
      out.resize(start);
      out += '{';
      append_document_name(out, wanted.index, wanted.id);
      out += R"(,"error":)";
      append_cause(out, error);
      out += '}';
    }
    out += ',';
    check_response_size(out);
  };
  Wanted next{.index = std::string(request.index), .id = {}, .filter = source_filter_of(request)};
  if (documents != nullptr) {
    for (const Json& document : one_or_many(*documents)) append(parse_wanted(document, next));
  }
  if (ids != nullptr) {
    for (const Json& id : one_or_many(*ids)) {
      next.id = scalar_text(id, "ids");
      append(next);
    }
  }
  if (out.back() != ',') throw bad_request("an _mget needs [ids] or [docs]");
  out.back() = ']';
  return {.body = std::move(out) + '}'};
}

}  // namespace warpdex::routes
