#include "query/plan/clause_writer.hpp"

#include <algorithm>

#include "index/mapping/similarity.hpp"

namespace warpdex {
namespace {

// A set of this many terms or fewer is searched as those terms, with no bitmap.
constexpr size_t kFewTerms = 8;

// Converts the size of a run of lists into a guess at their postings.
constexpr uint64_t kPostingsPerWord = 2;

void find_highest_products(const TermLeaf& term, const float* factors, ClauseNote& note) {
  if (term.scoring == Scoring::kBm25 && note.summary != nullptr) {
    note.highest_products = note.summary->highest_products(factors);
    return;
  }
  std::ranges::transform(term.limits, note.highest_products.begin(), [&](uint32_t limit) {
    const uint32_t frequency = std::min(limit, term.limits.back());
    return term.scoring == Scoring::kBm25 ? static_cast<float>(frequency) * factors[1]
                                          : vector_product(term.scoring, frequency);
  });
}

void prefetch_lists(const WeightedQuery& query, const Target& target) {
  const FieldLists* lists = nullptr;
  FieldId field = 0;
  for (int link = 0; link < FieldLists::kLinks; ++link) {
    for (const WeightedNode& node : query.nodes()) {
      const uint32_t ordinal =
          node.kind == ClauseKind::kTerm ? query.found(node, target.index).ordinal : WeightedQuery::kAbsent;
      if (ordinal == WeightedQuery::kAbsent) continue;
      if (std::exchange(field, node.field) != node.field || lists == nullptr)
        lists = &target.residence->lists(field);
      lists->prefetch(ordinal, link);
    }
  }
}

class ClauseWriter {
 public:
  ClauseWriter(const Snapshot& snapshot, const WeightedQuery& query, const Target& target,
               FactorTables& factors, Pool& pool, Draft& draft)
      : snapshot_(snapshot),
        query_(query),
        nodes_(query.nodes()),
        target_(target),
        factors_(factors),
        pool_(pool),
        draft_(draft) {}

  // Appends the node's subtree, or nothing if it cannot match.
  bool write(uint32_t index) {
    const WeightedNode& node = nodes_[index];
    const auto at = static_cast<uint32_t>(draft_.clauses.size());
    if (node.kind == ClauseKind::kTerm) return write_term(node, false);
    draft_.clauses.push_back(
        {.kind = node.kind, .occur = node.occur, .weight = node.weight, .number = node.number, .term = {}});
    draft_.notes.push_back({.matches = target_.segment().documents()});
    const bool can_match = node.kind == ClauseKind::kAll      ? true
                           : node.kind == ClauseKind::kSet    ? write_set(*node.source, at)
                           : node.kind == ClauseKind::kPhrase ? write_phrase(index, at)
                                                              : write_children(index, at);
    if (can_match) {
      draft_.clauses[at].end = static_cast<uint32_t>(draft_.clauses.size());
    } else {
      draft_.clauses.resize(at);
      draft_.notes.resize(at);
    }
    return can_match;
  }

 private:
  bool write_term(const WeightedNode& node, bool with_positions) {
    const auto [ordinal, deleted] = query_.found(node, target_.index);
    if (ordinal == WeightedQuery::kAbsent) return false;
    Clause& clause = append_term(node.field, ordinal, node.occur);
    draft_.notes.back().deleted = deleted;
    clause.weight = node.weight;
    clause.number = node.number;
    if (with_positions) clause.term.positions = target_.residence->positions(node.field, ordinal);
    return true;
  }

