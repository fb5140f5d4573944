#include "python/native/results.hpp"

#include <nanobind/stl/pair.h>

namespace warpdex::python {
namespace {

template <class T>
using ResultArray = nb::ndarray<nb::numpy, const T>;

}  // namespace

Results::Results(size_t queries, size_t k)
    : queries_(queries),
      k_(k),
      rows_(std::make_unique_for_overwrite<std::int64_t[]>(queries * k)),
      scores_(std::make_unique_for_overwrite<float[]>(queries * k)),
      counts_(std::make_unique_for_overwrite<std::uint32_t[]>(queries)),
      hits_(std::in_place,
            HitArrays{{rows_.get(), queries * k}, {scores_.get(), queries * k}, {counts_.get(), queries}}) {}

Results::~Results() {
  if (attached_) attached_->erase(this);
}

void Results::attach(std::shared_ptr<Attached> attached) {
  device_ = hits_->device();
  for (size_t query = 0; query < queries_; ++query) {
    if (counts_[query] == 0 && !hits_->failure(query).empty())
      failures_.emplace_back(query, hits_->failure(query));
  }
  attached_ = std::move(attached);
  attached_->insert(this);
}

void Results::detach() {
  for (size_t query = 0; query < queries_; ++query) {
    for (size_t rank = 0; rank < counts_[query]; ++rank) {
      const std::string_view id = hits_->id(query, rank);
      id_bytes_ += id;
      id_sizes_.push_back(static_cast<std::uint16_t>(id.size()));
    }
  }
  hits_.reset();
  attached_->erase(this);
}

nb::list Results::ids() const {
  nb::list all;
  for (size_t query = 0, hit = 0, offset = 0; query < queries_; ++query) {
    nb::list ids;
    for (size_t rank = 0; rank < counts_[query]; ++rank, ++hit) {
      const std::string_view id =
          hits_ ? hits_->id(query, rank) : std::string_view(id_bytes_).substr(offset, id_sizes_[hit]);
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
  if (!hits_) throw InputError("the index has been closed");
  for (size_t rank = 0; rank < hits_->count(query); ++rank)
    documents.append(to_python(hits_->document(query, rank)));
  return documents;
}

void bind_results(nb::module_& module) {
  constexpr auto kViewed = nb::rv_policy::reference_internal;
  nb::class_<Results>(module, "Results")
      .def(
          "rows",
          [](const Results& self) {
            return ResultArray<std::int64_t>(self.rows_.get(), {self.queries_, self.k_});
          },
          kViewed)
      .def(
          "scores",
          [](const Results& self) {
            return ResultArray<float>(self.scores_.get(), {self.queries_, self.k_});
          },
          kViewed)
      .def(
          "counts",
          [](const Results& self) { return ResultArray<std::uint32_t>(self.counts_.get(), {self.queries_}); },
          kViewed)
      .def("ids", &Results::ids)
      .def("documents", &Results::documents)
      .def_ro("device", &Results::device_)
      .def_ro("failures", &Results::failures_);
}

}  // namespace warpdex::python
