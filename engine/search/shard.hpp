// One of several indexes that are searched as if they were one.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "engine/live/index_view.hpp"
#include "query/batches/segment_range.hpp"

namespace warpdex {

struct Shard {
  // `view` is of `paths[own]`. Throws InputError if the indexes differ in their mappings, or a later one has
  // one of its ids.
  Shard(const IndexView& view, std::span<const std::filesystem::path> paths, size_t own);

  std::shared_ptr<const IndexView> whole;  // Of all the indexes. It can read only the shard's own documents.
  SegmentRange segments;
};

}  // namespace warpdex
