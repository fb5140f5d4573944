#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <warpdex/errors.hpp>

#include <CLI/ExtraValidators.hpp>
#include <csignal>
#include <format>
#include <memory>
#include <thread>

#include "base/ascii.hpp"
#include "base/file.hpp"
#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "datasets/text_stream.hpp"
#include "http/access.hpp"
#include "http/log.hpp"
#include "http/server.hpp"

namespace warpdex {
namespace {

struct ServeOptions {
  ServerOptions server;
  std::string api_key_file;
  std::string certificate;
  std::string certificate_key;
};

std::vector<std::string> read_api_keys(const std::string& path) {
  constexpr size_t kMostBytes = size_t{1} << 20;
  const std::string text = read_text(File::open(path), kMostBytes);
  std::vector<std::string> keys;
  size_t number = 1;
  for (std::string_view rest = text; !rest.empty(); ++number) {
    const std::string_view line = trim(take_line(rest));
    if (line.empty() || line.starts_with('#')) continue;
    if (std::ranges::any_of(line, [](char letter) { return letter <= ' ' || letter > '~'; })) {
      throw InputError(std::format("{}:{}: a key is printable ASCII without spaces", path, number));
    }
    keys.emplace_back(line);
  }
  if (keys.empty()) throw InputError(std::format("{}: it holds no key", path));
  return keys;
}

// Connections and indexes each hold files open, and the usual soft limit is 1,024.
void allow_many_files() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void log_address(const ServerOptions& options, int port) {
  const std::string& host = options.transport.host;
  const std::string url = std::format("{}://{}:{}", options.transport.tls ? "https" : "http",
                                      host.contains(':') ? '[' + host + ']' : host, port);
  if (!options.transport.tls && !is_loopback(host)) {
    log_info("keys and documents will cross the network unencrypted; --tls-cert and --tls-key prevent that");
  }
  log_info(std::format("listening on {0} (search page: {0}/_ui)", url));
}

void serve(ServeOptions& given) {
  ServerOptions& options = given.server;
  if (!given.api_key_file.empty()) options.api_keys = read_api_keys(given.api_key_file);
  if (!given.certificate.empty()) options.transport.tls.emplace(given.certificate, given.certificate_key);
  allow_many_files();
  // With a thread for each connection, glibc would make eight arenas for each core, and each wastes memory.
  mallopt(M_ARENA_MAX, std::max(16, 2 * thread_count(0)));

  // Blocked before any other thread starts, so that only the one below takes them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  Server server(options);
  log_address(options, server.port());
  {
    const std::jthread stopper([&](const std::stop_token& finished) {
      constexpr timespec kPause{.tv_sec = 0, .tv_nsec = 100'000'000};
      for (bool stopping = false; !finished.stop_requested();) {
        if (sigtimedwait(&stop_signals, nullptr, &kPause) < 0) continue;
        if (std::exchange(stopping, true)) std::_Exit(1);  // A second signal. Nothing acknowledged is lost.
        log_info("stopping once the requests in progress have their answers");
        server.stop();
      }
    });
    server.run();
  }
  log_info("stopped");
}

}  // namespace

void add_serve_command(CLI::App& app) {
  const auto given = std::make_shared<ServeOptions>();
  ServerOptions& options = given->server;
  CLI::App& command =
      *app.add_subcommand("serve", "Serve indexes over HTTP to OpenSearch clients and browsers");
  command.add_option("path", options.path, "One index, or a folder of indexes where new ones are made")
      ->required()
      ->type_name("PATH");
  command
      .add_option("--host", options.transport.host,
                  "The address to listen on; any but loopback needs an API key")
      ->capture_default_str();
  command.add_option("--port", options.transport.port, "0 for any free port")
      ->check(CLI::Range(0, 65535).description(""))
      ->capture_default_str();
  command.add_option("--api-key-file", given->api_key_file, "Keys that clients must send, one a line")
      ->check(CLI::ExistingFile);
  CLI::Option* certificate =
      command.add_option("--tls-cert", given->certificate, "Serve HTTPS with this PEM certificate chain")
          ->check(CLI::ExistingFile);
  certificate->needs(command.add_option("--tls-key", given->certificate_key, "The certificate's PEM key")
                         ->check(CLI::ExistingFile)
                         ->needs(certificate));
  command.add_flag("--elastic-clients", options.elastic_clients,
                   "Send the header that Elasticsearch's clients insist on");
  command.add_flag("--read-only", options.read_only, "Refuse every change");
  command.add_option("--backup-dir", options.backup_folder, "Where _backup puts its copies")
      ->type_name("FOLDER");
  command
      .add_option("--max-batches", options.most_batches,
                  "Batches of searches that run at a time (default: to suit the device)")
      ->check(CLI::Range(1, 4096).description(""));
  command
      .add_option("--max-waiting", options.most_waiting,
                  "Search requests that may queue before the next gets a 429")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str();
  command.add_flag("--log-requests", options.log_requests, "Log a line for every request");
  add_device_options(command, options.device);
  command.callback([given] { serve(*given); });
}

}  // namespace warpdex
