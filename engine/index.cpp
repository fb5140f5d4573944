#include <warpdex/index.hpp>

#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "base/parallel.hpp"
#include "engine/live/live_index.hpp"
#include "engine/search/hits_state.hpp"
#include "engine/search/json_search.hpp"
#include "engine/search/shard.hpp"
#include "engine/search/vector_search.hpp"
#include "engine/storage/index_folder.hpp"
#include "query/expansion/expansion.hpp"
#include "query/language/json_text.hpp"

namespace warpdex {
namespace {

std::optional<Query> tree_of_any(const AnyQuery& query, const Snapshot& snapshot, const VectorField& field,
                                 uint64_t radius) {
  if (std::holds_alternative<std::string_view>(query)) return std::nullopt;
  if (const auto* vector = std::get_if<VectorQuery>(&query)) return field.tree(*vector);
  const std::string_view text = std::get<JsonQuery>(query).json;
  const nlohmann::json json = parse_json(text);
  if (!json.is_structured()) throw InputError("a query is text, a vector or a clause of the query language");
  if (json.is_array() || json.empty() || !json.front().is_object()) return field.tree(text, radius);
  Query tree = parse_query(snapshot.mapping(), json);
  if (needs_expansion(tree)) return expanded(snapshot, std::move(tree));
  return tree;
}

}  // namespace

struct Index::State {
  State(const std::filesystem::path& path, const OpenOptions& options)
      : index(path, {.writable = options.writable}), searcher(options.device) {}

  State(std::span<const std::filesystem::path> paths, size_t own, const DeviceOptions& device)
      : index(paths[own], {}),
        shard(std::in_place, *index.view(), paths, own),
        searcher(device, shard->segments) {}

  [[nodiscard]] std::shared_ptr<const IndexView> searched_view() const {
    return shard ? shard->whole : index.view();
  }

  template <class Text>
  void search(std::span<const Text> queries, const SearchOptions& options, Hits::State& hits,
              IdLists candidates = {}) {
    limits::check_hits(options.k);
    const auto view = with_similarity(searched_view(), options.k1, options.b);
    const Mapping& mapping = view->snapshot().mapping();
    const std::vector<FieldId> fields = searched_fields(mapping, options.fields);
    std::optional<Query> filter;
    if (!options.filter.empty()) filter = parse_query(mapping, parse_json(options.filter));

    hits.prepare(queries.size(), options.k);
    QueryBatch batch{.texts = {}, .fields = fields, .filter = filter ? &*filter : nullptr};
    if constexpr (std::is_same_v<Text, VectorQuery>) {
      for (size_t query = 0; query < queries.size(); ++query) hits.texts.push_back({});
      batch.tree = [queries, field = VectorField(view->snapshot(), options.fields)](size_t query) {
        return field.tree(queries[query]);
      };
      batch.effort = VectorField::kEffort;
    } else if constexpr (std::is_same_v<Text, AnyQuery>) {
      for (const AnyQuery& query : queries) {
        const auto* text = std::get_if<std::string_view>(&query);
        hits.texts.push_back(text != nullptr ? *text : std::string_view());
        if (std::holds_alternative<VectorQuery>(query)) batch.effort = VectorField::kEffort;
      }
      batch.tree = [&, field = VectorField(view->snapshot(), options.fields)](size_t query) {
        return tree_of_any(queries[query], view->snapshot(), field, options.radius);
      };
    } else {
      for (const Text& query : queries) hits.texts.push_back(query);
    }
    batch.texts = hits.texts.view();
    batch.on_progress = options.on_progress;
    set_id_lists(batch, view->snapshot(), options.exclude, candidates);
    hits.report = searcher.search(view->snapshot(), batch, hits.matrix);
    hits.view = view;
    hits.is_filled = true;
  }

  template <class Text>
  Scores score(std::span<const Text> queries, IdLists ids, SearchOptions options) {
    if (ids.size() != queries.size()) throw InputError("each query needs a list of ids");
    options.k = longest(ids);
    Hits hits;
    search(queries, options, *hits.state_, ids);
    Scores scores(queries.size());
    parallel_each(queries.size(), 64, [&](size_t query) {
      if (!hits.failure(query).empty())
        throw InputError(std::format("query {}: {}", query, hits.failure(query)));
      std::unordered_map<std::string_view, float> found;
      for (size_t rank = 0; rank < hits.count(query); ++rank)
        found.emplace(hits.id(query, rank), hits.score(query, rank));
      for (const std::string& id : ids[query])
        scores[query].push_back(found.try_emplace(id, NAN).first->second);
    });
    return scores;
  }

