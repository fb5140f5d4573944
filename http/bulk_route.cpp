// `_bulk`: a malformed action line refuses the whole request before anything is written; any other fault
// fails its item alone.
#include <simdjson.h>

#include <array>
#include <deque>
#include <format>

#include "http/errors.hpp"
#include "http/routes.hpp"
#include "http/write_protocol.hpp"
#include "query/language/json_text.hpp"

namespace warpdex::routes {
namespace {

using enum Write::Action;

constexpr std::array<std::string_view, 4> kActionNames{"index", "create", "update", "delete"};

// The writes for one index, in the request's order.
struct Group {
  NamedIndex target;
  std::vector<Write> writes;
  std::vector<WriteResult> results;
};

struct Item {
  Write write;
  std::string id;
  std::string index;
  std::unique_ptr<HttpError> error;
  const Group* group = nullptr;
  size_t place = 0;
};

// An id may be written as a number.
std::optional<std::string_view> read_id(simdjson::ondemand::value value) {
  if (value.is_null()) return std::nullopt;
  if (value.type() != simdjson::ondemand::json_type::number) return value.get_string().value();
  const std::string_view token = value.raw_json_token();
  return token.substr(0, token.find_first_of(" \t\r"));
}

void read_metadata(simdjson::ondemand::object metadata, Item& item) {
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

void read_action(simdjson::ondemand::parser& parser, std::string_view line, Item& item) {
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

std::deque<Item> read_items(const HttpRequest& request) {
  std::deque<Item> items;
  simdjson::ondemand::parser parser;
  for (Lines lines(request.body); !lines.only_blanks_left();) {
    const std::string_view line = lines.next();
    if (Lines::is_blank(line)) continue;
    if (items.size() == limits::kWritesInRequest) {
      throw bad_request(std::format("a _bulk request is limited to {} actions", limits::kWritesInRequest));
    }
    Item& item = items.emplace_back();
    item.index = request.index;
    try {
      read_action(parser, line, item);
      if (item.write.action != kDelete && lines.only_blanks_left())
        throw InputError("has no document after it");
    } catch (const InputError& error) {
      throw bad_request(std::format("the action on line {} {}", lines.number(), error.what()));
    } catch (const simdjson::simdjson_error& error) {
      throw bad_request(std::format("the action on line {} is malformed ({})", lines.number(), error.what()));
    }
    item.write.id = item.id;
    if (item.write.action == kDelete) continue;
    do {
      item.write.document = lines.next();
    } while (Lines::is_blank(item.write.document));
  }
  if (items.empty()) throw bad_request("the _bulk request has no actions");
  return items;
}

// By the index's own name, so that writes through an alias and past it keep their order.
std::map<std::string, Group> group_items(Node& node, std::deque<Item>& items) {
  std::map<std::string, Group> groups;
  std::map<std::string_view, Group*> by_given_name;
  for (Item& item : items) {
    if (item.error) continue;
    try {
      if (item.write.action == kUpdate) parse_update(item.write.document, item.write);
      Group*& group = by_given_name[item.index];
      if (group == nullptr) {
        const NamedIndex target = item.write.action == kDelete ? node.catalog.find_one(item.index)
                                                               : node.catalog.find_or_create(item.index);
        group = &groups[target.name];
        group->target = target;
      }
      item.group = group;
      item.place = group->writes.size();
      group->writes.push_back(item.write);
    } catch (const std::exception&) {
      item.error = std::make_unique<HttpError>(current_error());
    }
  }
  return groups;
}

// Returns whether the item failed.
bool append_item(std::string& out, const Item& item) {
  const WriteResult* result = item.error ? nullptr : &item.group->results[item.place];
  const std::optional<HttpError> failure = item.error ? *item.error : failure_of(item.write, *result);
  out.append(R"({")").append(kActionNames[static_cast<size_t>(item.write.action)]).append(R"(":{)");
  append_document_name(out, item.error ? item.index : item.group->target.name,
                       item.error ? item.id : result->id);
  if (failure) {
    out += R"(,"error":)";
    append_cause(out, *failure);
  } else {
    append_success(out, *result);
  }
  out += R"(,"status":)";
  append_json_integer(out, failure ? failure->status() : status_of(*result));
  out += "}},";
  return failure.has_value();
}

}  // namespace

HttpResponse bulk(Node& node, const HttpRequest& request) {
  std::deque<Item> items = read_items(request);
  std::map<std::string, Group> groups = group_items(node, items);
  for (auto& [name, group] : groups) {
    try {
      group.results = group.target.index->write(group.writes);
      node.metrics.count_writes(group.writes.size());
    } catch (const std::exception&) {
      const HttpError error = current_error();
      for (Item& item : items) {
        if (item.group == &group) item.error = std::make_unique<HttpError>(error);
      }
    }
  }

  std::string listed;
  bool errors = false;
  for (const Item& item : items) errors |= append_item(listed, item);
  listed.back() = ']';
  listed.insert(0,
                std::format(R"({{"took":{},"errors":{},"items":[)", request.milliseconds_so_far(), errors));
  return {.body = std::move(listed) + '}'};
}

}  // namespace warpdex::routes
