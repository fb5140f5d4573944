#include "python/native/bindings.hpp"

namespace warpdex::python {
namespace {

// Later translators are tried first, so the base comes first.
void bind_errors(nb::module_& module) {
  const nb::exception<Error> error(module, "Error");
  const nb::exception<InputError> input(module, "InputError",
                                        nb::make_tuple(error, nb::handle(PyExc_ValueError)));
  const nb::exception<IoError> io(module, "IoError", nb::make_tuple(error, nb::handle(PyExc_OSError)));
  const nb::exception<CorruptIndexError> corrupt(module, "CorruptIndexError", error);
  const nb::exception<IndexTooNewError> too_new(module, "IndexTooNewError", error);
  const nb::exception<DeviceError> device(module, "DeviceError", error);
}

void bind_device(nb::module_& module) {
  nb::enum_<Device>(module, "Device")
      .value("auto", Device::kAuto)
      .value("gpu", Device::kGpu)
      .value("cpu", Device::kCpu);
  nb::class_<DeviceOptions>(module, "DeviceOptions").def(nb::init<Device, int, size_t, int>());
}

}  // namespace
}  // namespace warpdex::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace warpdex::python;
  nb::set_leak_warnings(false);  // A forked child leaves its parent's indexes as they are.
  module.attr("VERSION") = WARPDEX_VERSION;
  module.attr("MOST_HITS") = warpdex::limits::kHits;
  bind_errors(module);
  bind_device(module);
  bind_results(module);
  bind_index(module);
  bind_build(module);
  bind_joins(module);
  bind_json(module);
}
