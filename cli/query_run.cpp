#include "cli/query_run.hpp"

#include <warpdex/errors.hpp>

#include <chrono>
#include <format>
#include <future>
#include <iostream>
#include <ranges>

#include "cli/output.hpp"
#include "cli/pair_file.hpp"
#include "cli/trec_run.hpp"
#include "datasets/input_files.hpp"
#include "datasets/query_reader.hpp"
#include "engine/search/text_search.hpp"
#include "engine/search/vector_search.hpp"
#include "text/printable.hpp"

namespace warpdex {
namespace {

constexpr size_t kHitsInRun = 1000;

// Enough to fill a GPU, at about 100 MB for a chunk's arrays and text.
constexpr size_t kHitsInChunk = 2'000'000;
constexpr size_t kQueriesInChunk = 65'536;

struct Chunk {
  Chunk() = default;
  ~Chunk() {
    if (written.valid()) written.wait();
  }
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;

  StringBatch ids;
  StringBatch texts;
  HitStorage storage;
  HitMatrix hits;
  RunText text;
  std::shared_future<void> written;
};

struct Tally {
  uint64_t on_gpu = 0;
  uint64_t on_cpu = 0;
  uint64_t refused = 0;
  uint64_t lines = 0;

  void add(const Chunk& chunk, const BatchReport& report) {
    (report.device == Device::kGpu ? on_gpu : on_cpu) += chunk.ids.size();
    refused += report.failures.size();
    for (const auto& [query, reason] : report.failures) {
      std::cerr << printable(std::format("warpdex: query {}: {}", chunk.ids[query], reason)) << '\n';
    }
  }

  void print(double seconds) const {
    const char* device = on_gpu == 0 ? "the CPU" : on_cpu == 0 ? "the GPU" : "the GPU and the CPU";
    std::cerr << std::format("{} queries and {} hits in {:.3f} s on {}: {:.0f} queries/s\n", on_gpu + on_cpu,
                             lines, seconds, device, static_cast<double>(on_gpu + on_cpu) / seconds);
  }
};

// Rows and sets are asked for in the form that they were indexed in, unless the file is JSON.
QueryFileOptions query_file_options(const RunOptions& options, const Field* vector_field, bool has_text) {
  QueryFileOptions file{.input = {.encoding = options.encoding}, .wants_vectors = vector_field != nullptr};
  const bool has_integers = vector_field != nullptr && vector_field->type != FieldType::kSparse && !has_text;
  if (has_integers && !inner_extension(options.queries).contains("json")) {
    file.input.format = vector_field->type == FieldType::kRow ? InputFormat::kRows : InputFormat::kSets;
  }
  if (options.radius > 0 && (vector_field == nullptr || vector_field->type != FieldType::kRow)) {
    throw InputError("--radius is only for integer rows");
  }
  return file;
}

// Makes batches of the chunks of a file of queries.
class ChunkBatches {
 public:
  ChunkBatches(const Snapshot& snapshot, const RunOptions& options)
      : snapshot_(snapshot),
        options_(options),
        fields_(searched_fields(snapshot.mapping(), options.fields)),
        vector_field_(snapshot, options.fields),
        reader_(options.queries, query_file_options(options, vector_field_.field(), !fields_.empty())),
        excluded_(options.exclude.empty() ? PairFile() : PairFile(options.exclude, true)),
        pairs_(options.pairs.empty() ? PairFile() : PairFile(options.pairs, false)) {}

  [[nodiscard]] const PairFile& pairs() const { return pairs_; }

  // The batch lasts until the next call, and has no texts at the end.
  QueryBatch read(size_t most, Chunk& chunk) {
    const bool has_queries = reader_.read(most, chunk.ids, chunk.texts);
    QueryBatch batch{.texts = chunk.texts.view(), .fields = fields_};
    if (has_queries && reader_.is_vector(0)) batch.effort = VectorField::kEffort;
    batch.tree = [&](size_t query) -> std::optional<Query> {
      if (!reader_.is_vector(query)) return std::nullopt;
      return vector_field_.tree(chunk.texts[query], options_.radius);
    };
    batch.excluded = [&](size_t query, std::vector<Row>& rows) {
      find_rows(snapshot_, excluded_.documents_of(chunk.ids[query]), rows);
      if (options_.skip_self) find_rows(snapshot_, std::array{std::string(chunk.ids[query])}, rows);
    };
    if (options_.pairs.empty()) return batch;
    batch.candidates = [&](size_t query) {
      return std::vector(std::from_range, pairs_.documents_of(chunk.ids[query]));
    };
    return batch;
  }

 private:
  const Snapshot& snapshot_;
  const RunOptions& options_;
  std::vector<FieldId> fields_;
  VectorField vector_field_;
  QueryReader reader_;
  PairFile excluded_;
  PairFile pairs_;
};

}  // namespace

void run_queries(Searcher& searcher, const Snapshot& snapshot, std::optional<size_t> k,
                 const RunOptions& options) {
  const auto started = std::chrono::steady_clock::now();
  ChunkBatches batches(snapshot, options);
  const size_t hits =
      std::min<size_t>(k.value_or(options.pairs.empty() ? kHitsInRun : batches.pairs().most_for_a_query()),
                       snapshot.documents());
  const size_t chunk_size = std::clamp<size_t>(kHitsInChunk / (hits + 1), 1, kQueriesInChunk);
  Output output(options.run);
  Tally tally;

  // While one chunk is searched, the one before is formatted and the one before that is written.
  std::array<Chunk, 3> chunks;
  std::shared_future<void> last_written;
  for (size_t number = 0;; ++number) {
    Chunk& chunk = chunks[number % chunks.size()];
    if (chunk.written.valid()) chunk.written.get();
    const QueryBatch batch = batches.read(chunk_size, chunk);
    if (number == 0) output.flush();
    if (batch.texts.size() == 0) break;
    chunk.hits = chunk.storage.matrix(batch.texts.size(), hits);
    tally.add(chunk, searcher.search(snapshot, batch, chunk.hits));
    chunk.written = last_written = std::async(std::launch::async, [&, before = last_written]() mutable {
      chunk.text.format(snapshot, chunk.ids.view(), chunk.hits);
      if (before.valid()) std::exchange(before, {}).get();
      tally.lines += chunk.text.write(output.stream());
      output.flush();
    });
  }
  if (last_written.valid()) last_written.get();

  tally.print(std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
  if (!k && options.exclude.empty() && !options.skip_self && tally.lines < batches.pairs().pairs()) {
    std::cerr << std::format("note: {} pair(s) name a query or a document that is not there\n",
                             batches.pairs().pairs() - tally.lines);
  }
  if (tally.refused > 0) throw InputError(std::format("{} of the queries were refused", tally.refused));
}

}  // namespace warpdex
