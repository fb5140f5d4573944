#include "http/server.hpp"

#include <malloc.h>
#include <simdjson.h>

#include <condition_variable>
#include <format>
#include <thread>

#include "base/strings.hpp"
#include "http/access.hpp"
#include "http/errors.hpp"
#include "http/indent_json.hpp"
#include "http/log.hpp"
#include "http/routes/router.hpp"
#include "query/language/source_filter.hpp"

namespace warpdex {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kTidyInterval = std::chrono::seconds(5);

void require_utf8(const HttpRequest& request) {
  const auto is_valid = [](const std::string& text) { return simdjson::validate_utf8(text); };
  const auto are_valid = [&](const auto& pair) { return is_valid(pair.first) && is_valid(pair.second); };
  if (!std::ranges::all_of(request.path, is_valid) || !std::ranges::all_of(request.parameters, are_valid)) {
    throw bad_request("the URL is not UTF-8 once it is decoded");
  }
}

bool holds_json(const HttpResponse& response) {
  return std::string_view(response.content_type) == "application/json";
}

// `paths` are between commas, and those after a minus are left out.
std::string filtered(std::string_view answer, std::string_view paths) {
  SourceFilter filter;
  for (const std::string_view path : split(paths, ',')) {
    const bool excludes = path.starts_with('-');
    (excludes ? filter.excludes : filter.includes).emplace_back(path.substr(excludes ? 1 : 0));
  }
  std::string kept;
  append_source(kept, answer, filter);
  return kept;
}

}  // namespace

class Server::Service final : public HttpService {
 public:
  explicit Service(const ServerOptions& options)
      : access_(options.api_keys, options.transport.host),
        transport_(options.transport, *this),
        node_(options, transport_) {}

  [[nodiscard]] int port() const { return transport_.port(); }

  void run() {
    {
      const std::jthread housekeeper([this](const std::stop_token& stop) { keep_house(stop); });
      transport_.run();
    }
    node_.catalog.close();
  }

  void stop() {
    node_.ready = false;
    transport_.stop();
  }

  void admit(const HttpRequest& request) override { access_.check(request); }

  HttpResponse answer(HttpRequest& request) override {
    request.arrived = Clock::now();
    RequestKind kind = RequestKind::kOther;
    HttpResponse response;
    try {
      require_utf8(request);
      if (request.body.starts_with("\xEF\xBB\xBF")) request.body.erase(0, 3);  // A byte-order mark.
      const Route& route = find_route(request);
      kind = route.kind;
      response = route.handler(node_, request);
      if (const auto paths = request.parameter("filter_path");
          paths && holds_json(response) && response.body.starts_with('{')) {
        response.body = filtered(response.body, *paths);
      }
    } catch (const std::exception&) {
      response = error_response(current_error());
    }
    finish(request, kind, Clock::now() - request.arrived, response);
    return response;
  }

  HttpResponse refuse(const HttpRequest& request, const HttpError& error) override {
    HttpResponse response = error_response(error);
    finish(request, RequestKind::kOther, {}, response);
    return response;
  }

 private:
  void finish(const HttpRequest& request, RequestKind kind, Clock::duration duration,
              HttpResponse& response) {
    if (request.parameter("pretty").value_or("false") != "false" && holds_json(response)) {
      response.body = indent_json(response.body);
    }
    response.headers.emplace_back("X-Content-Type-Options", "nosniff");
    if (node_.options.elastic_clients) response.headers.emplace_back("X-Elastic-Product", "Elasticsearch");
    node_.metrics.count_request(kind, response.status, duration);
    if (node_.options.log_requests) {
      // Without the query string, which can hold what users searched for.
      log_info(std::format("{} {} {} {:.3f} ms", request.method,
                           request.target.substr(0, request.target.find('?')), response.status,
                           std::chrono::duration<double, std::milli>(duration).count()));
    }
  }

  void keep_house(const std::stop_token& stop) {
    for (const NamedIndex& named : node_.catalog.open_indexes()) {
      try {
        node_.searcher.warm_up(named.index->view()->snapshot());
      } catch (const std::exception& error) {
        log_error(std::format("index [{}]: {}", named.name, error.what()));
      }
    }
    node_.settle_gpu();
    node_.ready = true;

    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    std::string gpu_failure;
    while (!stopped.wait_for(lock, stop, kTidyInterval, [&] { return stop.stop_requested(); })) {
      node_.scrolls.remove_expired();
      node_.settle_gpu();
      malloc_trim(0);  // Else each of malloc's many arenas keeps the most that its threads have ever needed.
      if (!gpu_failure.empty()) continue;
      gpu_failure = node_.searcher.gpu_failure();
      if (!gpu_failure.empty()) log_error("searching on the CPU from now on: " + gpu_failure);
    }
  }

  AccessPolicy access_;
  Transport transport_;
  Node node_;
};

Server::Server(const ServerOptions& options) : service_(std::make_unique<Service>(options)) {}
Server::~Server() = default;

int Server::port() const { return service_->port(); }
void Server::run() { service_->run(); }
void Server::stop() { service_->stop(); }

}  // namespace warpdex
