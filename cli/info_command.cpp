#include <CLI/CLI.hpp>

#include <format>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/figures.hpp"
#include "engine/storage/index_folder.hpp"
#include "engine/storage/index_summary.hpp"

namespace warpdex {
namespace {

void print_json(const IndexSummary& summary, const Mapping& mapping) {
  nlohmann::ordered_json fields = nlohmann::ordered_json::object();
  for (const FieldSummary& field : summary.fields) {
    fields[field.name] = {{"type", field.type},
                          {"documents", field.statistics.documents},
                          {"tokens", field.statistics.tokens},
                          {"terms", field.terms},
                          {"postings", field.statistics.postings},
                          {"bytes", field.bytes()},
                          {"postings_bytes", field.postings_bytes},
                          {"positions_bytes", field.positions_bytes},
                          {"dictionary_bytes", field.dictionary_bytes},
                          {"column_bytes", field.column_bytes},
                          {"bits_per_posting", field.bits_per_posting}};
  }
  const nlohmann::ordered_json all = {{"documents", summary.documents},
                                      {"deleted", summary.deleted},
                                      {"segments", summary.segments},
                                      {"bytes", summary.bytes},
                                      {"stores_documents", summary.stores_documents},
                                      {"fields", fields},
                                      {"settings", mapping.settings_json()},
                                      {"mappings", mapping.mappings_json()}};
  std::cout << all.dump(2) << '\n';
}

void print_table(const IndexSummary& summary) {
  std::cout << std::format("documents  {}\n", with_commas(summary.documents));
  if (summary.deleted > 0)
    std::cout << std::format("deleted    {}, not yet merged away\n", with_commas(summary.deleted));
  std::cout << std::format("segments   {}\nsize       {}{}\n\n", summary.segments,
                           readable_size(static_cast<double>(summary.bytes)),
                           summary.stores_documents ? "" : ", without stored documents, so read-only");
  std::size_t width = std::string_view("field").size();
  for (const FieldSummary& field : summary.fields) width = std::max(width, field.name.size());
  const auto print_row = [&](const auto& name, const auto&... cells) {
    std::cout << std::format("{:{}}  {:8} {:>11} {:>14} {:>11} {:>14} {:>9} {:>12}\n", name, width, cells...);
  };
  print_row("field", "type", "documents", "tokens", "terms", "postings", "bytes", "bits/posting");
  for (const FieldSummary& field : summary.fields) {
    print_row(field.name, field.type, with_commas(field.statistics.documents),
              with_commas(field.statistics.tokens), with_commas(field.terms),
              with_commas(field.statistics.postings), readable_size(static_cast<double>(field.bytes())),
              std::format("{:.2f}", field.bits_per_posting));
  }
}

}  // namespace

void add_info_command(CLI::App& app) {
  const auto path = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("info", "Show what an index holds");
  command.add_option("INDEX", *path, "The index's folder")->required();
  const CLI::Option* json = command.add_flag("--json", "Print JSON, with the mapping");
  command.callback([path, json] {
    const IndexFolder index = IndexFolder::open(*path, Access::kReadOnly);
    const IndexSummary summary = summarize(*path, *index.snapshot, index.manifest.stores_documents);
    if (*json) {
      print_json(summary, index.snapshot->mapping());
    } else {
      print_table(summary);
    }
  });
}

}  // namespace warpdex
