#include "query/language/response.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>

#include "query/inspect.hpp"
#include "query/language/explanation.hpp"
#include "query/language/json_text.hpp"

namespace warpdex {
namespace {

bool sorts_on_score(const SortKey& key) { return key.by == SortKey::By::kScore; }

void append_total(std::string& out, const ParsedSearch& search, const SearchResult& result) {
  const bool counted = search.request.count_up_to > 0;
  if (search.total_as_integer) {
    out += "\"total\":";
    append_json_integer(out, counted ? static_cast<int64_t>(result.total) : -1);
    out += ',';
  } else if (counted) {
    out += R"("total":{"value":)";
    append_json_integer(out, static_cast<int64_t>(result.total));
    out += result.total_is_exact ? R"(,"relation":"eq"},)" : R"(,"relation":"gte"},)";
  }
}

void append_strings(std::string& out, const std::vector<std::string>& strings) {
  char separator = '[';
  for (const std::string& text : strings) append_json_string(out += std::exchange(separator, ','), text);
  out += ']';
}

class HitWriter {
 public:
  HitWriter(std::string& out, const Snapshot& snapshot, const ParsedSearch& search,
            const ResponseContext& context)
      : out_(out), snapshot_(snapshot), search_(search), context_(context) {
    const SearchRequest& request = search.request;
    scored_ =
        request.sort.empty() || request.track_scores || std::ranges::any_of(request.sort, sorts_on_score);
    if (!context.read_source && search.source.enabled && !search.source.includes.empty())
      throw InputError("[_source] names fields, and this index does not store the documents");
    if (search.highlights.empty()) return;
    if (!context.read_source)
      throw InputError("[highlight] needs the documents, and this index does not store them");
    highlighter_.emplace(snapshot, request.query, search.highlights);
  }

  void write(const SearchResult& result, size_t rank) {
    thread_local std::string source;
    const auto [row, score] = result.hits[rank];
    append_json_string(out_ += "{\"_index\":", context_.index);
    append_json_string(out_ += ",\"_id\":", snapshot_.id(row));
    out_ += scored_ ? ",\"_score\":" : ",\"_score\":null";
    if (scored_) append_json_number(out_, score);

    const bool shows_source = search_.source.enabled && context_.read_source;
    if (shows_source || highlighter_) context_.read_source(row, source);
    if (shows_source) append_source(out_ += ",\"_source\":", source, search_.source);
    if (highlighter_) write_highlights(source);
    if (!search_.sort_columns.empty()) {
      append_sort_values(out_ += ",\"sort\":", snapshot_.mapping(), search_.sort_columns,
                         search_.request.sort, result.sort_values[rank]);
    }
    if (!search_.named_queries.empty()) write_matched_queries(row);
    if (search_.explain)
      append_explanation(out_ += ",\"_explanation\":", snapshot_, search_.request.query, row);
    out_ += '}';
  }

 private:
  void write_highlights(std::string_view source) {
    const std::vector<std::vector<std::string>> fragments = highlighter_->highlight(source);
    bool opened = false;
    for (size_t i = 0; i < fragments.size(); ++i) {
      if (fragments[i].empty()) continue;
      out_ += std::exchange(opened, true) ? "," : ",\"highlight\":{";
      append_json_string(out_, snapshot_.mapping().field(search_.highlights[i].field).name);
      append_strings(out_ += ':', fragments[i]);
    }
    if (opened) out_ += '}';
  }

  void write_matched_queries(Row row) {
    std::vector<std::string> names;
    for (const auto& [name, query] : search_.named_queries) {
      if (!std::ranges::contains(names, name) && score_document(snapshot_, query, row)) names.push_back(name);
    }
    if (!names.empty()) append_strings(out_ += ",\"matched_queries\":", names);
  }

  std::string& out_;
  const Snapshot& snapshot_;
  const ParsedSearch& search_;
  const ResponseContext& context_;
  bool scored_ = true;
  std::optional<Highlighter> highlighter_;
};

}  // namespace

void write_response(std::string& out, const Snapshot& snapshot, const ParsedSearch& search,
                    const SearchResult& result, const ResponseContext& context) {
  if (result.error) std::rethrow_exception(result.error);
  out += '{';
  if (!context.more_members.empty()) out.append(context.more_members).append(1, ',');
  append_json_integer(out += "\"took\":", context.took_milliseconds);
  out += R"(,"timed_out":false,"_shards":{"total":1,"successful":1,"skipped":0,"failed":0},"hits":{)";
  append_total(out, search, result);

  const std::vector<SortKey>& sort = search.request.sort;
  const bool best_first = sort.empty() || (sorts_on_score(sort[0]) && sort[0].descending);
  if (best_first && !result.hits.empty()) {
    append_json_number(out += "\"max_score\":", result.hits[0].score);
  } else {
    out += "\"max_score\":null";
  }

  out += ",\"hits\":[";
  HitWriter hits(out, snapshot, search, context);
  const auto shown = std::span(result.hits).subspan(std::min<size_t>(search.from, result.hits.size()));
  snapshot.prefetch_ids(shown.size(), [&](size_t index) { return shown[index].row; });
  for (size_t rank = search.from; rank < result.hits.size(); ++rank) {
    if (rank > search.from) out += ',';
    hits.write(result, rank);
  }
  out += "]}";
  if (!search.aggregations.empty()) {
    append_aggregations(out += ",\"aggregations\":", snapshot.mapping(), search.aggregations,
                        result.aggregations, search.typed_keys);
  }
  out += '}';
}

}  // namespace warpdex
