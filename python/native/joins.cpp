#include "python/native/bindings.hpp"

namespace warpdex::python {
namespace {

// Gathers pairs as the bytes of a NumPy record array, and returns them without a copy.
template <class Pair, class Work>
nb::ndarray<nb::numpy, std::uint8_t> gather_pairs(size_t left_rows, nb::handle tick, Work work) {
  auto all = std::make_unique<std::vector<Pair>>();
  all->reserve(1);  // Even an empty array has an address.
  Ticker ticker(tick);
  without_gil([&] {
    work([&](std::span<const Pair> pairs) {
      all->append_range(pairs);
      ticker(all->empty() ? 0 : all->back().left + 1, left_rows);
    });
  });
  const nb::capsule owner(all.get(),
                          [](void* pairs) noexcept { delete static_cast<std::vector<Pair>*>(pairs); });
  std::vector<Pair>& pairs = *all.release();
  return {pairs.data(), {pairs.size() * sizeof(Pair)}, owner};
}

std::vector<std::string_view> texts_of(const nb::tuple& strings, std::vector<nb::object>& kept) {
  std::vector<std::string_view> texts;
  texts.reserve(strings.size());
  for (const nb::handle string : strings) texts.push_back(text_of(string, kept));
  return texts;
}

// Its arrays are those of _native.pyi's Matrix.
struct GivenMatrix {
  explicit GivenMatrix(const nb::tuple& given)
      : starts(nb::cast<InputArray<std::int64_t>>(given[0])),
        columns(nb::cast<InputArray<std::uint32_t>>(given[1])),
        values(nb::cast<InputArray<double>>(given[2])) {}

  [[nodiscard]] MatrixView view() const { return {span_of(starts), span_of(columns), span_of(values)}; }

  InputArray<std::int64_t> starts;
  InputArray<std::uint32_t> columns;
  InputArray<double> values;
};

}  // namespace

void bind_joins(nb::module_& module) {
  nb::enum_<Measure>(module, "Measure")
      .value("cosine", Measure::kCosine)
      .value("jaccard", Measure::kJaccard)
      .value("edit", Measure::kEdit);
  nb::class_<JoinOptions>(module, "JoinOptions")
      .def(nb::init<Measure, std::optional<size_t>, std::optional<float>, size_t, bool, DeviceOptions>(),
           nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());

  module.def(
      "join",
      [](const nb::tuple& left, const std::optional<nb::tuple>& right, const JoinOptions& options,
         nb::handle tick) {
        std::vector<nb::object> kept;
        const std::vector lefts = texts_of(left, kept);
        const std::vector rights = texts_of(right.value_or(nb::tuple()), kept);
        return gather_pairs<JoinedPair>(lefts.size(), tick, [&](const JoinSink& sink) {
          right ? join(lefts, rights, options, sink) : self_join(lefts, options, sink);
        });
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::arg());

  module.def("top_products", [](const nb::tuple& left, const nb::tuple& right, size_t k, double threshold,
                                const DeviceOptions& device, nb::handle tick) {
    const GivenMatrix lefts(left);
    const GivenMatrix rights(right);
    return gather_pairs<RowProduct>(lefts.starts.size() - 1, tick, [&](const ProductSink& sink) {
      top_products(lefts.view(), rights.view(), {.k = k, .threshold = threshold, .device = device}, sink);
    });
  });
}

}  // namespace warpdex::python
