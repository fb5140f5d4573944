#include <nanobind/stl/unique_ptr.h>
#include <unistd.h>

#include "python/native/queries.hpp"
#include "python/native/results.hpp"

namespace warpdex::python {
namespace {

using Strings = std::vector<std::string>;
using Path = std::filesystem::path;

// An Index that can be closed. Calls that are under way on other threads finish first.
class Handle {
 public:
  explicit Handle(Index index) : index_(new Index(std::move(index)), Closer()) {}

  template <class Work>
  auto use(Work work) const {  // NOLINT(modernize-use-nodiscard)
    if (!index_) throw InputError("the index has been closed");
    std::shared_ptr<Index> index = index_;
    const nb::gil_scoped_release released;
    return work(*std::exchange(index, nullptr));
  }

  [[nodiscard]] std::unique_ptr<Results> search(const Queries& queries, SearchOptions options,
                                                nb::handle tick) const {
    auto results = std::make_unique<Results>();
    Ticker ticker(tick);
    if (!tick.is_none()) options.on_progress = [&](size_t done) { ticker(done, queries.size()); };
    use([&](const Index& index) { queries.search(index, options, results->hits()); });
    results->attach(attached_);
    if (!index_) results->detach();
    return results;
  }

  void close() {
    while (!attached_->empty()) (*attached_->begin())->detach();
    std::shared_ptr<Index> index = std::move(index_);
    without_gil([&] { index.reset(); });
  }

 private:
  // A forked child has neither the threads nor the GPU that closing would wait for.
  struct Closer {
    pid_t owner = getpid();
    void operator()(const Index* index) const {
      if (getpid() == owner) delete index;
    }
  };

  std::shared_ptr<Index> index_;
  std::shared_ptr<Results::Attached> attached_ = std::make_shared<Results::Attached>();
};

// What `options` of _native.pyi holds.
struct GivenOptions {
  explicit GivenOptions(const nb::tuple& given)
      : excluded(nb::cast<std::vector<Strings>>(given[5])),
        options{.k = nb::cast<size_t>(given[0]),
                .fields = nb::cast<Strings>(given[1]),
                .filter = nb::cast<std::string>(given[2]),
                .k1 = nb::cast<std::optional<float>>(given[3]),
                .b = nb::cast<std::optional<float>>(given[4]),
                .exclude = excluded,
                .radius = nb::cast<std::uint64_t>(given[6])} {}

  std::vector<Strings> excluded;
  SearchOptions options;
};

nb::list write_all(const Handle& self, Write::Action action, const Strings& ids, const Strings& documents) {
  std::vector<Write> writes;
  writes.reserve(ids.size());
  for (size_t index = 0; index < ids.size(); ++index)
    writes.push_back({.action = action, .id = ids[index], .document = documents.at(index)});
  nb::list results;
  for (const WriteResult& result : self.use([&](Index& index) { return index.write(writes); }))
    results.append(nb::make_tuple(result.outcome, to_python(result.id), to_python(result.reason)));
  return results;
}

void bind_writes(nb::module_& module) {
  using Action = Write::Action;
  using Outcome = WriteResult::Outcome;
  nb::enum_<Action>(module, "Action")
      .value("put", Action::kIndex)
      .value("update", Action::kUpdate)
      .value("delete", Action::kDelete);
  nb::enum_<Outcome>(module, "Outcome")
      .value("created", Outcome::kCreated)
      .value("updated", Outcome::kUpdated)
      .value("deleted", Outcome::kDeleted)
      .value("unchanged", Outcome::kUnchanged)
      .value("missing", Outcome::kMissing)
      .value("conflict", Outcome::kConflict)
      .value("invalid", Outcome::kInvalid);
}

}  // namespace

void bind_index(nb::module_& module) {
  bind_writes(module);
  nb::class_<Queries>(module, "Queries")
      .def(nb::init<const nb::tuple&, nb::handle>())
      .def(nb::init<const InputArray<std::int64_t>&, const InputArray<std::uint32_t>&,
                    const InputArray<double>&>())
      .def("__len__", &Queries::size);

  const nb::call_guard<nb::gil_scoped_release> released;
  nb::class_<Handle>(module, "Handle")
      .def_static(
          "open",
          [](const Path& path, const DeviceOptions& device, bool writable) {
            return Handle(Index::open(path, {.device = device, .writable = writable}));
          },
          released)
      .def_static(
          "open_shard",
          [](const std::vector<Path>& paths, size_t shard, const DeviceOptions& device) {
            return Handle(Index::open_shard(paths, shard, device));
          },
          released)
      .def_static(
          "create",
          [](const Path& path, const std::string& definition, const DeviceOptions& device) {
            return Handle(Index::create(path, definition, device));
          },
          released)
      .def(
          "search",
          [](const Handle& self, const Queries& queries, const nb::tuple& options, nb::handle tick) {
            return self.search(queries, GivenOptions(options).options, tick);
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def("score",
           [](const Handle& self, const Queries& queries, const std::vector<Strings>& ids,
              const nb::tuple& options, nb::handle tick) {
             GivenOptions given(options);
             Ticker ticker(tick);
             given.options.on_progress = [&](size_t done) { ticker(done, queries.size()); };
             return self.use([&](const Index& index) { return queries.score(index, ids, given.options); });
           })
      .def("search_json",
           [](const Handle& self, std::string_view body) {
             return self.use([&](const Index& index) { return index.search_json(body); });
           })
      .def("document",
           [](const Handle& self, std::string_view id) {
             return self.use([&](const Index& index) { return index.document(id); });
           })
      .def("back_up",
           [](const Handle& self, const Path& destination) {
             self.use([&](const Index& index) { index.back_up(destination); });
           })
      .def("size", [](const Handle& self) { return self.use(std::mem_fn(&Index::size)); })
      .def("warm_up", [](const Handle& self) { self.use(std::mem_fn(&Index::warm_up)); })
      .def("merge", [](const Handle& self) { self.use(std::mem_fn(&Index::merge)); })
      .def("write", &write_all)
      .def("close", &Handle::close);
}

}  // namespace warpdex::python
