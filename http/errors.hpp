// Errors in the shape that OpenSearch's clients read.
#pragma once

#include <string>

#include "http/transport/message.hpp"

namespace warpdex {

// The status and type for the exception being handled. Faults of the server's own are also logged.
HttpError current_error();

// Appends {"type":...,"reason":...}, as a failed item of a bulk request has it.
void append_cause(std::string& out, const HttpError& error);

// Appends {"error":{...},"status":N}.
void append_error(std::string& out, const HttpError& error);

HttpResponse error_response(const HttpError& error);

}  // namespace warpdex
