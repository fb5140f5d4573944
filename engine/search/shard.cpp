#include "engine/search/shard.hpp"

#include <format>

#include "base/parallel.hpp"
#include "engine/storage/index_folder.hpp"

namespace warpdex {

Shard::Shard(const IndexView& view, std::span<const std::filesystem::path> paths, size_t own) {
  std::vector<LiveSegment> all;
  const auto append = [&](const Snapshot& part) { all.append_range(part.segments()); };
  for (size_t index = 0; index < paths.size(); ++index) {
    if (index == own) {
      segments = {all.size(), all.size() + view.snapshot().segments().size()};
      append(view.snapshot());
      continue;
    }
    const IndexFolder other = IndexFolder::open(paths[index], Access::kReadOnly);
    if (other.snapshot->mapping().serialize() != view.snapshot().mapping().serialize()) {
      throw InputError(
          std::format("the shards {} and {} differ in their fields or settings: build them with one "
                      "mapping that names every field",
                      paths[own].string(), paths[index].string()));
    }
    append(*other.snapshot);
  }
  whole = view.with_segments(std::move(all));

  const Snapshot& snapshot = whole->snapshot();
  for (const LiveSegment& live : snapshot.segments().subspan(segments.first, segments.end - segments.first)) {
    parallel_each(live.segment->documents(), 4096, [&](uint32_t document) {
      const Row row = live.first_row + document;
      if (!live.is_live(document) || snapshot.find(snapshot.id(row)) == row) return;
      throw InputError(
          std::format("the id [{}] is in {} and in another shard: give each document an id of its own",
                      snapshot.id(row), paths[own].string()));
    });
  }
}

}  // namespace warpdex
