// The segment files of a build, and the removal of documents whose ids come again.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "engine/storage/manifest.hpp"
#include "index/writing/segment_builder.hpp"

namespace warpdex {

// Files are open only while they are worked on, so they do not add up in memory.
class BuildSegments {
 public:
  // Adds to the manifest's segments, and takes its mapping as it is at each call.
  BuildSegments(std::filesystem::path folder, Manifest& manifest)
      : folder_(std::move(folder)), manifest_(&manifest) {}

  void finish(SegmentBuilder& builder, const SegmentBuilder::PhaseEnded& phase_ended);

  // Rewrites the segments that have such documents, and calls `on_dropped` with the id of each.
  void drop_duplicates(const std::function<void(std::string_view)>& on_dropped);

 private:
  [[nodiscard]] std::shared_ptr<const Segment> open(size_t index) const;
  void find_in_later_segments(size_t index);

  std::filesystem::path folder_;
  Manifest* manifest_;
  std::vector<std::vector<uint32_t>> superseded_;  // For each segment.
};

}  // namespace warpdex
