#include "http/routes/write_protocol.hpp"

#include <simdjson.h>

#include <array>
#include <format>

#include "query/language/json_text.hpp"
#include "text/json_options.hpp"

namespace warpdex {

using enum WriteResult::Outcome;

void parse_update(std::string_view body, Write& write) try {
  bool document_as_upsert = false;
  write.document = {};
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document =
      parser.iterate(body.data(), body.size(), body.size() + HttpRequest::kBodyPadding);
  for (simdjson::ondemand::field member : document.get_object()) {
    const std::string_view key = member.unescaped_key();
    if (key == "doc") {
      write.document = member.value().raw_json();
    } else if (key == "upsert") {
      write.upsert = member.value().raw_json();
    } else if (key == "doc_as_upsert") {
      document_as_upsert = member.value().get_bool();
    } else if (key == "detect_noop") {
      write.skip_unchanged = member.value().get_bool();
    } else {
      throw InputError(std::format("[{}] is not supported in an update; send the changes as [doc]", key));
    }
  }
  if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  if (write.document.empty()) throw InputError("an update needs [doc]");
  if (document_as_upsert) write.upsert = write.document;
} catch (const simdjson::simdjson_error& error) {
  throw ParsingError(
      std::format(R"(the update is not a JSON object such as {{"doc": {{...}}}} ({}))", error.what()));
}

std::optional<HttpError> failure_of(const Write& write, const WriteResult& result) {
  if (result.outcome == kConflict) return HttpError(409, "version_conflict_engine_exception", result.reason);
  if (result.outcome == kInvalid) return HttpError(400, "mapper_parsing_exception", result.reason);
  if (result.outcome == kMissing && write.action == Write::Action::kUpdate) {
    return HttpError(404, "document_missing_exception", std::format("[{}]: document missing", result.id));
  }
  return std::nullopt;
}

int status_of(const WriteResult& result) {
  if (result.outcome == kCreated) return 201;
  return result.outcome == kMissing ? 404 : 200;
}

void append_document_name(std::string& out, std::string_view index, std::string_view id) {
  out += R"("_index":)";
  append_json_string(out, index);
  out += R"(,"_id":)";
  append_json_string(out, id);
}

void append_success(std::string& out, const WriteResult& result) {
  constexpr std::array<std::string_view, 5> kNames{"created", "updated", "deleted", "noop", "not_found"};
  out += R"(,"_version":)";
  append_json_integer(out, static_cast<int64_t>(result.version));
  out.append(R"(,"result":")").append(kNames.at(static_cast<size_t>(result.outcome)));
  out += R"(","_shards":{"total":1,"successful":1,"failed":0},"_seq_no":)";
  append_json_integer(out, static_cast<int64_t>(result.sequence));
  out += R"(,"_primary_term":1)";
}

}  // namespace warpdex
