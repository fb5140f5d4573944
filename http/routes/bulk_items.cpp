#include "http/routes/bulk_items.hpp"

#include <simdjson.h>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <algorithm>
#include <format>

#include "http/errors.hpp"
#include "http/routes/write_protocol.hpp"

namespace warpdex {
namespace {

// An id may be written as a number.
std::optional<std::string_view> read_id(simdjson::ondemand::value value) {
  if (value.is_null()) return std::nullopt;
  if (value.type() != simdjson::ondemand::json_type::number) return value.get_string().value();
  const std::string_view token = value.raw_json_token();
  return token.substr(0, token.find_first_of(" \t\r"));
}

void read_metadata(simdjson::ondemand::object metadata, BulkItem& item) {
  for (simdjson::ondemand::field member : metadata) {
    const std::string_view key = member.unescaped_key();
    if (key == "_id") {
      const auto id = read_id(member.value());
      item.id = id.value_or("");
      if (id && id->empty()) item.error = std::make_unique<HttpError>(bad_request("[_id] is empty"));
    } else if (key == "_index") {
      item.index = member.value().get_string().value();
    } else if (key == "if_seq_no") {
      item.write.if_sequence = member.value().get_uint64().value();
    } else if (key != "if_primary_term" && key != "routing" && key != "retry_on_conflict" && key != "_type") {
      throw InputError(std::format("has [{}], which is not supported", key));
    }
  }
}

void read_action(simdjson::ondemand::parser& parser, std::string_view line, BulkItem& item) {
  simdjson::ondemand::document document =
      parser.iterate(line.data(), line.size(), line.size() + HttpRequest::kBodyPadding);
  size_t actions = 0;
  for (simdjson::ondemand::field member : document.get_object()) {
    const std::string_view name = member.unescaped_key();
    const auto* const known = std::ranges::find(kActionNames, name);
    if (known == kActionNames.end())
      throw InputError(std::format("has [{}], not index, create, update or delete", name));
    item.write.action = static_cast<Write::Action>(known - kActionNames.begin());
    read_metadata(member.value().get_object(), item);
    ++actions;
  }
  if (actions != 1 || !document.at_end()) throw InputError("must hold exactly one action");
  if (item.index.empty()) throw InputError("names no [_index], and nor does the path");
}

}  // namespace

std::deque<BulkItem> read_bulk_items(const HttpRequest& request) {
  std::deque<BulkItem> items;
  simdjson::ondemand::parser parser;
  for (Lines lines(request.body); !lines.only_blanks_left();) {
    const std::string_view line = lines.next();
    if (Lines::is_blank(line)) continue;
    if (items.size() == limits::kWritesInRequest) {
      throw bad_request(std::format("a _bulk request is limited to {} actions", limits::kWritesInRequest));
    }
    BulkItem& item = items.emplace_back();
    item.index = request.index;
    try {
      read_action(parser, line, item);
      if (item.write.action != Write::Action::kDelete && lines.only_blanks_left())
        throw InputError("has no document after it");
    } catch (const InputError& error) {
      throw bad_request(std::format("the action on line {} {}", lines.number(), error.what()));
    } catch (const simdjson::simdjson_error& error) {
      throw bad_request(std::format("the action on line {} is malformed ({})", lines.number(), error.what()));
    }
    item.write.id = item.id;
    if (item.write.action == Write::Action::kDelete) continue;
    do {
      item.write.document = lines.next();
    } while (Lines::is_blank(item.write.document));
    try {
      if (item.write.action == Write::Action::kUpdate && !item.error)
        parse_update(item.write.document, item.write);
    } catch (const InputError&) {
      item.error = std::make_unique<HttpError>(current_error());
    }
  }
  if (items.empty()) throw bad_request("the _bulk request has no actions");
  return items;
}

}  // namespace warpdex
