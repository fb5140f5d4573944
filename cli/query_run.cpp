#include "cli/query_run.hpp"

#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <chrono>
#include <cstring>
#include <format>
#include <fstream>
#include <future>
#include <iostream>

#include "engine/text_search.hpp"
#include "text/printable.hpp"

namespace warpdex {
namespace {

// Enough to fill a GPU, at about 50 MB for a chunk's arrays and text.
constexpr size_t kHitsInChunk = 1'000'000;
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

void check_written(std::ostream& out, const std::filesystem::path& run) {
  if (out.flush()) return;
  throw IoError(std::format("cannot write to {}: {}", run.empty() ? "standard output" : run.string(),
                            std::strerror(errno)));
}

}  // namespace

void run_queries(Searcher& searcher, const Snapshot& snapshot, QueryReader& queries,
                 const std::filesystem::path& run, const RunFormat& format) {
  const auto started = std::chrono::steady_clock::now();
  const std::vector<FieldId> fields = snapshot.mapping().text_fields();
  const size_t k = std::min<size_t>(format.hits_needed(), snapshot.documents());
  if (k > limits::kHits) {
    throw InputError(
        std::format("k and the documents to leave out are over the limit of {} hits", limits::kHits));
  }
  const size_t chunk_size = std::min(kQueriesInChunk, kHitsInChunk / (k + 1));
  std::ofstream file;
  std::ostream& out = run.empty() ? std::cout : file;
  Tally tally;

  // While one chunk is searched, the one before is formatted and the one before that is written.
  std::array<Chunk, 3> chunks;
  std::shared_future<void> last_written;
  for (size_t number = 0;; ++number) {
    Chunk& chunk = chunks[number % chunks.size()];
    if (chunk.written.valid()) chunk.written.get();
    const bool has_queries = queries.read(chunk_size, chunk.ids, chunk.texts);
    if (number == 0 && !run.empty()) {  // Only now, so that an unreadable query file spoils no earlier run.
      file.open(run, std::ios::binary);
      check_written(file, run);
    }
    if (!has_queries) break;
    chunk.hits = chunk.storage.matrix(chunk.texts.size(), k);
    tally.add(chunk, searcher.search(snapshot, {.texts = chunk.texts.view(), .fields = fields}, chunk.hits));
    chunk.written = last_written = std::async(std::launch::async, [&, before = last_written]() mutable {
      chunk.text.format(snapshot, chunk.ids.view(), chunk.hits, format);
      if (before.valid()) std::exchange(before, {}).get();
      tally.lines += chunk.text.write(out);
      check_written(out, run);
    });
  }
  if (last_written.valid()) last_written.get();

  tally.print(std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
  if (tally.refused > 0) throw InputError(std::format("{} of the queries were refused", tally.refused));
}

}  // namespace warpdex
