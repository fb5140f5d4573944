#include "query/language/explanation.hpp"

#include "index/mapping/values.hpp"
#include "index/mapping/vector_terms.hpp"
#include "query/expansion/expansion.hpp"
#include "query/inspect.hpp"
#include "query/language/json_text.hpp"

namespace warpdex {
namespace {

std::string joined(const std::vector<std::string>& terms, std::string_view separator) {
  std::string text;
  for (const std::string& term : terms) text.append(text.empty() ? "" : separator).append(term);
  return text;
}

class Explainer {
 public:
  Explainer(std::string& out, const Snapshot& snapshot, Row row)
      : out_(out), snapshot_(snapshot), row_(row) {}

  // Appends nothing and returns false if the document does not match. `boost` is that of the clauses above.
  bool explain(Query query, float boost) {
    query.boost *= boost;
    const std::optional<float> score = score_document(snapshot_, query, row_);
    if (!score) return false;
    open(*score, std::visit([&](const auto& node) { return describe(node); }, query.node));
    if (const auto* combined = std::get_if<BoolQuery>(&query.node)) {
      for (const Query& clause : combined->must) explain(clause, query.boost);
      for (const Query& clause : combined->should) explain(clause, query.boost);
      for (const Query& clause : combined->filter) explain(clause, 0);
    } else if (const auto* best = std::get_if<DisMaxQuery>(&query.node)) {
      for (const Query& clause : best->clauses) explain(clause, query.boost);
    } else if (const auto* term = std::get_if<TermQuery>(&query.node)) {
      if (!snapshot_.mapping().field(term->field).is_vector()) explain_bm25(query, term->field);
    } else if (const auto* synonyms = std::get_if<SynonymQuery>(&query.node)) {
      explain_bm25(query, synonyms->field);
    } else if (needs_expansion(query) && (std::holds_alternative<FuzzyQuery>(query.node) ||
                                          std::holds_alternative<PhraseQuery>(query.node))) {
      explain(expanded(snapshot_, query), 1);
    } else if (const auto* phrase = std::get_if<PhraseQuery>(&query.node)) {
      explain_bm25(query, phrase->field);
    }
    close();
    return true;
  }

  void add(float value, std::string_view description) {
    open(value, description);
    close();
  }

 private:
  void open(float value, std::string_view description) {
    if (out_.ends_with('}')) out_ += ',';
    out_ += "{\"value\":";
    append_json_number(out_, value);
    out_ += ",\"description\":";
    append_json_string(out_, description);
    out_ += ",\"details\":[";
  }

  void close() { out_ += "]}"; }

  void explain_bm25(const Query& leaf, FieldId field) {
    const ScoreParts parts = score_parts(snapshot_, leaf, row_);
    const Similarity similarity = snapshot_.mapping().field(field).similarity;
    const auto length = static_cast<float>(parts.length);
    const float damping = similarity.k1 * (1 - similarity.b + similarity.b * length / parts.average_length);
    add(leaf.boost, "boost");
    add(parts.idf, "idf, the sum for each term of log(1 + (N - n + 0.5) / (n + 0.5))");
    open(parts.frequency / (parts.frequency + damping),
         "tf, computed as freq / (freq + k1 * (1 - b + b * dl / avgdl)) from:");
    add(parts.frequency, "freq, occurrences in the field");
    add(similarity.k1, "k1");
    add(similarity.b, "b");
    add(length, "dl, the field's length, rounded down above 40");
    add(parts.average_length, "avgdl, the field's average length");
    close();
  }

  [[nodiscard]] const std::string& name(FieldId field) const { return snapshot_.mapping().field(field).name; }

  [[nodiscard]] std::string weight(FieldId field, const std::string& what) const {
    return "weight(" + name(field) + ":" + what + "), the product of:";
  }

  [[nodiscard]] std::string describe(const TermQuery& query) const {
    const FieldType type = snapshot_.mapping().field(query.field).type;
    if (type == FieldType::kRow)
      return "a match in dimension " + std::to_string(dimension_of(query.term)) + " of " + name(query.field);
    if (type == FieldType::kSet) return "a match of " + name(query.field) + ":" + query.term;
    if (type == FieldType::kSparse)
      return "the query's weight of " + name(query.field) + ":" + query.term + " times the document's";
    if (type != FieldType::kBoolean) return weight(query.field, query.term);
    return weight(query.field, decode_integer(query.term) != 0 ? "true" : "false");
  }
  [[nodiscard]] std::string describe(const SynonymQuery& query) const {
    return weight(query.field, joined(query.terms, "|"));
  }
  [[nodiscard]] std::string describe(const PhraseQuery& query) const {
    std::vector<std::string> words;
    words.reserve(query.slots.size());
    for (const PhraseQuery::Slot& slot : query.slots) words.push_back(joined(slot.terms, "|"));
    if (query.prefix_expansions > 0)
      return "BM25 of " + name(query.field) + ":\"" + joined(words, " ") + "*\"";
    return weight(query.field, "\"" + joined(words, " ") + "\"" +
                                   (query.slop > 0 ? "~" + std::to_string(query.slop) : ""));
  }
  [[nodiscard]] std::string describe(const FuzzyQuery& query) const {
    return "BM25 of the terms near " + name(query.field) + ":" + query.term + "~" +
           std::to_string(query.edits);
  }
  [[nodiscard]] std::string describe(const TermSetQuery& query) const {
    return "constant score for a value of " + name(query.field);
  }
  [[nodiscard]] std::string describe(const TermRangeQuery& query) const {
    return "constant score for a range or prefix of " + name(query.field);
  }
  [[nodiscard]] std::string describe(const WildcardQuery& query) const {
    return "constant score for " + name(query.field) + ":" + query.pattern;
  }
  [[nodiscard]] std::string describe(const ExistsQuery& query) const {
    return "constant score for having " + name(query.field);
  }
  static std::string describe(const BoolQuery& /*query*/) { return "sum of:"; }
  static std::string describe(const DisMaxQuery& query) {
    if (query.tie_breaker == 0) return "max of:";
    std::string text = "max plus ";
    append_json_number(text, query.tie_breaker);
    return text + " times others of:";
  }
  template <class Other>
  static std::string describe(const Other& /*query*/) {
    return "constant score";
  }

  std::string& out_;
  const Snapshot& snapshot_;
  Row row_;
};

}  // namespace

void append_explanation(std::string& out, const Snapshot& snapshot, const Query& query, Row row) {
  std::string tree;
  Explainer explainer(tree, snapshot, row);
  if (!explainer.explain(query, 1)) explainer.add(0, "no match");
  out += tree;
}

}  // namespace warpdex
