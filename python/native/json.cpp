#include <simdjson.h>

#include "python/native/bindings.hpp"

namespace warpdex::python {
namespace {

using JsonBuilder = simdjson::builder::string_builder;

// Through a copy, as Python would keep the UTF-8 for as long as the string. Half a surrogate pair becomes
// "?".
bool append_string(nb::handle value, JsonBuilder& out) {
  if (!nb::isinstance<nb::str>(value)) return false;
  const auto bytes = nb::steal<nb::bytes>(PyUnicode_AsEncodedString(value.ptr(), "utf-8", "replace"));
  if (!bytes.is_valid()) throw nb::python_error();
  out.escape_and_append_with_quotes(std::string_view(bytes.c_str(), bytes.size()));
  return true;
}

bool append_strings(nb::handle value, JsonBuilder& out) {
  if (!PyDict_CheckExact(value.ptr())) return append_string(value, out);
  out.start_object();
  for (bool is_first = true; const auto [name, text] : nb::borrow<nb::dict>(value)) {
    if (!std::exchange(is_first, false)) out.append_comma();
    if (!append_string(name, out)) return false;
    out.append_colon();
    if (!append_string(text, out)) return false;
  }
  out.end_object();
  return true;
}

}  // namespace

// Python's encoder takes longer over a text than the builder does.
void bind_json(nb::module_& module) {
  module.def(
      "strings_to_json",
      [](nb::handle value) -> std::optional<nb::str> {
        JsonBuilder out;
        return append_strings(value, out) ? std::optional(to_python(out.view().value())) : std::nullopt;
      },
      nb::arg().none());
}

}  // namespace warpdex::python
