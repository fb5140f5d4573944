#include "query/batches/waves.hpp"

#include <algorithm>
#include <future>
#include <mutex>

#include "base/parallel.hpp"
#include "index/writing/merge.hpp"

namespace warpdex {
namespace {

// Every piece costs each query a plan, so with more than this the host is as fast.
constexpr size_t kMostPieces = 64;

// Pieces take half the room, so that one is copied while another is searched. Past this many they take it
// all, as planning for each costs more than copying it.
constexpr size_t kFewPieces = 4;

// What has been cut of a segment, or of its deletions. Only the thread with GpuRoom::Turn touches it.
template <class T>
struct Pieces : std::vector<std::shared_ptr<const T>> {};

uint32_t piece_start(const Segment& segment, size_t piece, size_t pieces) {
  return static_cast<uint32_t>(segment.documents() * piece / pieces);
}

// Empty if it would take too many.
std::span<const std::shared_ptr<const Segment>> cut(const Mapping& mapping, const Segment& segment,
                                                    size_t most_bytes, bool with_every_array) {
  auto& pieces = segment.attachments().get<Pieces<Segment>>(0);
  for (;;) {
    size_t largest = pieces.empty() ? gpu_footprint(segment, with_every_array) : 0;
    for (const auto& piece : pieces) largest = std::max(largest, gpu_footprint(*piece, with_every_array));
    if (largest <= most_bytes) return pieces;

    // A tenth more, as shorter lists compress less well.
    const size_t count = divide_up(std::max<size_t>(pieces.size(), 1) * (largest + largest / 10),
                                   std::max<size_t>(most_bytes, 1));
    if (count > std::min<size_t>(kMostPieces, segment.documents())) return {};
    pieces.clear();
    Pieces<Segment> finer;
    for (size_t piece = 0; piece < count; ++piece) {
      finer.push_back(part_of_segment(mapping, segment, piece_start(segment, piece, count),
                                      piece_start(segment, piece + 1, count)));
    }
    pieces = std::move(finer);
  }
}

// The segment itself if two such fit, or else its pieces, or else nothing.
std::vector<LiveSegment> fitting(const Mapping& mapping, const LiveSegment& live, size_t spare_bytes,
                                 bool with_every_array) {
  const Segment& segment = *live.segment;
  const size_t bytes = gpu_footprint(segment, with_every_array);
  const size_t half = spare_bytes / 2;
  if (bytes <= half) return {live};
  const auto pieces =
      cut(mapping, segment, bytes <= kFewPieces * half ? half : spare_bytes, with_every_array);
  std::vector<LiveSegment> parts;
  for (const auto& piece : pieces) parts.push_back({.segment = piece});
  if (!live.deletions || parts.empty()) return parts;

  auto& deletions = live.deletions->attachments().get<Pieces<Deletions>>(static_cast<int>(parts.size()));
  deletions.resize(parts.size());
  parallel_each(parts.size(), 1, [&](size_t piece) {
    if (!deletions[piece]) {
      deletions[piece] = std::make_shared<const Deletions>(*pieces[piece], *live.deletions,
                                                           piece_start(segment, piece, parts.size()));
    }
    parts[piece].deletions = deletions[piece];
  });
  return parts;
}

}  // namespace

Waves::Waves(const Snapshot& snapshot, Placement placement, const GpuRoom& room)
    : place_(room.place()), snapshot_(snapshot), spare_bytes_(placement.spare_bytes) {
  constexpr size_t kStreamed = ~size_t{0};
  const bool with_every_array = room.needs_every_array();
  std::vector<LiveSegment> segments;
  std::vector<size_t> new_indexes;
  for (const LiveSegment& live : snapshot.segments()) {
    std::vector<LiveSegment> parts;
    if (std::ranges::binary_search(placement.left_out, new_indexes.size()))
      parts = fitting(snapshot.mapping(), live, spare_bytes_, with_every_array);
    new_indexes.push_back(parts.empty() ? segments.size() : kStreamed);
    if (parts.empty()) segments.push_back(live);
    for (const LiveSegment& part : parts) {
      const size_t bytes = gpu_footprint(*part.segment, with_every_array);
      if (streamed_.empty() || streamed_.back().bytes + bytes > spare_bytes_ / 2) streamed_.emplace_back();
      streamed_.back().bytes += bytes;
      streamed_.back().segments.push_back(segments.size());
      segments.push_back(part);
    }
  }
  snapshot_ = Snapshot(snapshot.shared_mapping(), std::move(segments));

  staying_.on_gpu = std::move(placement.targets.on_gpu);
  for (const Target& target : placement.targets.list) {
    if (new_indexes[target.index] != kStreamed)
      staying_.list.push_back(Target::of(snapshot_, new_indexes[target.index], *target.residence));
  }
}

void Waves::for_each(std::span<const FieldId> fields,
                     const std::function<void(const Targets&)>& search) const {
  const auto load = [&](size_t wave) {
    Targets targets;
    for (const size_t index : streamed_[wave].segments) {
      auto residence = std::make_shared<Residence>(*snapshot_.segments()[index].segment, place_);
      targets.add_on_gpu(snapshot_, index, residence);
      residence->send_lists(fields);
    }
    return targets;
  };
  const RecycledMemory recycled(place_.gpu);
  Targets current = staying_;
  for (size_t wave = 0; wave < streamed_.size(); ++wave) {
    const bool fit_together = wave == 0 || streamed_[wave - 1].bytes + streamed_[wave].bytes <= spare_bytes_;
    std::future<Targets> next =
        std::async(fit_together ? std::launch::async : std::launch::deferred, load, wave);
    if (!current.list.empty()) search(current);
    current = {};  // To make room.
    current = next.get();
  }
  search(current);
}

}  // namespace warpdex