  LiveIndex index;
  std::optional<Shard> shard;
  Searcher searcher;
};

Index::Index(std::unique_ptr<State> state) : state_(std::move(state)) {}
Index::~Index() = default;
Index::Index(Index&&) noexcept = default;
Index& Index::operator=(Index&&) noexcept = default;

Index Index::open(const std::filesystem::path& path, const OpenOptions& options) {
  return Index(std::make_unique<State>(path, options));
}

Index Index::create(const std::filesystem::path& path, std::string_view definition,
                    const DeviceOptions& device) {
  IndexFolder::create(path, std::make_shared<const Mapping>(parse_json(definition)));
  return open(path, {.device = device, .writable = true});
}

Index Index::open_shard(std::span<const std::filesystem::path> paths, size_t shard,
                        const DeviceOptions& device) {
  if (shard >= paths.size())
    throw InputError(std::format("there is no shard {} among {}", shard, paths.size()));
  return Index(std::make_unique<State>(paths, shard, device));
}

uint64_t Index::size() const { return state_->index.view()->snapshot().documents(); }

std::optional<std::string> Index::document(std::string_view id) const {
  const auto view = state_->index.view();
  const std::optional<Row> row = view->snapshot().find(id);
  if (!row) return std::nullopt;
  std::string source;
  view->read_source(*row, source);
  return source;
}

Hits Index::search(std::span<const std::string> queries, const SearchOptions& options) const {
  Hits hits;
  search(queries, options, hits);
  return hits;
}

Hits Index::search(std::string_view query, const SearchOptions& options) const {
  Hits hits;
  search(std::span<const std::string_view>(&query, 1), options, hits);
  if (!hits.failure(0).empty()) throw InputError(std::string(hits.failure(0)));
  return hits;
}

void Index::search(std::span<const std::string> queries, const SearchOptions& options, Hits& hits) const {
  state_->search(queries, options, *hits.state_);
}

void Index::search(std::span<const std::string_view> queries, const SearchOptions& options,
                   Hits& hits) const {
  state_->search(queries, options, *hits.state_);
}

Hits Index::search(std::span<const VectorQuery> queries, const SearchOptions& options) const {
  Hits hits;
  search(queries, options, hits);
  return hits;
}

void Index::search(std::span<const VectorQuery> queries, const SearchOptions& options, Hits& hits) const {
  state_->search(queries, options, *hits.state_);
}

void Index::search(std::span<const AnyQuery> queries, const SearchOptions& options, Hits& hits) const {
  state_->search(queries, options, *hits.state_);
}

Index::Scores Index::score(std::span<const AnyQuery> queries, IdLists ids,
                           const SearchOptions& options) const {
  return state_->score(queries, ids, options);
}

Index::Scores Index::score(std::span<const std::string> queries, IdLists ids,
                           const SearchOptions& options) const {
  return state_->score(queries, ids, options);
}

Index::Scores Index::score(std::span<const VectorQuery> queries, IdLists ids,
                           const SearchOptions& options) const {
  return state_->score(queries, ids, options);
}

std::string Index::search_json(std::string_view body) const {
  if (state_->shard) throw InputError("a shard answers only batches of queries");
  const auto view = state_->index.view();
  const ParsedSearch search = parse_search(view->snapshot().mapping(), parse_json(body));
  return answer_search(state_->searcher, *view, state_->index.name(), search).json;
}

void Index::warm_up() const { state_->searcher.warm_up(state_->searched_view()->snapshot()); }

std::vector<WriteResult> Index::write(std::span<const Write> writes) { return state_->index.write(writes); }

void Index::put(std::string_view id, std::string_view document) {
  if (id.empty()) throw InputError("the id is empty");
  const WriteResult result = write(std::array{Write{.id = id, .document = document}})[0];
  if (result.outcome == WriteResult::Outcome::kInvalid) throw InputError(result.reason);
}

bool Index::remove(std::string_view id) {
  return write(std::array{Write{.action = Write::Action::kDelete, .id = id}})[0].outcome ==
         WriteResult::Outcome::kDeleted;
}

void Index::merge() { state_->index.merge_all(); }

void Index::back_up(const std::filesystem::path& destination) const { state_->index.back_up(destination); }

}  // namespace warpdex