  // The clause is filled in where it lies: copying what was just written piece by piece stalls the processor.
  Clause& append_term(FieldId field, uint32_t ordinal, Occur occur) {
    const auto [list, summary] = target_.residence->list(field, ordinal);
    const FieldType type = snapshot_.mapping().field(field).type;
    Clause& clause = draft_.clauses.emplace_back();
    clause.kind = ClauseKind::kTerm;
    clause.occur = occur;
    clause.end = static_cast<uint32_t>(draft_.clauses.size());
    TermLeaf& term = clause.term;
    term.norms = target_.residence->norms(field);
    term.factors = factors_.offset(snapshot_, field, pool_);
    term.list = list;
    term.limits = summary != nullptr ? summary->limits : limits_of_tail(field, ordinal, type);
    term.scoring = type < FieldType::kSparse    ? Scoring::kBm25
                   : type == FieldType::kSparse ? Scoring::kWeight
                                                : Scoring::kCount;
    ClauseNote& note = draft_.notes.emplace_back();
    note.matches = list.count;
    note.summary = summary;
    find_highest_products(term, pool_.at<float>(term.factors), note);
    term.highest_product = note.highest_products.back();
    return clause;
  }

  // BM25 levels off, so the width of the frequencies bounds them closely enough.
  [[nodiscard]] ClassLimits limits_of_tail(FieldId field, uint32_t ordinal, FieldType type) const {
    const EncodedBlock extra = target_.residence->lists(field).list(ordinal).list.block(0).frequencies;
    if (type != FieldType::kSparse) return {{1, 2, 1U << extra.bits}};
    uint32_t highest = 0;
    FrequencyCodec::Tail::decode(
        extra, [&](uint32_t /*index*/, uint32_t value) { highest = std::max(highest, value + 1); });
    return {{highest, highest, highest}};
  }

  bool write_children(uint32_t index, uint32_t at) {
    uint32_t optional = 0;
    uint32_t required = 0;
    uint64_t any = 0;
    uint64_t matches = target_.segment().documents();
    for (uint32_t child = index + 1; child < nodes_[index].end; child = nodes_[child].end) {
      const size_t child_at = draft_.clauses.size();
      const Occur occur = nodes_[child].occur;
      if (!write(child)) {
        if (occur == Occur::kMust) return false;
      } else if (occur == Occur::kMust) {
        ++required;
        matches = std::min(matches, draft_.notes[child_at].matches);
      } else if (occur == Occur::kShould) {
        ++optional;
        any += draft_.notes[child_at].matches;
      }
    }
    const uint32_t least = std::max(nodes_[index].number, required == 0 ? 1U : 0U);
    draft_.notes[at].matches = least > 0 ? std::min(matches, any) : matches;
    return optional >= least;
  }

  bool write_phrase(uint32_t index, uint32_t at) {
    draft_.clauses[at].stacked = snapshot_.mapping().field(nodes_[index].field).analyzer.stacks_tokens();
    for (uint32_t term = index + 1; term < nodes_[index].end;) {
      uint64_t in_slot = 0;
      for (const uint32_t position = nodes_[term].number;
           term < nodes_[index].end && nodes_[term].number == position; ++term) {
        if (write_term(nodes_[term], true)) in_slot += draft_.notes.back().matches;
      }
      if (in_slot == 0) return false;
      draft_.notes[at].matches = std::min(draft_.notes[at].matches, in_slot);
    }
    return true;
  }

  bool write_set(const Query& source, uint32_t at) {
    if (const auto* exists = std::get_if<ExistsQuery>(&source.node)) {
      if (target_.segment().field(exists->field) == nullptr) return false;
      draft_.clauses[at].kind = ClauseKind::kPresent;
      draft_.clauses[at].present = target_.residence->present(exists->field);
      return true;
    }
    if (const auto* range = std::get_if<TermRangeQuery>(&source.node)) return write_range(*range, at);

    const auto* terms = std::get_if<TermSetQuery>(&source.node);
    const SegmentField* field = terms != nullptr ? target_.segment().field(terms->field) : nullptr;
    if (terms != nullptr && field == nullptr) return false;
    const StringTable& table = terms != nullptr ? field->terms : target_.segment().ids();
    ClauseNote& note = draft_.notes[at];
    note = {.members = terms != nullptr ? ClauseNote::Members::kOrdinals : ClauseNote::Members::kDocuments,
            .field = terms != nullptr ? terms->field : 0,
            .lower = static_cast<uint32_t>(draft_.members.size())};
    for (const std::string& name : terms != nullptr ? terms->terms : std::get<IdsQuery>(source.node).ids) {
      const std::optional<uint32_t> number = table.find(name);
      if (!number) continue;
      draft_.members.push_back(*number);
      note.matches += terms != nullptr ? field->entries[*number].count : 1;
    }
    note.upper = static_cast<uint32_t>(draft_.members.size());
    if (note.matches == 0) return false;
    if (terms != nullptr) spell_out_if_few(at);
    return true;
  }

