#include "query/plan/weighted_query.hpp"

#include <algorithm>
#include <string>
#include <tuple>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

namespace warpdex {
namespace {

// Leaves room to add up the most clauses that a query can have.
constexpr float kHighestWeight = 1e30F;

void refuse_past(size_t count, size_t limit, const char* what) {
  if (count > limit) {
    throw InputError("the query has more " + std::string(what) + " than the limit of " +
                     std::to_string(limit));
  }
}

float checked_weight(float weight) {
  if (!(weight <= kHighestWeight)) throw InputError("the query's boosts multiply to more than 1e30");
  return weight + 0.0F;  // Makes -0 into 0, as keys compare scores by their bits.
}

bool has_only_should(const BoolQuery& query) {
  return query.must.empty() && query.filter.empty() && query.must_not.empty();
}

bool is_sum(const BoolQuery& query) { return has_only_should(query) && query.minimum_should_match <= 1; }

}  // namespace

void WeightedQuery::open_root(const Snapshot& snapshot, const Query* filter) {
  snapshot_ = &snapshot;
  segments_ = snapshot.segments().size();
  depth_ = leaves_ = sets_ = 0;
  nodes_.clear();
  found_.clear();
  frequencies_.clear();
  addends_.clear();
  open(ClauseKind::kBool, Occur::kMust, 0, 1);
  if (filter != nullptr) add(*filter, Occur::kMust, 0);
}

void WeightedQuery::assign(const Snapshot& snapshot, const Query& query, bool scored, const Query* filter) {
  open_root(snapshot, filter);
  // A least number of matches goes on the root, which keeps the plan flat.
  const auto* sum = std::get_if<BoolQuery>(&query.node);
  if (sum != nullptr && has_only_should(*sum) && sum->minimum_should_match > 1) {
    nodes_[0].number = sum->minimum_should_match;
    for (const Query& clause : sum->should) add(clause, Occur::kShould, scored ? query.boost : 0);
  } else {
    add_sum({&query, 1}, scored ? 1 : 0);
  }
  close(0);
}

void WeightedQuery::assign(const Snapshot& snapshot, std::string_view text, std::span<const FieldId> fields,
                           const Query* filter) {
  refuse_past(text.size(), limits::kQueryBytes, "bytes");
  open_root(snapshot, filter);
  for (const FieldId field : fields) {
    snapshot.mapping().field(field).search_analyzer.analyze(text, tokens_);
    refuse_past(tokens_.size(), limits::kQueryClauses, "terms");
    for (uint32_t first = 0, end = 0; first < tokens_.size(); first = end) {
      while (end < tokens_.size() && tokens_.position(end) == tokens_.position(first)) ++end;
      if (end - first == 1) {
        addends_.push_back({field, tokens_.term(first), hash_string(tokens_.term(first)), 0, 1, first});
        continue;
      }
      SynonymQuery stacked{.field = field, .terms = {}};
      for (uint32_t token = first; token < end; ++token) stacked.terms.emplace_back(tokens_.term(token));
      add_synonyms(stacked, Occur::kShould, 1);
    }
    add_addends(0);
  }
  close(0);
}

void WeightedQuery::assign(const WeightedQuery& other) {
  snapshot_ = other.snapshot_;
  segments_ = other.segments_;
  nodes_ = other.nodes_;
  found_ = other.found_;
  frequencies_ = other.frequencies_;
}

uint32_t WeightedQuery::open(ClauseKind kind, Occur occur, float weight, uint32_t number) {
  refuse_past(++depth_, kPlanDepth - 2, "levels, once expanded,");
  nodes_.push_back({.kind = kind, .occur = occur, .weight = checked_weight(weight), .number = number});
  return static_cast<uint32_t>(nodes_.size() - 1);
}

void WeightedQuery::close(uint32_t node) {
  --depth_;
  nodes_[node].end = static_cast<uint32_t>(nodes_.size());
  if (nodes_[node].end == node + 1) refuse_past(++leaves_, limits::kQueryClauses, "terms and clauses");
}

void WeightedQuery::add(const Query& query, Occur occur, float boost) {
  boost *= query.boost;
  if (const auto* term = std::get_if<TermQuery>(&query.node)) {
    const uint64_t frequency = add_term(term->field, term->term, hash_string(term->term), occur);
    nodes_.back().weight = checked_weight(
        boost * idf(term->field, term->blended_frequency != 0 ? term->blended_frequency : frequency));
  } else if (const auto* boolean = std::get_if<BoolQuery>(&query.node)) {
    add_bool(*boolean, occur, boost);
  } else if (const auto* phrase = std::get_if<PhraseQuery>(&query.node)) {
    add_phrase(*phrase, occur, boost);
  } else if (const auto* synonyms = std::get_if<SynonymQuery>(&query.node)) {
    add_synonyms(*synonyms, occur, boost);
  } else if (const auto* best = std::get_if<DisMaxQuery>(&query.node)) {
    const uint32_t node = open(ClauseKind::kBest, occur, best->tie_breaker, 1);
    for (const Query& clause : best->clauses) add(clause, Occur::kShould, boost);
    close(node);
  } else if (const auto* constant = std::get_if<ConstantScoreQuery>(&query.node)) {
    const uint32_t node = open(ClauseKind::kConstant, occur, boost);
    add(constant->filter.front(), Occur::kMust, 0);
    close(node);
  } else if (std::holds_alternative<MatchAllQuery>(query.node)) {
    close(open(ClauseKind::kAll, occur, boost));
  } else if (std::holds_alternative<MatchNoneQuery>(query.node)) {
    close(open(ClauseKind::kBool, occur, 0, 1));
  } else {
    refuse_past(++sets_, limits::kTermSets, "range, prefix, wildcard, terms, exists and ids clauses");
    close(open(ClauseKind::kSet, occur, boost));
    nodes_.back().source = &query;
  }
}

void WeightedQuery::add_bool(const BoolQuery& query, Occur occur, float boost) {
  const bool has_required = !query.must.empty() || !query.filter.empty();
  const uint32_t node =
      open(ClauseKind::kBool, occur, 0, std::max(query.minimum_should_match, has_required ? 0U : 1U));
  for (const Query& clause : query.filter) add(clause, Occur::kMust, 0);
  for (const Query& clause : query.must) add(clause, Occur::kMust, boost);
  if (query.minimum_should_match <= 1) {
    add_sum(query.should, boost);
  } else {
    for (const Query& clause : query.should) add(clause, Occur::kShould, boost);
  }
  for (const Query& clause : query.must_not) add(clause, Occur::kMustNot, 0);
  close(node);
}

void WeightedQuery::add_phrase(const PhraseQuery& query, Occur occur, float boost) {
  const Field& field = snapshot_->mapping().field(query.field);
  if (!field.positions) throw InputError("field [" + field.name + "] has no positions, which a phrase needs");
  if (query.slop > 0)
    refuse_past(query.slots.size(), limits::kSloppyPhraseTerms, "terms in a phrase with slop");
  const uint32_t node = open(ClauseKind::kPhrase, occur, 0, query.slop);
  double total = 0;
  for (const PhraseQuery::Slot& slot : query.slots) {
    if (query.slop > 0 && slot.terms.size() > 1)
      throw InputError("a phrase with slop can have only one term at each position");
    for (const std::string& term : slot.terms) {
      const uint64_t frequency = add_term(query.field, term, hash_string(term), Occur::kMust, slot.position);
      if (frequency > 0) total += idf(query.field, frequency);
    }
  }
  nodes_[node].field = query.field;
  nodes_[node].weight = checked_weight(boost * static_cast<float>(total));
  close(node);
}

void WeightedQuery::add_synonyms(const SynonymQuery& query, Occur occur, float boost) {
  const uint32_t node = open(ClauseKind::kSynonyms, occur);
  uint64_t frequency = 0;
  for (const std::string& term : query.terms) {
    frequency = std::max(frequency, add_term(query.field, term, hash_string(term), Occur::kShould));
  }
  nodes_[node].field = query.field;
  nodes_[node].weight = checked_weight(boost * idf(query.field, frequency));
  close(node);
}

void WeightedQuery::add_sum(std::span<const Query> clauses, float boost) {
  const size_t first = addends_.size();
  gather_sum(clauses, boost);
  add_addends(first);
}

void WeightedQuery::gather_sum(std::span<const Query> clauses, float boost) {
  for (const Query& clause : clauses) {
    const auto* nested = std::get_if<BoolQuery>(&clause.node);
    if (const auto* term = std::get_if<TermQuery>(&clause.node)) {
      addends_.push_back({term->field, term->term, hash_string(term->term), term->blended_frequency,
                          boost * clause.boost, static_cast<uint32_t>(addends_.size())});
    } else if (nested != nullptr && is_sum(*nested)) {
      gather_sum(nested->should, boost * clause.boost);
    } else {
      add(clause, Occur::kShould, boost);
    }
  }
}

void WeightedQuery::prefetch(std::span<const Addend> addends) const {
  for (int link = 0; link < StringTable::kLinks; ++link) {
    for (const LiveSegment& live : snapshot_->segments()) {
      for (const Addend& addend : addends) {
        const SegmentField* field = live.segment->field(addend.field);
        const auto ordinal = field != nullptr ? field->terms.prefetch(addend.hash, link) : std::nullopt;
        if (!ordinal) continue;
        __builtin_prefetch(field->entries.unchecked() + *ordinal);
        if (live.deletions) live.deletions->prefetch(addend.field, *ordinal, link - 1);
      }
    }
  }
}

void WeightedQuery::add_addends(size_t first) {
  const std::span<Addend> addends = std::span(addends_).subspan(first);
  prefetch(addends);
  const auto identity = [](const Addend& each) { return std::tie(each.hash, each.field, each.term); };
  std::ranges::sort(addends, [&](const Addend& a, const Addend& b) {
    return identity(a) != identity(b) ? identity(a) < identity(b) : a.order < b.order;
  });
  size_t distinct = 0;
  for (const Addend& addend : addends) {
    if (distinct > 0 && identity(addends[distinct - 1]) == identity(addend)) {
      addends[distinct - 1].boost += addend.boost;
    } else {
      addends[distinct++] = addend;
    }
  }
  std::ranges::sort(addends.first(distinct), {}, &Addend::order);
  for (const Addend& addend : addends.first(distinct)) {
    const uint64_t frequency = add_term(addend.field, addend.term, addend.hash, Occur::kShould);
    nodes_.back().weight = checked_weight(
        static_cast<float>(addend.boost) *
        idf(addend.field, addend.blended_frequency != 0 ? addend.blended_frequency : frequency));
  }
  addends_.resize(first);
}

uint64_t WeightedQuery::add_term(FieldId field, std::string_view term, uint64_t hash, Occur occur,
                                 uint32_t position) {
  uint64_t frequency = 0;
  for (const LiveSegment& live : snapshot_->segments()) {
    const SegmentField* stored = live.segment->field(field);
    const std::optional<uint32_t> ordinal = stored != nullptr ? stored->terms.find(term, hash) : std::nullopt;
    const uint32_t count = ordinal ? live.frequency(field, *ordinal) : 0;
    found_.push_back(count > 0 ? Found{*ordinal, stored->entries[*ordinal].count - count}
                               : Found{kAbsent, 0});
    frequency += count;
  }
  close(open(ClauseKind::kTerm, occur, 0, position));
  nodes_.back().field = field;
  nodes_.back().lookup = static_cast<uint32_t>(frequencies_.size());
  frequencies_.push_back(frequency);
  return frequency;
}

float WeightedQuery::idf(FieldId field, uint64_t frequency) const {
  if (snapshot_->mapping().field(field).is_vector()) return 1;
  const uint64_t documents = snapshot_->statistics(field).documents;
  return inverse_document_frequency(std::min(frequency, documents), documents);
}

bool WeightedQuery::is_sum_of_text() const {
  return std::ranges::all_of(nodes().subspan(1), [&](const WeightedNode& node) {
    return node.kind == ClauseKind::kTerm && !snapshot_->mapping().field(node.field).is_vector();
  });
}

// BM25 is at most the weight, and this adds as score() does.
float WeightedQuery::ceiling_in(size_t segment) const {
  double sum = 0;
  for (const WeightedNode& term : nodes().subspan(1))
    sum += found(term, segment).ordinal == kAbsent ? 0 : term.weight;
  return static_cast<float>(sum);
}

uint64_t WeightedQuery::certain_matches() const {
  if (nodes_[0].number > 1) return 0;
  uint64_t most = 0;
  for (uint32_t at = 1; at < nodes_.size(); at = nodes_[at].end) {
    if (nodes_[at].kind == ClauseKind::kTerm) most = std::max(most, frequencies_[nodes_[at].lookup]);
    if (nodes_[at].kind == ClauseKind::kAll) most = snapshot_->documents();
    if (nodes_[at].occur != Occur::kShould) return 0;
  }
  return most;
}

}  // namespace warpdex
