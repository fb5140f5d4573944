#include "datasets/query_reader.hpp"

#include <warpdex/errors.hpp>

#include <format>
#include <nlohmann/json.hpp>

#include "base/ascii.hpp"
#include "datasets/ids.hpp"
#include "datasets/input_reader.hpp"

namespace warpdex {
namespace {

using Json = nlohmann::json;

constexpr size_t kChunkBytes = size_t{256} << 10;

// The value under the first of these keys that the record has, in any letter case.
const Json* find_member(const Json& record, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    for (const auto& [name, value] : record.get_ref<const Json::object_t&>()) {
      if (equal_ignoring_case(trim(name), key)) return &value;
    }
  }
  return nullptr;
}

std::string text_of(const Json& value, std::string_view what) {
  if (value.is_structured()) throw InputError(std::format("a query's {} must be a string or a number", what));
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

struct QueryReader::State {
  InputReader reader;
  bool wants_vectors;
  std::vector<bool> are_vectors = {};
  Chunk chunk = {};
  Records records = {};
  LineCounter lines = {};
  size_t next_record = 0;
  size_t position = 0;

  bool find_record() {
    while (next_record == records.sources.size()) {
      if (!reader.next(kChunkBytes, chunk)) return false;
      chunk.decode(records);
      lines.start(chunk, records);
      next_record = 0;
      for (const Fault& fault : records.faults) fail(fault.line, fault.cause);
    }
    return true;
  }

  void take_record(StringBatch& ids, StringBatch& texts) {
    const Json record = Json::parse(records.sources[next_record], nullptr, false);
    if (!record.is_object()) throw InputError("the query is not a valid JSON object");
    const Json* vector = find_member(record, {"vector", "row", "set"});
    const Json* text = find_member(record, {"text", "query", "question", "contents", "title"});
    if (vector != nullptr && text != nullptr && (!wants_vectors || !vector->is_structured()))
      vector = nullptr;
    if (text == nullptr && vector == nullptr) throw InputError("the query has no [text] or [vector]");
    const Json* id = find_member(record, {"_id", "id", "qid", "query_id", "query-id", "topic"});
    const size_t number = vector == nullptr && chunk.layout->has_single_lines()
                              ? lines.line_in_file(records.lines[next_record])
                              : position;
    const std::string spelled = id == nullptr ? std::to_string(number) : text_of(*id, "id");
    const std::string_view clean = clean_id(spelled, id != nullptr && id->is_number());
    if (clean.empty()) throw InputError("the query's id is empty");
    texts.push_back(vector != nullptr ? vector->dump() : text_of(*text, "text"));
    are_vectors.push_back(vector != nullptr);
    ids.push_back(clean);
  }

  [[noreturn]] void fail(size_t line, std::string_view cause) const {
    throw InputError(std::format("{}: {}", lines.place(chunk, line), cause));
  }
};

QueryReader::QueryReader(const std::filesystem::path& path, const QueryFileOptions& options)
    : state_(new State{.reader = InputReader(one_input_file(path, options.input.format), options.input,
                                             {.lines_by_default = true}),
                       .wants_vectors = options.wants_vectors}) {}

bool QueryReader::is_vector(size_t query) const { return state_->are_vectors[query]; }

QueryReader::~QueryReader() = default;

bool QueryReader::read(size_t most, StringBatch& ids, StringBatch& texts) {
  ids.clear();
  texts.clear();
  state_->are_vectors.clear();
  for (State& state = *state_; ids.size() < most && state.find_record();
       ++state.next_record, ++state.position) {
    try {
      state.take_record(ids, texts);
    } catch (const InputError& error) {
      state.fail(state.records.lines[state.next_record], error.what());
    }
  }
  return !ids.empty();
}

}  // namespace warpdex
