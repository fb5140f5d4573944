#include "http/errors.hpp"

#include <warpdex/errors.hpp>

#include "engine/live/live_index.hpp"
#include "http/log.hpp"
#include "query/language/json_text.hpp"
#include "text/json_options.hpp"
#include "text/printable.hpp"

namespace warpdex {
namespace {

HttpError server_fault(const char* type, const std::exception& error) {
  log_error(error.what());
  return {500, type, error.what()};
}

void append_type_and_reason(std::string& out, const HttpError& error) {
  out.append(R"("type":")").append(error.type()).append(R"(","reason":)");
  append_json_string(out, printable(error.what()));
}

}  // namespace

HttpError current_error() {
  try {
    throw;
  } catch (const HttpError& error) {
    return error;
  } catch (const ParsingError& error) {
    return {400, "parsing_exception", error.what()};
  } catch (const ReadOnlyError& error) {
    return {403, "cluster_block_exception", error.what()};
  } catch (const ClosedError&) {
    return {404, "index_not_found_exception", "the index has been deleted"};
  } catch (const InputError& error) {
    return bad_request(error.what());
  } catch (const CorruptIndexError& error) {
    return server_fault("corrupt_index_exception", error);
  } catch (const IndexTooNewError& error) {
    return server_fault("index_format_too_new_exception", error);
  } catch (const IoError& error) {
    return server_fault("i_o_exception", error);
  } catch (const DeviceError& error) {
    return server_fault("device_exception", error);
  } catch (const std::exception& error) {
    return server_fault("exception", error);
  }
}

void append_cause(std::string& out, const HttpError& error) {
  out += '{';
  append_type_and_reason(out, error);
  out += '}';
}

void append_error(std::string& out, const HttpError& error) {
  out += R"({"error":{"root_cause":[)";
  append_cause(out, error);
  out += "],";
  append_type_and_reason(out, error);
  out.append(R"(},"status":)").append(std::to_string(error.status())).append("}");
}

HttpResponse error_response(const HttpError& error) {
  HttpResponse response{.status = error.status(), .body = {}};
  append_error(response.body, error);
  if (error.status() == 429) response.headers.emplace_back("Retry-After", "1");
  if (error.status() == 401) response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Warpdex")");
  return response;
}

}  // namespace warpdex
