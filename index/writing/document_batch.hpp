// A few documents on their way to one segment: the path of live writes.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "index/mapping/document_parser.hpp"
#include "index/segment.hpp"

namespace warpdex {

// For one thread, though `build` uses others for a large batch.
class DocumentBatch {
 public:
  explicit DocumentBatch(std::shared_ptr<const Mapping> mapping) : mapping_(std::move(mapping)) {}

  // Maps new keys dynamically. Throws InputError for a bad document, and then nothing has changed.
  void add(std::string_view id, std::string_view source);

  [[nodiscard]] size_t size() const { return ids_.size(); }

  // The one it was made with, unless a document has added fields.
  [[nodiscard]] const std::shared_ptr<const Mapping>& mapping() const { return mapping_; }

  // Of at least one document. `sources` has an address for each, or none. Documents are numbered as they were
  // added, except that one is left out if its id comes again. Without a `path` the segment stays in memory.
  [[nodiscard]] std::shared_ptr<const Segment> build(std::span<const SourceAddress> sources,
                                                     const std::filesystem::path& path = {}) const;

 private:
  std::shared_ptr<const Mapping> mapping_;
  DocumentParser parser_;
  ParsedDocuments documents_;
  StringBatch ids_;
};

}  // namespace warpdex
