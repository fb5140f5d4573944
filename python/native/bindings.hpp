// What the parts of the module warpdex._native share. python/warpdex/_native.pyi declares it for Python.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <warpdex/warpdex.hpp>

#include <chrono>
#include <thread>

namespace warpdex::python {

namespace nb = nanobind;

template <class T>
using InputArray = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const InputArray<T>& array) {
  return {array.data(), array.size()};
}

// Now and then tells a Python function how far work has come that runs without the GIL. Only the thread that
// started the work calls it, as that is where Python raises KeyboardInterrupt.
class Ticker {
 public:
  explicit Ticker(nb::handle tick) : tick_(tick) {}

  void operator()(std::uint64_t done, std::uint64_t total) {
    if (std::this_thread::get_id() != thread_ || Clock::now() < next_) return;
    const nb::gil_scoped_acquire gil;
    tick_(done, total);
    next_ = Clock::now() + kInterval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{50};

  nb::handle tick_;
  std::thread::id thread_ = std::this_thread::get_id();
  Clock::time_point next_;
};

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

// A malformed byte becomes U+FFFD.
inline nb::str to_python(std::string_view text) {
  PyObject* string = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (string == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(string);
}

// The UTF-8 of a str, with "?" for half a surrogate pair. It lasts as long as `string` and `kept`.
inline std::string_view text_of(nb::handle string, std::vector<nb::object>& kept) {
  std::string_view text;
  if (nb::try_cast(string, text)) return text;
  const auto bytes = nb::cast<nb::bytes>(kept.emplace_back(string.attr("encode")("utf-8", "replace")));
  return {bytes.c_str(), bytes.size()};
}

void bind_results(nb::module_& module);
void bind_index(nb::module_& module);
void bind_build(nb::module_& module);
void bind_joins(nb::module_& module);
void bind_json(nb::module_& module);

}  // namespace warpdex::python
