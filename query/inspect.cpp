#include "query/inspect.hpp"

#include <algorithm>

#include "query/expansion/expansion.hpp"
#include "query/plan/clause_writer.hpp"
#include "query/scoring/score.hpp"

namespace warpdex {
namespace {

// A query's clauses, ready to be read for one document.
class Inspection {
 public:
  Inspection(const Snapshot& snapshot, const Query& query, Row row) : query_(expanded(snapshot, query)) {
    const auto [live, document] = snapshot.locate(row);
    const Target target = Target::on_host(snapshot, &live - snapshot.segments().data());
    document_ = document;
    weighted_.assign(snapshot, query_);
    FactorTables factors;
    can_match_ = write_clauses(snapshot, weighted_, target, factors, pool_, draft_);
    for (uint32_t at = 0; can_match_ && at < draft_.clauses.size(); ++at) {
      if (draft_.clauses[at].kind == ClauseKind::kSet) settle_set(target, at);
    }
  }

  [[nodiscard]] bool can_match() const { return can_match_; }
  [[nodiscard]] ExactReader reader() const { return {{draft_.view(pool_), document_, 0}}; }
  [[nodiscard]] const WeightedNode& top_node() const { return weighted_.nodes()[1]; }

 private:
  // A whole bitmap would be wasted on one document, so the clause becomes one that is always or never true.
  void settle_set(const Target& target, uint32_t at) {
    const ClauseNote& note = draft_.notes[at];
    bool holds = false;
    for (uint32_t member = note.lower; member < note.upper && !holds; ++member) {
      const uint32_t number = draft_.member(note, member);
      holds = note.members == ClauseNote::Members::kDocuments
                  ? number == document_
                  : target.residence->list(note.field, number).list.frequency(document_) > 0;
    }
    draft_.clauses[at].kind = ClauseKind::kAll;
    if (!holds) draft_.clauses[at].weight = kNoMatch;
  }

  Query query_;
  uint32_t document_ = 0;
  WeightedQuery weighted_;
  Pool pool_;
  Draft draft_;
  bool can_match_ = false;
};

}  // namespace

std::optional<float> score_document(const Snapshot& snapshot, const Query& query, Row row) {
  const Inspection inspection(snapshot, query, row);
  const float found = inspection.can_match() ? score<false>(inspection.reader()) : kNoMatch;
  return found < 0 ? std::nullopt : std::optional(found);
}

ScoreParts score_parts(const Snapshot& snapshot, const Query& leaf, Row row) {
  const Inspection inspection(snapshot, {leaf.node}, row);
  if (!inspection.can_match()) return {};
  const ExactReader reader = inspection.reader();
  const Clause& clause = reader.plan.clauses[1];
  const bool is_term = clause.kind == ClauseKind::kTerm;
  const uint8_t* norms = reader.plan.clauses[is_term ? 1 : 2].term.norms;
  return {
      .frequency = is_term ? static_cast<float>(reader.frequency(clause)) : joint_frequency(clause, reader),
      .idf = clause.weight,
      .length = norms == nullptr ? 1 : length_of_norm(norms[reader.document]),
      .average_length = average_length(snapshot, inspection.top_node().field)};
}

}  // namespace warpdex
