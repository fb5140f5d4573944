// A host vector with a copy on the GPU, each brought up to date only when it is asked for and stale.
#pragma once

#include <vector>

#include "device/buffer.hpp"

namespace warpdex {

// Calls that take a stream are not thread-safe, even the const ones. Without them CUDA is never touched.
template <class T>
class Mirrored {
 public:
  // The host side, which must not be stale: it is only after mutable_device().
  [[nodiscard]] const std::vector<T>& host() const { return host_; }
  std::vector<T>& mutable_host() {
    device_is_stale_ = true;
    return host_;
  }

  // Enqueues the copy back if there is one to make. Synchronise the stream before reading.
  const std::vector<T>& host(const Stream& stream) const {
    if (host_is_stale_) stream.copy(host_.data(), device_.data(), host_.size() * sizeof(T));
    host_is_stale_ = false;
    return host_;
  }

  const T* device(const Stream& stream) const {
    if (device_is_stale_) device_.assign(host_, stream);
    device_is_stale_ = false;
    return device_.data();
  }

  T* mutable_device(const Stream& stream) {
    device(stream);
    host_is_stale_ = true;
    return device_.data();
  }

 private:
  mutable std::vector<T> host_;
  mutable DeviceBuffer<T> device_;
  mutable bool host_is_stale_ = false;
  mutable bool device_is_stale_ = true;
};

}  // namespace warpdex
