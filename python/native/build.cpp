#include "python/native/bindings.hpp"

namespace warpdex::python {

void bind_build(nb::module_& module) {
  nb::enum_<InputFormat>(module, "Format")
      .value("auto", InputFormat::kAuto)
      .value("jsonl", InputFormat::kJsonLines)
      .value("json", InputFormat::kJson)
      .value("csv", InputFormat::kCsv)
      .value("tsv", InputFormat::kTsv)
      .value("text", InputFormat::kText)
      .value("csr", InputFormat::kCsr)
      .value("rows", InputFormat::kRows)
      .value("sets", InputFormat::kSets);
  nb::enum_<DateOrder>(module, "DateOrder")
      .value("auto", DateOrder::kAuto)
      .value("dmy", DateOrder::kDayFirst)
      .value("mdy", DateOrder::kMonthFirst);
  nb::enum_<DecimalMark>(module, "DecimalMark")
      .value("auto", DecimalMark::kAuto)
      .value("point", DecimalMark::kPoint)
      .value("comma", DecimalMark::kComma);
  nb::class_<InputOptions>(module, "InputOptions")
      .def(nb::init<InputFormat, std::string, DateOrder, DecimalMark>());

  nb::class_<BuildOptions>(module, "BuildOptions")
      .def(nb::init<>())
      .def_rw("preset", &BuildOptions::preset)
      .def_rw("mapping", &BuildOptions::mapping)
      .def_rw("analyzer", &BuildOptions::analyzer)
      .def_rw("k1", &BuildOptions::k1, nb::arg().none())
      .def_rw("b", &BuildOptions::b, nb::arg().none())
      .def_rw("positions", &BuildOptions::positions)
      .def_rw("store", &BuildOptions::store)
      .def_rw("input", &BuildOptions::input)
      .def_rw("id_field", &BuildOptions::id_field)
      .def_rw("skip_bad_records", &BuildOptions::skip_bad_records)
      .def_rw("replace", &BuildOptions::replace)
      .def_rw("memory", &BuildOptions::memory)
      .def_rw("threads", &BuildOptions::threads);

  module.def("build", [](const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& path,
                         BuildOptions options, nb::handle tick) {
    Ticker ticker(tick);
    options.on_progress = [&](const BuildProgress& progress) {
      ticker(progress.bytes, progress.total_bytes);
    };
    const BuildReport report = without_gil([&] { return build_index(inputs, path, options); });
    nb::list notes;
    for (const std::string& note : report.notes) notes.append(to_python(note));
    return nb::make_tuple(report.documents, report.duplicates, report.skipped, notes);
  });
}

}  // namespace warpdex::python
