// An index on disk, open for searching and perhaps for writing.
#pragma once

#include <warpdex/device.hpp>
#include <warpdex/hits.hpp>
#include <warpdex/vector_query.hpp>
#include <warpdex/write.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpdex {

struct OpenOptions {
  DeviceOptions device = {};
  // One Index at a time, in any process, may write. Those that only read see the index as it was on opening.
  bool writable = false;
};

struct SearchOptions {
  std::size_t k = 10;
  std::vector<std::string> fields =
      {};                        // Text fields, whose scores add up, or a vector field. Empty for all.
  std::string filter = {};       // A clause of the JSON query language, or empty.
  std::optional<float> k1 = {};  // These two replace the index's own BM25 parameters.
  std::optional<float> b = {};
  std::span<const std::vector<std::string>> exclude = {};  // For each query, ids that are not to be its hits.
  std::uint64_t radius = 0;  // Widens each value of a JsonQuery's integer row both ways.

  // Called often with the number of queries that are done, on any thread and on several at once. It may
  // throw, to call the search off.
  std::function<void(std::size_t)> on_progress = nullptr;
};

// A clause of the query language, such as {"match_phrase": {...}}, or a vector: an object of tokens and
// weights, or an array for a token set or an integer row.
struct JsonQuery {
  std::string_view json;
};

using AnyQuery = std::variant<std::string_view, VectorQuery, JsonQuery>;

// Every member is thread-safe. Errors are those of warpdex/errors.hpp.
class Index {
 public:
  static Index open(const std::filesystem::path& path, const OpenOptions& options = {});

  // Makes an empty index and opens it for writing. `definition` is {"settings": ..., "mappings": ...}, as in
  // OpenSearch; fields that it leaves out are mapped when they are first seen.
  static Index create(const std::filesystem::path& path, std::string_view definition = "{}",
                      const DeviceOptions& device = {});

  // Opens `paths[shard]` for reading, as a part of the index that all the paths would make together. Its hits
  // have the scores and rows that they would have there, so the best of all the shards' hits, by score and
  // then by row, are that index's. The paths need the same mapping, and no id in common. Of the others, only
  // the terms and ids are read. A shard has no `search_json`.
  static Index open_shard(std::span<const std::filesystem::path> paths, std::size_t shard,
                          const DeviceOptions& device = {});

  ~Index();
  Index(Index&& other) noexcept;
  Index& operator=(Index&& other) noexcept;

  // The number of documents.
  [[nodiscard]] std::uint64_t size() const;

  // The stored JSON of the document with this id.
  [[nodiscard]] std::optional<std::string> document(std::string_view id) const;

  // Each query is free text without operators. Large batches are much the fastest. A query that is refused
  // fails alone: see Hits::failure.
  [[nodiscard]] Hits search(std::span<const std::string> queries, const SearchOptions& options = {}) const;
  [[nodiscard]] Hits search(std::string_view query, const SearchOptions& options = {}) const;

  // The same into a Hits that is reused, so that nothing is allocated for each query.
  void search(std::span<const std::string> queries, const SearchOptions& options, Hits& hits) const;
  void search(std::span<const std::string_view> queries, const SearchOptions& options, Hits& hits) const;

  // In the vector field that `options.fields` names, or the index's only one.
  [[nodiscard]] Hits search(std::span<const VectorQuery> queries, const SearchOptions& options = {}) const;
  void search(std::span<const VectorQuery> queries, const SearchOptions& options, Hits& hits) const;

  // Queries of any kinds together.
  void search(std::span<const AnyQuery> queries, const SearchOptions& options, Hits& hits) const;

  // For each query, what a search would score each of its list of ids: 0 if it does not match, and NaN if it
  // is not in the index, fails the filter or is excluded. `options.k` is not used. Throws InputError if a
  // query is refused.
  using Scores = std::vector<std::vector<float>>;
  [[nodiscard]] Scores score(std::span<const std::string> queries,
                             std::span<const std::vector<std::string>> ids,
                             const SearchOptions& options = {}) const;
  [[nodiscard]] Scores score(std::span<const VectorQuery> queries,
                             std::span<const std::vector<std::string>> ids,
                             const SearchOptions& options = {}) const;
  [[nodiscard]] Scores score(std::span<const AnyQuery> queries, std::span<const std::vector<std::string>> ids,
                             const SearchOptions& options = {}) const;

  // From the body of an OpenSearch `_search` to that of its response.
  [[nodiscard]] std::string search_json(std::string_view body) const;

  // Does now what the first searches would otherwise do, such as copying the index to the GPU.
  void warm_up() const;

  // Applies the writes in order. When it returns they are on disk, and every later search sees them; after a
  // crash in between, either all of them are there or none. A write that is refused fails alone.
  std::vector<WriteResult> write(std::span<const Write> writes);

  // Adds or replaces one document, and throws InputError if it is refused.
  void put(std::string_view id, std::string_view document);

  // Returns whether there was such a document.
  bool remove(std::string_view id);

  // Merges the segments as far as they go. Merging in the background makes this optional.
  void merge();

  // Writes a whole index to a path that does not exist yet, while searches and writes go on. Needs
  // `writable`.
  void back_up(const std::filesystem::path& destination) const;

 private:
  struct State;
  explicit Index(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace warpdex
