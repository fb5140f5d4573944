#include "engine/live/live_merge.hpp"

#include <algorithm>
#include <bit>

#include "engine/storage/revision.hpp"
#include "index/writing/merge.hpp"
#include "query/batches/placement.hpp"

namespace warpdex {
namespace {

std::span<const LiveSegment> find_inputs(const Snapshot& snapshot, std::span<const LiveSegment> inputs) {
  return {std::ranges::find(snapshot.segments(), inputs[0].segment, &LiveSegment::segment), inputs.size()};
}

// Deletes from `merged` what has been deleted from its inputs since the merge began.
void catch_up(const Database& database, const Snapshot& snapshot, std::span<const LiveSegment> inputs,
              LiveSegment& merged) {
  const std::span<const LiveSegment> now = find_inputs(snapshot, inputs);
  std::vector<uint32_t> documents;
  uint32_t first = 0;
  for (size_t input = 0; input < inputs.size(); first += inputs[input++].live_documents()) {
    const LiveSegment& then = inputs[input];
    if (now[input].deletions == then.deletions) continue;
    const std::span<const uint32_t> deleted = now[input].deletions->bits();
    for (uint32_t word = 0, number = first; word < deleted.size(); ++word) {
      const uint32_t kept = then.deletions ? ~then.deletions->bits()[word] : ~0U;
      for (uint32_t since = deleted[word] & kept; since != 0; since &= since - 1) {
        const uint32_t document = number + std::popcount(kept & low_mask(std::countr_zero(since)));
        if (merged.is_live(document)) documents.push_back(document);
      }
      number += std::popcount(kept);
    }
  }
  if (!documents.empty()) merged = with_deletions(database, snapshot.mapping(), merged, documents);
}

Leftovers leftovers_of(std::span<const LiveSegment> inputs) {
  Leftovers leftovers;
  for (const LiveSegment& live : inputs) {
    if (!live.segment->path().empty()) leftovers.files.push_back(live.segment->path());
    for (uint32_t document = 0; live.deletions && document < live.segment->documents(); ++document) {
      if (!live.is_live(document)) leftovers.sources.push_back(live.segment->sources()[document]);
    }
  }
  return leftovers;
}

}  // namespace

void merge_live(Head& head, std::span<const LiveSegment> inputs, const std::filesystem::path& path,
                const WarmUp& warm_up) {
  Leftovers leftovers = leftovers_of(inputs);
  LiveSegment merged;
  if (std::ranges::any_of(inputs, &LiveSegment::live_documents)) {
    const std::shared_ptr<const Mapping> mapping = head.view()->snapshot().shared_mapping();
    merged.segment = merge_segments(*mapping, inputs, path);
    if (warm_up && (!path.empty() || merged.segment->documents() > kFreshDocuments))
      warm_up(Snapshot(mapping, {merged}));
    catch_up(head.database(), head.view()->snapshot(), inputs, merged);
  }

  const std::scoped_lock lock(head.changing);
  const auto view = head.view();
  const Snapshot& snapshot = view->snapshot();
  const std::span<const LiveSegment> replaced = find_inputs(snapshot, inputs);
  std::vector<LiveSegment> segments(snapshot.segments().begin(), replaced.begin());
  if (merged.segment) {
    catch_up(head.database(), snapshot, inputs, merged);
    segments.push_back(merged);
  }
  segments.insert(segments.end(), replaced.end(), snapshot.segments().end());
  head.publish(Snapshot(snapshot.shared_mapping(), std::move(segments)));
  head.leftovers.take(leftovers);
  head.is_saved = false;
  if (!path.empty()) head.unsaved_work += merged.segment ? merged.segment->bytes().unchecked().size() : 0;
}

}  // namespace warpdex
