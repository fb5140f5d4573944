// The hits of one search, in arrays that NumPy views.
#pragma once

#include <unordered_set>

#include "python/native/bindings.hpp"

namespace warpdex::python {

// But for filling hits(), all of it needs the GIL.
class Results {
 public:
  // Those of one index that still keep it, and so its memory on the GPU.
  using Attached = std::unordered_set<Results*>;

  Results(size_t queries, size_t k);
  ~Results();
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  [[nodiscard]] Hits& hits() { return *hits_; }

  // Call it once hits() is filled.
  void attach(std::shared_ptr<Attached> attached);

  // Copies the ids, and lets go of the index.
  void detach();

 private:
  friend void bind_results(nb::module_& module);

  [[nodiscard]] nb::list ids() const;
  [[nodiscard]] nb::list documents(size_t query) const;

  size_t queries_;
  size_t k_;
  std::unique_ptr<std::int64_t[]> rows_;
  std::unique_ptr<float[]> scores_;
  std::unique_ptr<std::uint32_t[]> counts_;
  std::optional<Hits> hits_;
  std::shared_ptr<Attached> attached_;
  Device device_ = Device::kCpu;
  std::vector<std::pair<size_t, std::string>> failures_;

  // Once detached.
  std::string id_bytes_;
  std::vector<std::uint16_t> id_sizes_;
};

}  // namespace warpdex::python
