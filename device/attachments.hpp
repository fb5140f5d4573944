// Where upper layers keep what they derive from an immutable object, so that it is freed with that object.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>
#include <utility>

namespace warpdex {

// Thread-safe. A copy starts empty, as its owner is about to differ.
class Attachments {
 public:
  Attachments() = default;
  Attachments(const Attachments& /*other*/) {}
  Attachments& operator=(const Attachments&) = delete;
  ~Attachments() = default;

  // The one T under `key`, made from `arguments` on first use. Its constructor runs under a lock.
  template <class T, class... Arguments>
  T& get(int key, Arguments&&... arguments) const {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& slot = slots_[{typeid(T), key}];
    if (!slot) slot = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    return *static_cast<T*>(slot.get());
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::type_index, int>, std::shared_ptr<void>> slots_;
};

}  // namespace warpdex
