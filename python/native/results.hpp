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

  Results() = default;
  ~Results();
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  [[nodiscard]] Hits& hits() { return hits_; }

  // Call it once hits() is filled.
  void attach(std::shared_ptr<Attached> attached);

  // Copies the ids, and lets go of the index.
  void detach();

 private:
  friend void bind_results(nb::module_& module);

  [[nodiscard]] nb::list ids() const;
  [[nodiscard]] nb::list documents(size_t query) const;
  [[nodiscard]] std::vector<std::pair<size_t, std::string>> failures() const;

  Hits hits_;
  std::shared_ptr<Attached> attached_;

  bool is_detached_ = false;

  // Once detached.
  std::string id_bytes_;
  std::vector<std::uint16_t> id_sizes_;
};

}  // namespace warpdex::python
