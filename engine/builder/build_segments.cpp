#include "engine/builder/build_segments.hpp"

#include <algorithm>
#include <mutex>

#include "base/parallel.hpp"
#include "index/writing/merge.hpp"

namespace warpdex {

void BuildSegments::finish(SegmentBuilder& builder, const SegmentBuilder::PhaseEnded& phase_ended) {
  const auto next_path = [&] {
    return segment_path(folder_, manifest_->segments.emplace_back(manifest_->next_segment++));
  };
  for (BuiltSegment& built : builder.finish(*manifest_->mapping, next_path, phase_ended)) {
    superseded_.push_back(std::move(built.superseded));
  }
}

std::shared_ptr<const Segment> BuildSegments::open(size_t index) const {
  return Segment::open(segment_path(folder_, manifest_->segments[index]));
}

void BuildSegments::find_in_later_segments(size_t index) {
  constexpr size_t kGrain = 8192;
  constexpr size_t kAhead = 16;
  if (index + 1 == superseded_.size()) return;
  const std::shared_ptr<const Segment> segment = open(index);
  const StringTable& ids = segment->ids();
  const ZeroedArray<uint64_t> hashes(ids.size() + kAhead);
  parallel_each(ids.size(), kGrain,
                [&](uint32_t document) { hashes[document] = hash_string(ids[document]); });
  std::mutex mutex;
  for (size_t later = index + 1; later < superseded_.size(); ++later) {
    const std::shared_ptr<const Segment> other = open(later);
    parallel_each(ids.size(), kGrain, [&](uint32_t document) {
      (void)other->ids().prefetch(hashes[document + kAhead], 0);
      if (!other->ids().find(ids[document], hashes[document])) return;
      const std::scoped_lock lock(mutex);
      superseded_[index].push_back(document);
    });
  }
}

void BuildSegments::drop_duplicates(const std::function<void(std::string_view)>& on_dropped) {
  std::vector<uint64_t> kept;
  for (size_t index = 0; index < superseded_.size(); ++index) {
    find_in_later_segments(index);
    std::vector<uint32_t> documents = std::move(superseded_[index]);
    if (documents.empty()) {
      kept.push_back(manifest_->segments[index]);
      continue;
    }
    std::ranges::sort(documents);
    documents.erase(std::ranges::unique(documents).begin(), documents.end());
    const std::shared_ptr<const Segment> segment = open(index);
    for (const uint32_t document : documents) on_dropped(segment->ids()[document]);
    if (documents.size() < segment->documents()) {
      without_documents(*manifest_->mapping, *segment, documents,
                        segment_path(folder_, kept.emplace_back(manifest_->next_segment++)));
    }
    std::filesystem::remove(segment->path());
  }
  manifest_->segments = std::move(kept);
}

}  // namespace warpdex
