#include <unistd.h>
#include <warpdex/limits.hpp>

#include <CLI/ExtraValidators.hpp>
#include <chrono>
#include <format>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "base/parallel.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/query_run.hpp"
#include "datasets/text_stream.hpp"
#include "engine/live/live_index.hpp"
#include "engine/search/json_search.hpp"
#include "query/language/json_text.hpp"
#include "text/printable.hpp"

namespace warpdex {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint32_t kHitsOfOneQuery = 10;

constexpr uint32_t kSnippetWidth = 100;

struct SearchCommand {
  std::string index;
  std::optional<std::string> text;
  std::string body;
  RunOptions run;
  std::optional<int64_t> k;
  std::optional<float> k1;
  std::optional<float> b;
  bool json = false;

  DeviceOptions device;
};

std::string time_and_device(Clock::time_point started, Device device) {
  return std::format("in {:.1f} ms on the {}",
                     std::chrono::duration<double, std::milli>(Clock::now() - started).count(),
                     device == Device::kGpu ? "GPU" : "CPU");
}

void print_hits(Searcher& searcher, const IndexView& view, const SearchRequest& request) {
  const auto started = Clock::now();
  const SearchResult result = std::move(searcher.search(view.snapshot(), {&request, 1})[0]);
  if (result.error) std::rethrow_exception(result.error);
  const std::string summary =
      std::format("{} of {}{} matches {}\n", result.hits.size(), result.total_is_exact ? "" : "over ",
                  result.total, time_and_device(started, result.device));

  const bool in_colour = isatty(STDOUT_FILENO) == 1 && std::getenv("NO_COLOR") == nullptr;
  const std::string_view plain = in_colour ? "\x1B[0m" : "";
  std::string source;
  size_t rank = 0;
  for (const auto& [row, score] : result.hits) {
    std::cout << std::format("{:>3}. {:8.4f}  {}{}{}\n", ++rank, score, in_colour ? "\x1B[36m" : "",
                             printable(view.snapshot().id(row)), plain);
    if (!view.stores_documents()) continue;
    view.read_source(row, source);
    std::cout << "     "
              << snippet(view.snapshot(), request.query, source, kSnippetWidth, in_colour ? "\x1B[1m" : "",
                         plain)
              << '\n';
  }
  std::cerr << summary;
}

ParsedSearch read_search(const std::string& path, const Mapping& mapping) {
  const std::string body = read_text(File::open_input(path), limits::kRequestBytes);
  try {
    return parse_search(mapping, parse_json(body));
  } catch (const InputError& error) {
    throw InputError(std::format("{}: {}", path, error.what()));
  }
}

void search(const SearchCommand& command) {
  if (!command.text && command.body.empty() && command.run.queries.empty()) {
    throw CLI::ValidationError("search needs a text, --body FILE or --queries FILE");
  }
  refuse_overwriting("--run", command.run.run, {command.run.queries, command.run.exclude, command.run.pairs});
  const LiveIndex index(command.index, {});
  const auto view = with_similarity(index.view(), command.k1, command.b);
  const Snapshot& snapshot = view->snapshot();
  std::future<void> prepared;
  if (command.device.device == Device::kGpu) {
    prepared = std::async(std::launch::async, [&] {
      with_threads(command.device.threads, [&] { prepare_lists_on_host(snapshot); });
    });
  }
  Searcher searcher(command.device);

  if (!command.run.queries.empty()) {
    run_queries(searcher, snapshot, command.k, command.run);
    return;
  }

  ParsedSearch parsed;
  if (command.text) {
    if (snapshot.mapping().text_fields().empty() && !snapshot.mapping().vector_fields().empty()) {
      throw InputError("the index has vectors and no text: search it with --queries or --body");
    }
    parsed.request.query = free_text_query(snapshot.mapping(), *command.text);
    parsed.request.k = command.k.value_or(kHitsOfOneQuery);
  } else {
    parsed = read_search(command.body, snapshot.mapping());
  }
  if (command.text && !command.json) {
    print_hits(searcher, *view, parsed.request);
    return;
  }
  const auto started = Clock::now();
  const JsonAnswer answer = answer_search(searcher, *view, index.name(), parsed);
  std::cout << answer.json << '\n';
  std::cerr << "Searched " << time_and_device(started, answer.device) << '\n';
}

}  // namespace

void add_search_command(CLI::App& app) {
  const auto given = std::make_shared<SearchCommand>();
  CLI::App& command =
      *app.add_subcommand("search", "Search an index with one text, a JSON body or a file of queries");
  command.add_option("index", given->index, "The index's folder")->required()->type_name("PATH");
  CLI::Option* text =
      command.add_option("text", given->text, "Free text, without operators, for every text field");
  CLI::Option* k =
      command.add_option("-k", given->k, "Hits for each query (default: 10, and 1000 with --queries)")
          ->check(CLI::Range(int64_t{0}, int64_t{limits::kHits}).description(""));
  CLI::Option* json = command.add_flag("--json", given->json, "Print the response of a _search");
  CLI::Option* body =
      command.add_option("--body", given->body, "A file with the body of a _search; - for standard input")
          ->type_name("FILE")
          ->excludes(text, k);
  CLI::Option* queries = command
                             .add_option("--queries", given->run.queries,
                                         "id<TAB>text, JSON Lines, or one query a line; makes a TREC run")
                             ->type_name("FILE")
                             ->excludes(text, body, json);
  command.add_option("--encoding", given->run.encoding, "That of the queries, if it is not UTF-8")
      ->type_name("NAME")
      ->needs(queries);
  command.add_option("--run", given->run.run, "Where the run goes (default: standard output)")
      ->type_name("FILE")
      ->needs(queries);
  command.add_flag("--skip-self", given->run.skip_self, "Leave out the document that has the query's id")
      ->needs(queries);
  command.add_option("--exclude", given->run.exclude, "Leave out what these judgments call relevant")
      ->type_name("QRELS")
      ->needs(queries);
  command
      .add_option("--pairs", given->run.pairs,
                  "Score just these documents: a run, judgments, or `query document` lines")
      ->type_name("FILE")
      ->needs(queries);
  command.add_option("--field", given->run.fields, "Search only this text or vector field; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->needs(queries);
  command
      .add_option("--radius", given->run.radius, "Widen each value of an integer row by this much both ways")
      ->needs(queries);
  add_bm25_options(command, given->k1, given->b);
  add_device_options(command, given->device);
  command.callback([given] { search(*given); });
}

}  // namespace warpdex
