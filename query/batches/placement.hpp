// Decides which of a snapshot's segments a batch finds on the GPU, which stream through it (GENIE's multiple
// loading), and which the host searches.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "query/batches/segment_range.hpp"
#include "query/plan/draft.hpp"

namespace warpdex {

// Beside a large segment, one this small is fresh writes: soon merged away, and searched on the host in less
// time than it would take to upload.
inline constexpr uint32_t kFreshDocuments = 8192;

// Segments to search together, each where it is to be searched.
struct Targets {
  std::vector<Target> list;
  std::vector<std::shared_ptr<const Residence>> on_gpu;  // Keeps them there for as long as this lives.

  static Targets on_host(const Snapshot& snapshot, SegmentRange searched = {});
  void add_on_gpu(const Snapshot& snapshot, size_t index, std::shared_ptr<const Residence> residence);
};

struct Placement {
  Targets targets;
  std::vector<size_t> left_out;  // The segments that are on the host only for want of room.
  size_t spare_bytes = 0;        // What is left for streaming them.
};

// The bytes that a segment is expected to take on the GPU.
size_t gpu_footprint(const Segment& segment, bool with_every_array);

// One searcher's view of a GPU's memory. Thread-safe. The GPU must be the calling thread's.
class GpuRoom {
 public:
  enum class Batch : uint8_t {
    kSmall,
    kLarge,  // It would stream what is left out, so it needs room for that.
  };

  explicit GpuRoom(Place place) : place_(place) {}

  [[nodiscard]] Place place() const { return place_; }

  // Earlier segments have the first claim. Those that no longer fit are freed once no batch uses them.
  Placement arrange(const Snapshot& snapshot, SegmentRange searched = {}, Batch batch = Batch::kSmall);

  // After a GpuFullError. Queries need more than lists, or another program has taken memory, so the next
  // arrangement measures anew and allows for every array.
  void note_full(const Snapshot& snapshot);
  [[nodiscard]] bool needs_every_array() const { return needs_every_array_; }

  // Whether the last arrangement left segments out that the limit alone would have let in.
  [[nodiscard]] bool is_short() const { return is_short_; }

  // While one lives its thread may stream segments, and others leave the GPU's memory as it is.
  class Turn {
   public:
    Turn();
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
  };

 private:
  struct Lodging;

  // Returns the spare bytes.
  size_t admit(std::span<Lodging* const> lodgings, Batch batch);

  Place place_;
  std::atomic<bool> needs_every_array_ = false;
  std::atomic<bool> is_short_ = false;
};

}  // namespace warpdex
