#include "query/plan/cover.hpp"

#include <algorithm>

#include "query/scoring/phrase.hpp"

namespace warpdex {
namespace {

void add_cover(const Draft& draft, uint32_t at, std::vector<uint32_t>& cover) {
  const Clause& clause = draft.clauses[at];
  if (clause.kind == ClauseKind::kPhrase) {
    for (auto [term, end] = rarest_slot(draft, at); term < end; ++term) cover.push_back(term);
    return;
  }
  if (clause.end == at + 1) {
    cover.push_back(at);
    return;
  }
  uint32_t rarest = 0;
  uint64_t any = 0;
  draft.for_each_child(at, [&](uint32_t child) {
    const uint64_t matches = draft.notes[child].matches;
    if (draft.clauses[child].occur == Occur::kShould) any += matches;
    if (draft.clauses[child].occur == Occur::kMust &&
        (rarest == 0 || matches < draft.notes[rarest].matches)) {
      rarest = child;
    }
  });
  if (rarest != 0 && (clause.number == 0 || draft.notes[rarest].matches <= any)) {
    add_cover(draft, rarest, cover);
    return;
  }
  draft.for_each_child(at, [&](uint32_t child) {
    if (draft.clauses[child].occur == Occur::kShould) add_cover(draft, child, cover);
  });
}

// Whether the clause matches exactly the documents in its cover.
bool is_union(const Draft& draft, uint32_t at) {
  const Clause& clause = draft.clauses[at];
  if (!clause.is_group()) return clause.kind != ClauseKind::kPhrase;
  const bool has_one_child = draft.clauses[at + 1].end == clause.end;
  bool all = clause.number <= 1;
  draft.for_each_child(at, [&](uint32_t child) {
    all = all && (has_one_child || draft.clauses[child].occur == Occur::kShould) && is_union(draft, child);
  });
  return all;
}

}  // namespace

void find_cover(const Draft& draft, std::vector<uint32_t>& cover) {
  cover.clear();
  add_cover(draft, 0, cover);
}

std::pair<uint32_t, uint32_t> rarest_slot(const Draft& draft, uint32_t phrase) {
  std::pair<uint32_t, uint32_t> rarest;
  uint64_t least = std::numeric_limits<uint64_t>::max();
  const Clause* clauses = draft.clauses.data();
  for (uint32_t first = phrase + 1, end = 0; first < clauses[phrase].end; first = end) {
    end = static_cast<uint32_t>(end_of_slot(clauses + first, clauses + clauses[phrase].end) - clauses);
    uint64_t postings = 0;
    for (uint32_t term = first; term < end; ++term) postings += clauses[term].term.list.count;
    if (postings < least) {
      least = postings;
      rarest = {first, end};
    }
  }
  return rarest;
}

std::optional<float> uniform_score(const Draft& draft) {
  uint32_t at = 0;
  while (draft.clauses[at].kind == ClauseKind::kBool && draft.clauses[at + 1].end == draft.clauses[at].end)
    ++at;
  const bool is_constant = draft.clauses[at].kind == ClauseKind::kConstant ||
                           (draft.clauses[at].kind >= ClauseKind::kAll && !draft.clauses[at].is_group());
  if ((is_constant || draft.plan.ceiling == 0) && is_union(draft, 0)) return draft.plan.ceiling;
  return std::nullopt;
}

}  // namespace warpdex
