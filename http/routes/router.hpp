// Finds the handler of a request.
#pragma once

#include <string_view>

#include "http/routes/routes.hpp"

namespace warpdex {

struct Route {
  std::string_view methods;  // Between spaces. GET brings HEAD.
  std::string_view path;     // {index} and {name} stand for one part each, and [...] may be left out.
  routes::Handler* handler;
  RequestKind kind = RequestKind::kOther;
  std::string_view parameters = {};  // Between spaces; * if the handler checks them.
};

// Fills in the request's `index` and `name`. Throws HttpError if there is no route or it lacks a parameter.
const Route& find_route(HttpRequest& request);

// Whether the parameter is accepted everywhere, since it cannot change a result.
bool is_common_parameter(std::string_view name);

HttpError unknown_parameter(std::string_view name);

}  // namespace warpdex
