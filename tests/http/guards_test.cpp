// What the server refuses, and how it stops.
#include <zlib.h>
#include <warpdex/limits.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <thread>

#include "http/errors.hpp"
#include "http/transport/transport.hpp"
#include "tests/support/server.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::chrono_literals;

std::string with_usual(std::string_view header) {
  return std::string(kUsualHeaders).append(header).append("\r\n");
}

std::string gzipped(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 15 + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(text.size() / 50 + 1000, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

struct Echo final : HttpService {
  void admit(const HttpRequest& /*request*/) override {}
  HttpResponse answer(HttpRequest& request) override { return {.body = request.body}; }
  HttpResponse refuse(const HttpRequest& /*request*/, const HttpError& error) override {
    return error_response(error);
  }
};

}  // namespace

TEST_CASE("Another address than loopback needs a key, and a taken port is an error", "[http]") {
  const TemporaryFolder folder;
  const Outcome exposed = run_program({"serve", folder / "a", "--host", "0.0.0.0", "--port", "0"});
  CHECK(exposed.status == 1);
  CHECK_THAT(exposed.err, ContainsSubstring("--api-key-file"));
  CHECK(run_program({"serve", folder / "a", "--api-key-file", folder.write("keys", "\n# none\n")}).status ==
        1);
  const std::string not_pem = folder.write("not.pem", "text");
  CHECK_THAT(run_program({"serve", folder / "a", "--tls-cert", not_pem, "--tls-key", not_pem}).err,
             ContainsSubstring("not.pem"));

  const ServerProcess first(folder / "b");
  const Outcome second = run_program({"serve", folder / "c", "--port", std::to_string(first.port())});
  CHECK(second.status == 1);
  CHECK_THAT(second.err, ContainsSubstring("in use"));
}

TEST_CASE("A key is taken as Bearer, ApiKey or Basic", "[http]") {
  const TemporaryFolder folder;
  const ServerProcess server(folder / "data",
                             {"--api-key-file", folder.write("keys", "\xEF\xBB\xBFsesame\r\nother")});
  const auto status_with = [&](const std::string& credentials) {
    return server.call("GET /", "", "Host: search.example\r\nAuthorization: " + credentials + "\r\n").status;
  };
  for (const char* good :
       {"Bearer sesame", "bearer other", "ApiKey sesame", "ApiKey bWU6c2VzYW1l", "Basic bWU6c2VzYW1l"}) {
    CHECK(status_with(good) == 200);
  }
  for (const char* bad :
       {"", "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame", "Basic bWU6", "Digest sesame"}) {
    CHECK(status_with(bad) == 401);
  }
  for (const char* line :
       {"GET /_metrics", "GET /_ui", "GET /_cat/indices", "PUT /new", "GET /_health/_search"}) {
    CHECK_THAT(server.call(line).head, ContainsSubstring("WWW-Authenticate"));
  }
  CHECK(server.call("GET /_health").body == R"({"status":"green"})");
}

TEST_CASE("What a browser would send for another site is refused", "[http]") {
  const TemporaryFolder folder;
  const ServerProcess server(folder.path());
  for (const char* host : {"localhost:9200", "127.0.0.1", "[::1]:9200"}) {
    CHECK(server.call("GET /", "", std::string("Host: ") + host + "\r\n").status == 200);
  }
  for (const char* host :
       {"rebound.example", "localhost.rebound.example:9200", "127.0.0.1.rebound.example", ""}) {
    CHECK(server.call("GET /", "", std::string("Host: ") + host + "\r\n").status == 403);
  }
  for (const char* header : {"Origin: http://other.example", "Origin: null", "Sec-Fetch-Site: same-site"}) {
    CHECK(server.call("PUT /new", "", with_usual(header)).status == 403);
  }
  for (const char* type :
       {"text/plain", "application/x-www-form-urlencoded", "text/plain; application/json", ""}) {
    CHECK(
        server.call("POST /new/_doc", "{}", std::string("Host: localhost\r\nContent-Type: ") + type + "\r\n")
            .status == 406);
  }
  CHECK_THAT(server.call("OPTIONS /").head, !ContainsSubstring("Access-Control"));
  CHECK(server.call("GET /_cat/indices", "", with_usual("Origin: http://localhost")).body.empty());
}

TEST_CASE("Names cannot leave their folders", "[http]") {
  const TemporaryFolder folder;
  CHECK(ServerProcess(folder.path()).call("PUT /outside").status == 200);
  const ServerProcess server(folder / "data", {"--backup-dir", folder / "backups"});
  CHECK(server.call("PUT /inside").status == 200);
  for (const std::string name :
       {"..", "%2E%2E", "..%2Foutside", "a%2Fb", "a%5Cb", "a%00b", ".hidden", "Upper", "%FF"}) {
    INFO(name);
    CHECK(server.call("PUT /" + name).status == 400);
    CHECK(server.call("POST /" + name + "/_doc", "{}").status == 400);
    CHECK(server.call("POST /inside/_backup/" + name).status == 400);
    CHECK(server.call("GET /" + name + "/_count").status >= 400);
    CHECK(server.call("DELETE /" + name).status >= 400);
  }
  CHECK(server.call("POST /_bulk", "{\"index\":{\"_index\":\"../outside\"}}\n{}\n")
            .at("/items/0/index/status") == 400);
  CHECK(server.call("DELETE /*").status == 400);
  CHECK(std::filesystem::exists(folder / "outside"));
  CHECK(server.call("GET /_cat/indices?h=index").body == "inside\n");
}

TEST_CASE("Bodies may be gzipped or chunked, and bad or huge ones are refused", "[http]") {
  const TemporaryFolder folder;
  const ServerProcess server(folder.path());
  const std::string gzip = with_usual("Content-Encoding: gzip");
  CHECK(server.call("PUT /notes/_doc/1", gzipped(R"({"text":"fox"})"), gzip).status == 201);
  CHECK(server.call("PUT /notes/_doc/2", "{}", gzip).status == 400);
  CHECK_THAT(server.call("POST /_bulk", gzipped(std::string(limits::kRequestBytes + 1, ' ')), gzip).error(),
             ContainsSubstring("100000000 bytes"));
  CHECK(server.call("POST /_bulk", "", with_usual("Content-Length: 100000001")).status == 413);
  CHECK(server.call("GET /" + std::string(8000, 'a') + "/_search").status == 404);
  CHECK(server.call("GET /" + std::string(9000, 'a')).status == 414);
  CHECK_THAT(server.call("POST /notes/_search", std::string(100'000, '[')).error(), ContainsSubstring("64"));

  const auto send_chunks = [&](std::string_view chunks) {
    HttpClient client(server.port());
    client.send("GET /notes/_count HTTP/1.1\r\n" + with_usual("Transfer-Encoding: chunked") + "\r\n");
    client.send(chunks);
    client.finish_sending();
    return client.receive().status;
  };
  CHECK(send_chunks("1\r\n{\r\n1\r\n}\r\n0\r\n\r\n") == 200);
  CHECK(send_chunks("-2\r\n{}\r\n0\r\n\r\n") == 400);
  CHECK(send_chunks("zz\r\n{}\r\n0\r\n\r\n") == 400);
}

TEST_CASE("A connection outlives errors, but not a request that was not read to its end", "[http]") {
  const TemporaryFolder folder;
  const ServerProcess server(folder.path());
  HttpClient client(server.port());
  for (int round = 0; round < 60; ++round) {
    REQUIRE(client.call("DELETE /absent").status == 404);
    REQUIRE(client.call("HEAD /").status == 200);
  }
  const std::string request = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
  client.send(request + request);
  CHECK(client.receive().status == 200);
  CHECK(client.receive().status == 200);
  client.send("NONSENSE\r\n" + request);
  CHECK(client.receive().status == 400);
  CHECK(client.receive().status == 0);
}

TEST_CASE("A client that stalls in mid-request is dropped", "[http]") {
  Echo echo;
  Transport transport({.port = 0, .tls = {}, .patience = 100ms}, echo);
  const std::jthread serving([&] { transport.run(); });
  HttpClient slow(transport.port());
  slow.send("POST / HTTP/1.1\r\nContent-Length: 10\r\n\r\n{");
  CHECK(HttpClient(transport.port()).call("POST /", "{}").body == "{}");
  CHECK(slow.receive().status == 400);
  transport.stop();
}

TEST_CASE("A connection loses no input as it moves from thread to thread", "[http]") {
  Echo echo;
  Transport transport({.port = 0, .tls = {}, .thread_life = 0ms}, echo);
  const std::jthread serving([&] { transport.run(); });
  HttpClient client(transport.port());
  for (int number = 0; number < 10; ++number)
    client.send(std::format("POST / HTTP/1.1\r\nContent-Length: 1\r\n\r\n{}", number));
  for (int number = 0; number < 10; ++number) CHECK(client.receive().body == std::to_string(number));
  CHECK(transport.connections() == 1);
  transport.stop();
}

TEST_CASE("On SIGTERM a request in progress gets its answer", "[http]") {
  const TemporaryFolder folder;
  ServerProcess server(folder.path());
  HttpClient idle(server.port());
  HttpClient writer(server.port());
  REQUIRE(idle.call("GET /").status == 200);
  REQUIRE(writer.call("GET /").status == 200);
  writer.send("PUT /notes/_doc/1 HTTP/1.1\r\n" + with_usual("Content-Length: 2") + "\r\n{");
  server.program().signal(SIGTERM);
  CHECK(idle.receive().status == 0);
  writer.send("}");
  CHECK(writer.receive().status == 201);
  CHECK(server.end(0).status == 0);
  CHECK(ServerProcess(folder.path()).call("GET /notes/_doc/1").status == 200);
}

}  // namespace warpdex::testing
