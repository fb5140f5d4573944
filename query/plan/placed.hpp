// Arrays in the memory of whichever device searches them.
#pragma once

#include <tbb/collaborative_call_once.h>
#include <warpdex/errors.hpp>

#include <atomic>
#include <span>
#include <string>

#include "device/buffer.hpp"
#include "query/plan/residence.hpp"

namespace warpdex {

inline std::atomic<size_t> resident_bytes = 0;

// An array that is made once, by however many threads ask for it, and then copied to its place.
template <class T>
class Placed {
 public:
  Placed() = default;
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;
  ~Placed() { resident_bytes -= copy_.capacity() * sizeof(T); }

  template <class Make>
  const T* get(Place place, Make make) {
    tbb::collaborative_call_once(once_, [&] {
      const std::span<const T> values = make();
      host_ = values.data();
      placed_ = values.empty() ? nullptr : place.gpu == Place::kHost ? host_ : upload(values, place);
    });
    return placed_;
  }

  // After get(): where an address in the host's array is in this one.
  const T* translate(const T* address) const { return placed_ + (address - host_); }

 private:
  const T* upload(std::span<const T> values, Place place) {
    if (place.memory_limit != 0 && resident_bytes + values.size_bytes() > place.memory_limit) {
      throw DeviceError("the index needs more GPU memory than the " + std::to_string(place.memory_limit) +
                        " bytes that it may use");
    }
    const Stream stream;
    DeviceBuffer<T> copy;
    copy.assign(values, stream);
    stream.synchronize();
    copy_ = std::move(copy);
    resident_bytes += values.size_bytes();
    return copy_.data();
  }

  tbb::collaborative_once_flag once_;
  const T* host_ = nullptr;
  const T* placed_ = nullptr;
  DeviceBuffer<T> copy_;
};

}  // namespace warpdex
