// A merge of segments that are being searched and deleted from.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "engine/live/head.hpp"

namespace warpdex {

using WarmUp = std::function<void(const Snapshot&)>;

// Replaces `inputs`, neighbours in the head that no other merge has, by one segment at `path`, or in memory
// if that is empty. Writes wait only while it is swapped in. Before that, `warm_up` sees it, unless it is
// small.
void merge_live(Head& head, std::span<const LiveSegment> inputs, const std::filesystem::path& path,
                const WarmUp& warm_up);

}  // namespace warpdex
