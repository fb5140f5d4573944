// Times one kind of request against Warpdex or OpenSearch on loopback, with files from make_passages.

#include <CLI/CLI.hpp>
#include <format>
#include <fstream>

#include <iostream>

#include "bench/http/load.hpp"
#include "bench/timing.hpp"
#include "query/language/json_text.hpp"

namespace warpdex::bench {
namespace {

// As --preset anserini --no-positions, in words that both servers know.
constexpr std::string_view kNewIndex = R"({
  "settings": {"number_of_shards": 1, "number_of_replicas": 0,
               "similarity": {"default": {"type": "BM25", "k1": 0.9, "b": 0.4}}},
  "mappings": {"properties": {"text": {"type": "text", "analyzer": "english", "index_options": "freqs"}}}})";

struct Options {
  std::string kind;
  std::string file;
  std::string name = "requests";
  std::string index = "passages";
  std::string field = "text";
  size_t lines = 1'000'000;
  size_t group = 1;
  double rate = 0;
  bool bodies = false;
  bool lean = false;
  bool create = false;
  Load load;
};

std::string json_of(const Options& options, std::string_view line) {
  const std::string_view text = line.substr(line.find('\t') + 1);
  if (options.bodies) return std::string(text);
  std::string quoted;
  append_json_string(quoted, text);
  return quoted;
}

// From {"_id":"7","text":"..."}.
std::string bulk_lines(std::string_view line) {
  const size_t comma = line.find(',');
  return std::format("{{\"index\":{}}}}}\n{{{}\n", line.substr(0, comma), line.substr(comma + 1));
}

std::string request_for(const Options& options, std::span<const std::string> lines) {
  std::string body;
  if (options.kind == "search" && options.bodies) {
    body = json_of(options, lines[0]);
  } else if (options.kind == "search") {
    body = std::format(R"({{"query":{{"match":{{"{}":{}}}}}{}}})", options.field, json_of(options, lines[0]),
                       options.lean ? R"(,"_source":false,"track_total_hits":false)" : "");
  } else if (options.kind == "batch") {
    for (const std::string& line : lines)
      body += (body.empty() ? R"({"queries":[)" : ",") + json_of(options, line);
    body += "]}";
  } else {
    for (const std::string& line : lines) body += bulk_lines(line);
  }
  return http_request("POST", std::format("/{}/_{}", options.index, options.kind), body);
}

void run(Options& options) {
  Load& load = options.load;
  if (options.kind == "search") options.group = 1;
  std::ifstream file(options.file);
  std::vector<std::string> lines;
  for (std::string line; options.lines-- > 0 && std::getline(file, line);) {
    lines.push_back(line);
    if (lines.size() == options.group)
      load.requests.push_back(request_for(options, std::exchange(lines, {})));
  }
  if (load.requests.empty()) throw std::runtime_error(options.file + " has too few lines for one request");
  if (options.create) {
    measure({.port = load.port,
             .requests = {http_request("PUT", '/' + options.index, kNewIndex)},
             .repeats = false,
             .expected = "acknowledged"});
  }

  load.repeats = options.kind != "bulk";
  load.expected = options.kind == "bulk"    ? R"("errors":false)"
                  : options.kind == "batch" ? R"("ids":[[)"
                                            : R"("hits":[)";
  load.requests_per_second = options.rate / static_cast<double>(options.group);
  const Measurement measured = measure(load);
  const std::vector<float>& times = measured.milliseconds;
  if (times.empty()) throw std::runtime_error("no request was answered after the warm-up");
  const auto items = static_cast<double>(times.size() * options.group);
  report(options.name, items / measured.seconds, options.kind == "bulk" ? "documents/s" : "queries/s");
  report(options.name + ": median", times[times.size() / 2], "ms");
  report(options.name + ": p99", times[times.size() * 99 / 100], "ms");
  if (measured.refused > 0)
    report(options.name + ": refused", static_cast<double>(measured.refused), "requests");
}

}  // namespace
}  // namespace warpdex::bench

int main(int argc, char** argv) try {
  warpdex::bench::Options options;
  double seconds = 5;
  double warm_up = 0;
  CLI::App app("Times one kind of request against a server on 127.0.0.1.");
  app.option_defaults()->always_capture_default()->take_last();
  app.add_option("kind", options.kind)->required()->check(CLI::IsMember({"search", "batch", "bulk"}));
  app.add_option("file", options.file, "queries.tsv, or corpus.jsonl for bulk")
      ->required()
      ->check(CLI::ExistingFile);
  app.add_option("--port", options.load.port)->required();
  app.add_option("--name", options.name, "What to call the figures");
  app.add_option("--index", options.index);
  app.add_option("--field", options.field, "The field that searches match");
  app.add_option("--lines", options.lines, "How much of the file to use");
  app.add_option("--group", options.group, "Queries or documents in a request")->check(CLI::PositiveNumber);
  app.add_option("--rate", options.rate, "Queries or documents a second, if limited");
  app.add_option("--connections", options.load.connections)->check(CLI::Range(1, 8192));
  app.add_option("--threads", options.load.threads)->check(CLI::Range(1, 64));
  app.add_option("--seconds", seconds)->check(CLI::Range(0.1, 600.0));
  app.add_option("--warm-up", warm_up, "Seconds that are not counted")->check(CLI::Range(0.0, 600.0));
  app.add_flag("--lean", options.lean, "Search without _source and totals");
  app.add_flag("--bodies", options.bodies,
               "The file has JSON in place of texts: bodies, or vectors for a batch");
  app.add_flag("--create", options.create, "Create the index first");
  CLI11_PARSE(app, argc, argv);
  options.load.duration = std::chrono::duration<double>(seconds);
  options.load.warm_up = std::chrono::duration<double>(warm_up);
  warpdex::bench::run(options);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "http_load: " << error.what() << '\n';
  return 1;
}
