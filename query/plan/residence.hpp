// A segment as one device addresses it. Each array is verified, and copied if the device is a GPU, when a
// query first needs it, and stays for as long as this does.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "device/runtime.hpp"
#include "index/field_lists.hpp"
#include "index/snapshot.hpp"
#include "query/plan/plan.hpp"

namespace warpdex {

struct Place {
  static constexpr int kHost = -1;
  int gpu = kHost;          // It must be the calling thread's.
  size_t memory_limit = 0;  // On the bytes that all segments hold on GPUs; 0 for none.
};

// Thread-safe. Throws CorruptIndexError, and GpuFullError when the GPU has no room.
class Residence {
 public:
  // It lasts as long as the segment. query/batches/placement.hpp owns those on a GPU.
  static const Residence& on_host(const Segment& segment);

  // The segment's deleted bits, or null.
  static const uint32_t* deleted(const LiveSegment& live, Place place);

  Residence(const Segment& segment, Place place);
  ~Residence();
  Residence(const Residence&) = delete;
  Residence& operator=(const Residence&) = delete;

  [[nodiscard]] Place place() const { return place_; }
  [[nodiscard]] size_t gpu_bytes() const;

  // The segment must have the field. Summaries are always in host memory.
  [[nodiscard]] PreparedList list(FieldId field, uint32_t ordinal) const;
  [[nodiscard]] ListRun run(FieldId field, uint32_t lower, uint32_t upper) const;
  [[nodiscard]] const uint32_t* positions(FieldId field, uint32_t ordinal) const;
  [[nodiscard]] const uint8_t* norms(FieldId field) const;
  [[nodiscard]] const uint32_t* present(FieldId field) const;
  [[nodiscard]] Column column(FieldId field) const;
  [[nodiscard]] StringBatchView vocabulary(FieldId field) const;

  // A term_signature() for each term.
  [[nodiscard]] const uint64_t* signatures(FieldId field) const;

  // Prepares and places all of a field's lists now.
  void warm_up(FieldId field) const { place_lists(field, nullptr); }

  // The same for a segment that passes through the GPU for each batch, on one thread and before any query.
  // Plans can be made at once, and run after await_lists(). If the segment has no file, its pages stay
  // locked.
  void send_lists(std::span<const FieldId> fields);
  void await_lists() const;

  // In host memory.
  [[nodiscard]] const FieldLists& lists(FieldId field) const;

 private:
  struct FieldArrays;

  void place_lists(FieldId field, const Stream* stream) const;

  const Segment& segment_;
  Place place_;
  const Residence* host_;  // Null in the host's own.
  std::vector<std::unique_ptr<FieldArrays>> fields_;
  mutable std::optional<LockedPages> locked_bytes_;  // In the host's.
  mutable std::mutex sending_mutex_;
  mutable std::optional<Stream> sending_;  // Last, so that its copies end before their memory goes.
};

}  // namespace warpdex
