#include "python/native/results.hpp"

#include <nanobind/stl/pair.h>

namespace warpdex::python {
namespace {

template <class T>
using ResultArray = nb::ndarray<nb::numpy, const T>;

}  // namespace

Results::~Results() {
  if (attached_) attached_->erase(this);
}

void Results::attach(std::shared_ptr<Attached> attached) {
  attached_ = std::move(attached);
  attached_->insert(this);
}

void Results::detach() {
  for (size_t query = 0; query < hits_.queries(); ++query) {
    for (size_t rank = 0; rank < hits_.count(query); ++rank) {
      const std::string_view id = hits_.id(query, rank);
      id_bytes_ += id;
      id_sizes_.push_back(static_cast<std::uint16_t>(id.size()));
    }
  }
  hits_.detach();
  is_detached_ = true;
  attached_->erase(this);
}

nb::list Results::ids() const {
  nb::list all;
  for (size_t query = 0, hit = 0, offset = 0; query < hits_.queries(); ++query) {
    nb::list ids;
    for (size_t rank = 0; rank < hits_.count(query); ++rank, ++hit) {
      const std::string_view id =
          is_detached_ ? std::string_view(id_bytes_).substr(offset, id_sizes_[hit]) : hits_.id(query, rank);
      offset += id.size();
      ids.append(to_python(id));
    }
    all.append(ids);
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  return all;
}

nb::list Results::documents(size_t query) const {
  nb::list documents;
  if (is_detached_) throw InputError("the index has been closed");
  for (size_t rank = 0; rank < hits_.count(query); ++rank)
    documents.append(to_python(hits_.document(query, rank)));
  return documents;
}

std::vector<std::pair<size_t, std::string>> Results::failures() const {
  std::vector<std::pair<size_t, std::string>> failures;
  for (size_t query = 0; query < hits_.queries(); ++query) {
    if (const std::string_view reason = hits_.failure(query); !reason.empty())
      failures.emplace_back(query, reason);
  }
  return failures;
}

void bind_results(nb::module_& module) {
  constexpr auto kViewed = nb::rv_policy::reference_internal;
  nb::class_<Results>(module, "Results")
      .def(
          "rows",
          [](const Results& self) {
            return ResultArray<std::int64_t>(self.hits_.arrays().rows.data(),
                                             {self.hits_.queries(), self.hits_.k()});
          },
          kViewed)
      .def(
          "scores",
          [](const Results& self) {
            return ResultArray<float>(self.hits_.arrays().scores.data(),
                                      {self.hits_.queries(), self.hits_.k()});
          },
          kViewed)
      .def(
          "counts",
          [](const Results& self) {
            return ResultArray<std::uint32_t>(self.hits_.arrays().counts.data(), {self.hits_.queries()});
          },
          kViewed)
      .def("ids", &Results::ids)
      .def("documents", &Results::documents)
      .def_prop_ro("device", [](const Results& self) { return self.hits_.device(); })
      .def_prop_ro("failures", &Results::failures);
}

}  // namespace warpdex::python
