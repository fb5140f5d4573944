#include "query/join/matcher.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/parallel.hpp"
#include "index/mapping/vector_terms.hpp"
#include "index/writing/segment_builder.hpp"
#include "query/plan/placed.hpp"

namespace warpdex {
namespace {

// Makes up for what rounding takes from a bound.
constexpr double kRoundedUp = 1 + 0x1p-20;

// An edit spoils at most n of a string's padded n-grams. So with `shared` grams, and L for the longer length,
// a pair scores at most (1 - 1/n) + (shared - (n - 1)) / (n L). Above this score, then, grams find every
// match.
constexpr float kProvenByGrams = 1 - 1.0F / Matcher::kEditGrams;

std::string column_term(uint32_t column) { return {reinterpret_cast<const char*>(&column), sizeof column}; }

Snapshot index_rows(const SparseMatrix& matrix, uint32_t rows, bool with_weights) {
  constexpr size_t kCacheBytes = size_t{4} << 20;
  const uint32_t slice_rows = std::clamp(rows / 8, 1024U, 4096U);
  const auto mapping = std::make_shared<const Mapping>(nlohmann::json{
      {"mappings",
       {{"properties", {{"columns", {{"type", with_weights ? "sparse_vector" : "token_set"}}}}}}}});
  SegmentBuilder builder(kCacheBytes);
  std::vector<std::vector<Run>> runs(divide_up(rows, slice_rows));
  parallel_each(runs.size(), 1, [&](size_t slice) {
    ParsedDocuments documents;
    StringBatch ids;
    for (size_t index = slice * slice_rows; index < std::min<size_t>(rows, (slice + 1) * slice_rows);
         ++index) {
      const SparseRow row = matrix.row(index);
      for (uint32_t at = 0; at < row.size; ++at) {
        std::string term = column_term(row.columns[at]);
        if (with_weights) append_code(term, WeightCode::above(std::max(row.values[at], WeightCode::kLeast)));
        documents.values.push_back(term);
      }
      documents.ends.push_back(documents.values.size());
      ids.push_back(column_term(index));
    }
    documents.fields.resize(documents.values.size());
    runs[slice] = builder.analyze(*mapping, documents, 0, ids.view(), {});
  });
  for (std::vector<Run>& each : runs) builder.append(std::move(each));
  std::vector<LiveSegment> segments;
  for (BuiltSegment& built : builder.finish(*mapping, [] { return std::filesystem::path(); })) {
    segments.push_back({.segment = std::move(built.segment)});
  }
  return {mapping, std::move(segments)};
}

LevenshteinPattern pattern_of(std::string_view text, Pool& pool) {
  std::vector<uint32_t> others;
  for (CodePoints rest(text); rest.left() > 0;) {
    if (const uint32_t each = rest.take(); each >= LevenshteinPattern::kAscii) others.push_back(each);
  }
  std::ranges::sort(others);
  others.erase(std::ranges::unique(others).begin(), others.end());
  CodePoints rest(text);
  LevenshteinPattern pattern{rest.left(), pool.add<uint32_t>(others), static_cast<uint32_t>(others.size()),
                             0};
  std::vector<uint64_t> masks((LevenshteinPattern::kAscii + others.size() + 1) * pattern.words());
  for (uint32_t place = 0; place < pattern.length; ++place) {
    masks[pattern.row_of(others.data(), rest.take()) * pattern.words() + place / 64] |= uint64_t{1}
                                                                                        << place % 64;
  }
  pattern.masks = pool.add<uint64_t>(masks);
  return pattern;
}

}  // namespace

struct Matcher::Arrays {
  Placed<uint64_t> starts;
  Placed<uint32_t> columns;
  Placed<double> values;
  Placed<char> bytes;
  Placed<StringSketch> sketches;
};

Matcher::Matcher(Verifier::Kind kind, const SparseMatrix& matrix, StringBatchView strings, uint32_t indexed)
    : kind_(kind),
      matrix_(matrix),
      strings_(strings),
      indexed_(indexed),
      sketches_(kind == Verifier::Kind::kEdit ? indexed : 0),
      snapshot_(index_rows(matrix, indexed, kind != Verifier::Kind::kEdit)) {
  parallel_each(sketches_.size(), 4096, [&](size_t row) { sketches_[row] = StringSketch::of(strings[row]); });
}

void Matcher::match(Passes& passes, std::span<const uint32_t> rows, uint32_t k, float minimum,
                    std::span<std::vector<ScoredRow>> hits) const {
  const Goal goal{.is_verified = true, .highest = 1, .size = k, .minimum_score = minimum};
  const auto read = [&](size_t index, std::span<const uint64_t> keys) {
    hits[index].clear();
    for (const uint64_t key : keys) hits[index].push_back({ByScore::row_of(key), ByScore::score_of(key)});
  };
  passes.search_best(
      0, rows.size(), [&](size_t index) { return add_by_grams(passes, rows[index], goal); }, read);
  if (kind_ != Verifier::Kind::kEdit || minimum > kProvenByGrams) return;

  std::vector<size_t> unproven;
  for (size_t index = 0; index < rows.size(); ++index) {
    if (hits[index].size() < k) unproven.push_back(index);
  }
  passes.search_best(
      0, unproven.size(),
      [&](size_t index) { return add(passes, {MatchAllQuery()}, rows[unproven[index]], goal); },
      [&](size_t index, std::span<const uint64_t> keys) { read(unproven[index], keys); });
}

Passes::BestTickets Matcher::add_by_grams(Passes& passes, uint32_t row, Goal goal) const {
  const SparseRow own = matrix_.row(row);
  double scale = kRoundedUp;
  if (kind_ == Verifier::Kind::kEdit) {
    const double length = CodePoints(strings_[row]).left();
    scale /= kEditGrams * length;
    goal.offset = static_cast<float>(kProvenByGrams * (1 - 1 / length) * kRoundedUp);
    goal.minimum_score = std::max(goal.minimum_score, std::nextafter(kProvenByGrams, 1.0F));
  }
  BoolQuery sum;
  sum.should.reserve(own.size);
  for (uint32_t at = 0; at < own.size; ++at) {
    sum.should.push_back(
        {TermQuery{0, column_term(own.columns[at])}, static_cast<float>(own.values[at] * scale)});
  }
  return add(passes, {std::move(sum)}, row, goal);
}

Passes::BestTickets Matcher::add(Passes& passes, const Query& bound, uint32_t row, const Goal& goal) const {
  passes.query().assign(snapshot_, bound);
  return passes.add_best_with([&](Driver& driver) {
    const Verifier own = verifier(row, driver);
    Goal with_details = goal;
    with_details.details = driver.planner().pool().add<Verifier>({&own, 1});
    return with_details;
  });
}

Verifier Matcher::verifier(uint32_t row, Driver& driver) const {
  const Place place = driver.place();
  auto& arrays = placed_.get<Arrays>(place.gpu);
  Pool& pool = driver.planner().pool();
  Verifier verifier{};
  verifier.kind = kind_;
  if (kind_ == Verifier::Kind::kEdit) {
    verifier.starts =
        arrays.starts.get(place, [&] { return std::span(strings_.offsets, size_t{indexed_} + 1); });
    verifier.bytes =
        arrays.bytes.get(place, [&] { return std::span(strings_.bytes, strings_.offsets[indexed_]); });
    verifier.sketches = arrays.sketches.get(place, [&] { return std::span(sketches_); });
    verifier.pattern = pattern_of(strings_[row], pool);
    verifier.sketch = StringSketch::of(strings_[row]);
    return verifier;
  }
  const SparseRow own = matrix_.row(row);
  verifier.starts =
      arrays.starts.get(place, [&] { return std::span(matrix_.starts).first(size_t{indexed_} + 1); });
  verifier.columns =
      arrays.columns.get(place, [&] { return std::span(matrix_.columns).first(matrix_.starts[indexed_]); });
  verifier.values =
      arrays.values.get(place, [&] { return std::span(matrix_.values).first(matrix_.starts[indexed_]); });
  verifier.size = own.size;
  verifier.own_columns = pool.add<uint32_t>({own.columns, own.size});
  verifier.own_values = pool.add<double>({own.values, own.size});
  return verifier;
}

}  // namespace warpdex
