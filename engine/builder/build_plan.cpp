#include "engine/builder/build_plan.hpp"

#include <unistd.h>
#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/parallel.hpp"
#include "index/mapping/index_settings.hpp"
#include "query/language/json_text.hpp"

namespace warpdex {
namespace {

using Json = nlohmann::json;

constexpr size_t kMebibyte = size_t{1} << 20;
constexpr size_t kLeastMemory = 64 * kMebibyte;
constexpr size_t kDefaultMemory = 7'500'000'000;
constexpr size_t kProgramBytes = 24 * kMebibyte;

// A thread has two chunks on their way, each in several forms, and part-filled huge pages.
constexpr size_t kChunksForThread = 12;
constexpr size_t kBytesForThread = 8 * kMebibyte;

// A small input is cut into this many, so that it too keeps the threads busy.
constexpr size_t kLeastChunks = 16;

size_t default_memory() {
  auto machine = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (size_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container)
    machine = std::min(machine, container);
  return std::clamp(machine / 2, kLeastMemory, kDefaultMemory);
}

// With its settings nested, so that others can be laid over them.
Json users_definition(const std::string& text) {
  Json body = parse_json(text);
  if (!body.is_object()) throw InputError("a mapping must be a JSON object");
  if (!body.contains("settings") && !body.contains("mappings")) body = {{"mappings", body}};
  body["settings"] = IndexSettings(body.value("settings", Json::object())).json();
  return body;
}

}  // namespace

Mapping initial_mapping(const BuildOptions& options) {
  Json body = options.preset.empty() ? Json::object() : Mapping::preset(options.preset);
  if (options.input.format == InputFormat::kRows)
    body["mappings"]["properties"]["row"]["type"] = "integer_row";
  if (options.input.format == InputFormat::kSets) body["mappings"]["properties"]["set"]["type"] = "token_set";
  body.update(users_definition(options.mapping), true);
  if (!options.positions) body["settings"]["positions"] = false;
  if (!options.analyzer.empty()) {
    static_cast<void>(Mapping(body).analysis().analyzer(options.analyzer));  // Refuses an unknown name.
    Json& analyzers = body["settings"]["analysis"]["analyzer"];
    analyzers["default"] =
        analyzers.contains(options.analyzer) ? analyzers[options.analyzer] : Json{{"type", options.analyzer}};
  }
  return Mapping(body).with_similarity(options.k1, options.b);
}

InputHints input_hints(const Mapping& mapping, const BuildOptions& options) {
  InputHints hints;
  if (!options.id_field.empty()) hints.known_names.push_back(options.id_field);
  for (const Field& field : mapping.fields()) {
    if (!field.joined) hints.known_names.push_back(field.source_paths.front());
  }
  hints.is_typed = [&mapping, id_field = options.id_field](std::string_view column) {
    if (column == id_field) return false;
    const std::optional<FieldId> id = mapping.find(column);
    if (!id) return mapping.dynamic_at(column) == Dynamic::kAdd;
    const Field& field = mapping.field(*id);
    return field.type != FieldType::kText && field.type != FieldType::kKeyword &&
           field.date_format.specification() == DateFormat().specification();
  };
  return hints;
}

MemoryPlan::MemoryPlan(const BuildOptions& options, uint64_t input_bytes) {
  const size_t memory = options.memory == 0 ? default_memory() : options.memory;
  if (memory < kLeastMemory)
    throw InputError(std::format("a build needs at least {}M of memory", kLeastMemory / kMebibyte));
  const uint64_t shared_out = input_bytes == 0 ? memory : input_bytes / kLeastChunks;
  chunk_bytes = std::clamp(std::min(memory / 2048, shared_out), kMebibyte / 16, 2 * kMebibyte);
  cache_bytes = std::min({memory / 32, 128 * kMebibyte, input_bytes == 0 ? memory : 2 * input_bytes});
  const size_t for_threads = std::min(memory / 4, 1024 * kMebibyte);
  segment_bytes = memory - kProgramBytes - cache_bytes - for_threads;
  const size_t most_threads = for_threads / (kChunksForThread * chunk_bytes + kBytesForThread);
  threads = std::min(thread_count(options.threads), static_cast<int>(most_threads));
}

}  // namespace warpdex