  bool write_range(const TermRangeQuery& range, uint32_t at) {
    const SegmentField* field = target_.segment().field(range.field);
    if (field == nullptr) return false;
    const auto [lower, upper] = ordinal_range(field->terms, range.lower, range.upper);
    if (lower >= upper) return false;
    const TermEntry last = field->entries[upper - 1];
    const uint64_t guess = (last.offset - field->entries[lower].offset) * kPostingsPerWord + last.count;
    draft_.notes[at] = {.matches = std::min<uint64_t>(guess, target_.segment().documents()),
                        .field = range.field,
                        .lower = lower,
                        .upper = upper};
    if (field->ordinals.empty() || upper - lower == 1) {
      spell_out_if_few(at);
    } else {
      draft_.clauses[at].kind = ClauseKind::kRange;
      draft_.clauses[at].range = {target_.residence->column(range.field), lower, upper};
    }
    return true;
  }

  void spell_out_if_few(uint32_t at) {
    const ClauseNote set = draft_.notes[at];
    if (set.upper - set.lower > kFewTerms) return;
    draft_.clauses[at].kind = ClauseKind::kConstant;
    draft_.clauses[at].number = 1;
    for (uint32_t member = set.lower; member < set.upper; ++member) {
      const uint32_t ordinal = draft_.member(set, member);
      append_term(set.field, ordinal, Occur::kShould);
      if (target_.live->deletions)
        draft_.notes.back().deleted = target_.live->deletions->with_term(set.field, ordinal);
    }
  }

  const Snapshot& snapshot_;
  const WeightedQuery& query_;
  std::span<const WeightedNode> nodes_;
  const Target& target_;
  FactorTables& factors_;
  Pool& pool_;
  Draft& draft_;
};

}  // namespace

float average_length(const Snapshot& snapshot, FieldId field) {
  const FieldStatistics statistics = snapshot.statistics(field);
  if (statistics.documents == 0) return 1;
  return static_cast<float>(static_cast<double>(statistics.tokens) /
                            static_cast<double>(statistics.documents));
}

uint32_t FactorTables::offset(const Snapshot& snapshot, FieldId field, Pool& pool) {
  for (const auto& [known, offset] : offsets_) {
    if (known == field) return offset;
  }
  const Similarity similarity = snapshot.mapping().field(field).similarity;
  const float average = average_length(snapshot, field);
  std::array<float, 256> factors{};
  for (size_t norm = 0; norm < factors.size(); ++norm) {
    factors[norm] = length_factor(similarity, static_cast<uint8_t>(norm), average);
  }
  return offsets_.emplace_back(field, pool.add<float>(factors)).second;
}

std::pair<uint32_t, uint32_t> ordinal_range(const StringTable& terms, const std::string& lower,
                                            const std::optional<std::string>& upper) {
  return {terms.lower_bound(lower), upper ? terms.lower_bound(*upper) : terms.size()};
}

bool write_clauses(const Snapshot& snapshot, const WeightedQuery& query, const Target& target,
                   FactorTables& factors, Pool& pool, Draft& draft) {
  draft.clauses.clear();
  draft.notes.clear();
  draft.members.clear();
  prefetch_lists(query, target);
  return ClauseWriter(snapshot, query, target, factors, pool, draft).write(0);
}

}  // namespace warpdex
