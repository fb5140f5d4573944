#include <warpdex/index.hpp>

#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "engine/hits_state.hpp"
#include "engine/index_folder.hpp"
#include "engine/json_search.hpp"
#include "engine/live_index.hpp"
#include "engine/vector_search.hpp"
#include "index/parallel.hpp"
#include "query/language/json_text.hpp"

namespace warpdex {

struct Index::State {
  State(const std::filesystem::path& path, const OpenOptions& options)
      : searcher(options.device), index(path, {.writable = options.writable}) {}

  template <class Text>
  void search(std::span<const Text> queries, const SearchOptions& options, Hits::State& hits,
              IdLists candidates = {}) {
    if (options.k > limits::kHits) throw InputError(std::format("k is over the limit of {}", limits::kHits));
    const auto view = with_similarity(index.view(), options.k1, options.b);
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
    } else {
      for (const Text& query : queries) hits.texts.push_back(query);
    }
    batch.texts = hits.texts.view();
    set_id_lists(batch, view->snapshot(), options.exclude, candidates);
    hits.report = searcher.search(view->snapshot(), batch, hits.matrix);
    hits.view = view;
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

  Searcher searcher;
  LiveIndex index;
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

Index::Scores Index::score(std::span<const std::string> queries, IdLists ids,
                           const SearchOptions& options) const {
  return state_->score(queries, ids, options);
}

Index::Scores Index::score(std::span<const VectorQuery> queries, IdLists ids,
                           const SearchOptions& options) const {
  return state_->score(queries, ids, options);
}

std::string Index::search_json(std::string_view body) const {
  const auto view = state_->index.view();
  const ParsedSearch search = parse_search(view->snapshot().mapping(), parse_json(body));
  return answer_search(state_->searcher, *view, state_->index.name(), search).json;
}

void Index::warm_up() const { state_->searcher.warm_up(state_->index.view()->snapshot()); }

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
