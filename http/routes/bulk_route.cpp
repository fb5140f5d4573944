// `_bulk`: a malformed action line refuses the whole request before anything is written; any other fault
// fails its item alone.
#include <format>

#include "http/errors.hpp"
#include "http/routes/bulk_items.hpp"
#include "http/routes/routes.hpp"
#include "http/routes/write_protocol.hpp"
#include "query/language/json_text.hpp"

namespace warpdex::routes {
namespace {

// The writes for one index, in the request's order.
struct Group {
  NamedIndex target;
  std::vector<Write> writes;
  std::vector<WriteResult> results;
};

// An item, and where its write went.
struct Item {
  BulkItem& given;
  const Group* group = nullptr;
  size_t place = 0;
};

// By the index's own name, so that writes through an alias and past it keep their order.
std::map<std::string, Group> group_items(Node& node, std::span<Item> items) {
  std::map<std::string, Group> groups;
  std::map<std::string_view, Group*> by_given_name;
  for (Item& item : items) {
    if (item.given.error) continue;
    try {
      Group*& group = by_given_name[item.given.index];
      if (group == nullptr) {
        const NamedIndex target = item.given.write.action == Write::Action::kDelete
                                      ? node.catalog.find_one(item.given.index)
                                      : node.catalog.find_or_create(item.given.index);
        group = &groups[target.name];
        group->target = target;
      }
      item.group = group;
      item.place = group->writes.size();
      group->writes.push_back(item.given.write);
    } catch (const std::exception&) {
      item.given.error = std::make_unique<HttpError>(current_error());
    }
  }
  return groups;
}

// Returns whether the item failed.
bool append_item(std::string& out, const Item& item) {
  const WriteResult* result = item.given.error ? nullptr : &item.group->results[item.place];
  const std::optional<HttpError> failure =
      item.given.error ? *item.given.error : failure_of(item.given.write, *result);
  out.append(R"({")").append(kActionNames[static_cast<size_t>(item.given.write.action)]).append(R"(":{)");
  append_document_name(out, item.given.error ? item.given.index : item.group->target.name,
                       item.given.error ? item.given.id : result->id);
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
  std::deque<BulkItem> given = read_bulk_items(request);
  std::vector<Item> items;
  items.reserve(given.size());
  for (BulkItem& each : given) items.push_back({each});
  std::map<std::string, Group> groups = group_items(node, items);
  for (auto& [name, group] : groups) {
    try {
      group.results = group.target.index->write(group.writes);
      node.metrics.count_writes(group.writes.size());
    } catch (const std::exception&) {
      const HttpError error = current_error();
      for (Item& item : items) {
        if (item.group == &group) item.given.error = std::make_unique<HttpError>(error);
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
