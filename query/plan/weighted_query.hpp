// The first half of planning, which all segments share: terms are looked up and weighed by the live
// statistics of the whole snapshot, and boosts are pushed down to the leaves.
#pragma once

#include <span>
#include <vector>

#include "index/snapshot.hpp"
#include "query/plan/plan.hpp"
#include "query/query.hpp"
#include "text/tokens.hpp"

namespace warpdex {

// A Clause that is not yet tied to a segment. A kSet stands for any query that scores its boost.
struct WeightedNode {
  ClauseKind kind = ClauseKind::kAll;
  Occur occur = Occur::kMust;
  uint32_t end = 0;
  float weight = 0;
  uint32_t number = 0;
  FieldId field = 0;
  uint32_t lookup = 0;            // Of a term.
  const Query* source = nullptr;  // Of a kSet.
};

// Keep one for each thread: once it has grown, it allocates nothing. Throws InputError past a limit.
class WeightedQuery {
 public:
  static constexpr uint32_t kAbsent = ~0U;

  // `query` must be expanded, and outlive its plans. Without `scored` every match scores 0.
  // Only the documents that match `filter` count, unless that is null.
  void assign(const Snapshot& snapshot, const Query& query, bool scored = true,
              const Query* filter = nullptr);

  // Free text in each of `fields`.
  void assign(const Snapshot& snapshot, std::string_view text, std::span<const FieldId> fields,
              const Query* filter);

  // What `other` has weighed, without its scratch.
  void assign(const WeightedQuery& other);

  // Lets a document that passes the filter be a hit, with the score 0, if it matches nothing else.
  void make_optional() { nodes_[0].number = 0; }

  // In prefix order, under a kBool.
  [[nodiscard]] std::span<const WeightedNode> nodes() const { return nodes_; }

  // A term in one segment.
  struct Found {
    uint32_t ordinal;  // kAbsent if no live document has it.
    uint32_t deleted;  // The deleted documents that have it.
  };
  [[nodiscard]] Found found(const WeightedNode& term, size_t segment) const {
    return found_[term.lookup * segments_ + segment];
  }

  // How many documents are sure to match, going by the commonest term that is enough by itself.
  // No others do if the query is one term or match_all, which is_one_leaf() tells.
  [[nodiscard]] uint64_t certain_matches() const;
  [[nodiscard]] bool is_one_leaf() const { return nodes_.size() == 2 && nodes_[1].kind != ClauseKind::kSet; }

  // Whether it is only a sum of terms that score by BM25. Such a query points to nothing but the snapshot,
  // and its planning throws no InputError.
  [[nodiscard]] bool is_sum_of_text() const;

  // For such a sum: no document of the segment scores more.
  [[nodiscard]] float ceiling_in(size_t segment) const;

 private:
  struct Addend {
    FieldId field;
    std::string_view term;
    uint64_t hash;
    uint64_t blended_frequency;
    double boost;
    uint32_t order;
  };

  void open_root(const Snapshot& snapshot, const Query* filter);
  uint32_t open(ClauseKind kind, Occur occur, float weight = 0, uint32_t number = 0);
  void close(uint32_t node);

  void add(const Query& query, Occur occur, float boost);
  void add_bool(const BoolQuery& query, Occur occur, float boost);
  void add_phrase(const PhraseQuery& query, Occur occur, float boost);
  void add_synonyms(const SynonymQuery& query, Occur occur, float boost);

  // Adds the clauses of a sum, with nested sums opened up and each repeated term made one.
  void add_sum(std::span<const Query> clauses, float boost);
  void gather_sum(std::span<const Query> clauses, float boost);
  void add_addends(size_t first);
  void prefetch(std::span<const Addend> addends) const;

  // Appends an unweighted term and returns its live document frequency.
  uint64_t add_term(FieldId field, std::string_view term, uint64_t hash, Occur occur, uint32_t position = 0);
  [[nodiscard]] float idf(FieldId field, uint64_t frequency) const;

  const Snapshot* snapshot_ = nullptr;
  size_t segments_ = 0;
  uint32_t depth_ = 0;
  uint32_t leaves_ = 0;
  uint32_t sets_ = 0;
  std::vector<WeightedNode> nodes_;
  std::vector<Found> found_;           // Lookups x segments.
  std::vector<uint64_t> frequencies_;  // For each lookup.
  std::vector<Addend> addends_;
  Tokens tokens_;
};

}  // namespace warpdex
