// An open index at one moment: a snapshot, and the stored documents of its rows.
#pragma once

#include <warpdex/errors.hpp>

#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>

#include "engine/storage/database.hpp"
#include "query/language/response.hpp"

namespace warpdex {

struct ClosedError : InputError {
  ClosedError() : InputError("the index has been closed") {}
};

// What all the views of an index share. Views may outlive the index, but its database must not: it would keep
// the lock, and could write into a folder that has since been given to another index.
struct SharedStore {
  std::shared_mutex closing;
  std::shared_ptr<const Database> database;  // Null once closed.
  bool has_documents = true;
};

// Immutable and thread-safe.
class IndexView {
 public:
  // Sources that were deleted later are not erased while any view holds `era`.
  IndexView(Snapshot snapshot, std::shared_ptr<SharedStore> store, std::shared_ptr<const void> era)
      : snapshot_(std::move(snapshot)), store_(std::move(store)), era_(std::move(era)) {}

  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
  [[nodiscard]] bool stores_documents() const { return store_->has_documents; }

  // Throws InputError if the index stores no documents or has been closed.
  void read_source(Row row, std::string& source) const;

  // For a response: empty if the index stores no documents. It refers to this view.
  [[nodiscard]] SourceReader source_reader() const;

  // As in WriteResult.
  [[nodiscard]] uint64_t sequence(Row row) const;
  [[nodiscard]] uint64_t version(Row row) const;

  // This view's segments among others, whose documents it must not be asked to read.
  [[nodiscard]] std::shared_ptr<const IndexView> with_segments(std::vector<LiveSegment> segments) const;

  // The same documents, scored with another k1 or b.
  friend std::shared_ptr<const IndexView> with_similarity(std::shared_ptr<const IndexView> view,
                                                          std::optional<float> k1, std::optional<float> b);

 private:
  Snapshot snapshot_;
  std::shared_ptr<SharedStore> store_;
  std::shared_ptr<const void> era_;
};

// Where the database has the version of the document stored at an address, unless that is 1.
std::string version_key(SourceAddress address);

}  // namespace warpdex
