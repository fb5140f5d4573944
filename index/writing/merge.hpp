// Makes one segment of several, byte for byte the one that their live documents would have made.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "index/snapshot.hpp"

namespace warpdex {

// All keep the order of the documents that stay, so a document's new number is how many stay before it.
// Without a `path` the result stays in memory. They hold about its size in memory as they work.

// Throws InputError if more than kSegmentDocumentLimit documents are live.
std::shared_ptr<const Segment> merge_segments(const Mapping& mapping, std::span<const LiveSegment> segments,
                                              const std::filesystem::path& path = {});

std::shared_ptr<const Segment> without_documents(const Mapping& mapping, const Segment& segment,
                                                 std::span<const uint32_t> documents,
                                                 const std::filesystem::path& path = {});

// Of the documents [first, end), in memory.
std::shared_ptr<const Segment> part_of_segment(const Mapping& mapping, const Segment& segment, uint32_t first,
                                               uint32_t end);

}  // namespace warpdex
