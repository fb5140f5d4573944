#include "query/batches/placement.hpp"

#include <algorithm>
#include <mutex>
#include <thread>

#include "query/plan/placed.hpp"

namespace warpdex {
namespace {

constexpr uint32_t kLargeDocuments = 32 * kFreshDocuments;

// Of what is free, this much, or half, is left for the drivers' batches.
constexpr size_t kScratchBytes = size_t{256} << 20;

// All the indexes of a process share the GPU.
std::mutex lodgings_mutex;
std::mutex turn_mutex;
std::atomic<std::thread::id> streaming_thread;

struct Footprint {
  explicit Footprint(const Segment& segment)
      : lists(divide_up(segment.documents(), 32U) * sizeof(uint32_t)),
        whole(lists + segment.bytes().unchecked().size()) {
    for (FieldId id = 0; id < segment.field_count(); ++id) {
      const SegmentField* field = segment.field(id);
      if (field == nullptr) continue;
      const size_t tables = FieldLists::table_bytes(segment, *field);
      if (field->ordinals.empty()) lists += field->postings.size_bytes() + field->norms.size_bytes() + tables;
      whole += tables + field->terms.size() * sizeof(uint64_t);
    }
  }

  size_t lists;  // Of the text and vector fields, and the bits of deleted documents.
  size_t whole;
};

template <class Visit>
void for_each_searched(const Snapshot& snapshot, SegmentRange searched, Visit visit) {
  const std::span<const LiveSegment> segments = snapshot.segments();
  for (size_t index = searched.first; index < std::min(searched.end, segments.size()); ++index) {
    if (segments[index].live_documents() > 0) visit(index, *segments[index].segment);
  }
}

}  // namespace

Targets Targets::on_host(const Snapshot& snapshot, SegmentRange searched) {
  Targets targets;
  for_each_searched(snapshot, searched, [&](size_t index, const Segment&) {
    targets.list.push_back(Target::on_host(snapshot, index));
  });
  return targets;
}

void Targets::add_on_gpu(const Snapshot& snapshot, size_t index, std::shared_ptr<const Residence> residence) {
  list.push_back(Target::of(snapshot, index, *residence));
  on_gpu.push_back(std::move(residence));
}

size_t gpu_footprint(const Segment& segment, bool with_every_array) {
  const Footprint& footprint = segment.attachments().get<Footprint>(0, segment);
  return with_every_array ? footprint.whole : footprint.lists;
}

// A segment's standing on one GPU, under lodgings_mutex.
struct GpuRoom::Lodging {
  explicit Lodging(const Segment& its_segment) : segment(its_segment) {}

  const Segment& segment;
  std::shared_ptr<const Residence> residence;
  bool is_settled = false;  // It has a residence that need not be reconsidered.
};

Placement GpuRoom::arrange(const Snapshot& snapshot, SegmentRange searched, Batch batch) {
  const bool has_large = std::ranges::any_of(snapshot.segments(), [](const LiveSegment& live) {
    return live.segment->documents() >= kLargeDocuments;
  });
  const auto is_fresh = [&](const Segment& segment) {
    return has_large && segment.documents() <= kFreshDocuments;
  };
  std::vector<Lodging*> lodgings;
  for_each_searched(snapshot, searched, [&](size_t /*index*/, const Segment& segment) {
    if (!is_fresh(segment)) lodgings.push_back(&segment.attachments().get<Lodging>(place_.gpu, segment));
  });

  Placement placement;
  std::vector<std::shared_ptr<const Residence>> residences;
  {
    const std::scoped_lock lock(lodgings_mutex);
    const std::thread::id streamer = streaming_thread;
    if (!std::ranges::all_of(lodgings, &Lodging::is_settled) &&
        (streamer == std::thread::id() || streamer == std::this_thread::get_id())) {
      placement.spare_bytes = admit(lodgings, batch);
    }
    for (const Lodging* lodging : lodgings) residences.push_back(lodging->residence);
  }

  auto next = residences.begin();
  for_each_searched(snapshot, searched, [&](size_t index, const Segment& segment) {
    if (!is_fresh(segment)) {
      if (std::shared_ptr<const Residence> residence = std::move(*next++)) {
        placement.targets.add_on_gpu(snapshot, index, std::move(residence));
        return;
      }
      placement.left_out.push_back(index);
    }
    placement.targets.list.push_back(Target::on_host(snapshot, index));
  });
  return placement;
}

size_t GpuRoom::admit(std::span<Lodging* const> lodgings, Batch batch) {
  const auto held_by = [](const Lodging& lodging) {
    return lodging.residence ? lodging.residence->gpu_bytes() : 0;
  };
  const auto need_of = [&](const Lodging& lodging) {
    return std::max(gpu_footprint(lodging.segment, needs_every_array_), held_by(lodging));
  };
  size_t held = 0;
  size_t needed = 0;
  size_t largest = 0;
  for (const Lodging* lodging : lodgings) {
    held += held_by(*lodging);
    needed += need_of(*lodging);
    largest = std::max(largest, need_of(*lodging));
  }
  const size_t free = held + free_gpu_memory(place_.gpu);
  const size_t physical = free - std::min(kScratchBytes, free / 2);
  const size_t limit = place_.memory_limit;
  const size_t allowed =
      limit == 0 ? physical : limit + held - std::min<size_t>(limit + held, resident_bytes);
  size_t room = std::min(physical, allowed);
  is_short_ = needed > room && room == physical;

  // Streaming holds one segment while it copies the next. With less room than that, it cuts them up.
  const size_t set_aside = needed <= room || batch == Batch::kSmall ? 0
                           : room >= 3 * largest                    ? 2 * largest
                                                                    : room / 3;
  for (Lodging* lodging : lodgings) {
    const size_t need = need_of(*lodging);
    lodging->is_settled = need + set_aside <= room;
    if (!lodging->is_settled) {
      lodging->residence.reset();
      continue;
    }
    room -= need;
    if (!lodging->residence) lodging->residence = std::make_shared<const Residence>(lodging->segment, place_);
  }
  return room;
}

void GpuRoom::note_full(const Snapshot& snapshot) {
  needs_every_array_ = true;
  for (const LiveSegment& live : snapshot.segments()) {
    auto& lodging = live.segment->attachments().get<Lodging>(place_.gpu, *live.segment);
    const std::scoped_lock lock(lodgings_mutex);
    lodging.is_settled = false;
  }
}

GpuRoom::Turn::Turn() {
  turn_mutex.lock();
  streaming_thread = std::this_thread::get_id();
}

GpuRoom::Turn::~Turn() {
  streaming_thread = std::thread::id();
  turn_mutex.unlock();
}

}  // namespace warpdex
