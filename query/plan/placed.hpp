// Arrays in the memory of whichever device searches them.
#pragma once

#include <tbb/collaborative_call_once.h>

#include <atomic>
#include <optional>
#include <span>
#include <string>

#include "device/buffer.hpp"
#include "query/plan/residence.hpp"

namespace warpdex {

// What all the indexes of this process hold on GPUs.
inline std::atomic<size_t> resident_bytes = 0;

// An array that is made once, by however many threads ask for it, and then copied to its place.
template <class T>
class Placed {
 public:
  Placed() = default;
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;
  ~Placed() { resident_bytes -= gpu_bytes_; }

  // Given a stream, it only enqueues the copy there.
  template <class Make>
  const T* get(Place place, Make make, const Stream* stream = nullptr) {
    tbb::collaborative_call_once(once_, [&] {
      const std::span<const T> values = make();
      host_ = values.data();
      placed_ = values.empty() ? nullptr : place.gpu == Place::kHost ? host_ : upload(values, place, stream);
    });
    return placed_;
  }

  [[nodiscard]] size_t gpu_bytes() const { return gpu_bytes_; }

  // After get(): where an address in the host's array is in this one.
  const T* translate(const T* address) const { return placed_ + (address - host_); }

 private:
  const T* upload(std::span<const T> values, Place place, const Stream* given) {
    try {
      const size_t total = resident_bytes += values.size_bytes();
      if (total > place.memory_limit && place.memory_limit != 0) {
        throw GpuFullError("the search needs more GPU memory than the " + std::to_string(place.memory_limit) +
                           " bytes that it may use");
      }
      const GpuScope scope(place.gpu);
      DeviceBuffer<T> copy;
      std::optional<Stream> own;
      copy.assign(values, given != nullptr ? *given : own.emplace());
      if (own) own->synchronize();
      copy_ = std::move(copy);
    } catch (...) {
      resident_bytes -= values.size_bytes();
      throw;
    }
    gpu_bytes_ = values.size_bytes();
    return copy_.data();
  }

  tbb::collaborative_once_flag once_;
  const T* host_ = nullptr;
  const T* placed_ = nullptr;
  DeviceBuffer<T> copy_;
  std::atomic<size_t> gpu_bytes_ = 0;
};

}  // namespace warpdex
