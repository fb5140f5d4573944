#include "index/writing/run.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "index/mapping/vector_terms.hpp"

namespace warpdex {
namespace {

static_assert(WordCache::kLongestWord <= Tokens::kPadding);

constexpr uint64_t kLastPosition = (uint64_t{1} << 31) - 1;

}  // namespace

Run RunMaker::make(const Mapping& mapping, const ParsedDocuments& documents, size_t first, size_t count) {
  std::vector<std::vector<DocumentValue>> values(mapping.fields().size());
  std::vector<Progress> progress(values.size());
  bool with_positions = false;
  size_ = 0;
  document_ends_.clear();
  const StringBatchView texts = documents.values.view();
  size_t value = first == 0 ? 0 : documents.ends[first - 1];
  for (uint32_t document = 0; document < count; ++document) {
    for (; value < documents.ends[first + document]; ++value) {
      const FieldId id = documents.fields[value];
      const Field& field = mapping.field(id);
      if (field.has_column()) {
        values[id].push_back({.document = document, .value = add_value(id, texts[value])});
        continue;
      }
      if (values[id].empty() || values[id].back().document != document) {
        values[id].push_back({.document = document, .value = 0});
        progress[id] = {};
      }
      if (field.is_vector()) {
        std::string_view term = texts[value];
        const uint32_t code = field.type == FieldType::kSparse ? take_code(term) : 0;
        add_value(id, term);
        positions_[size_ - 1] = code;
        values[id].back().value = 1;
        with_positions |= code != 0;
        continue;
      }
      add_text(field, id, texts[value], progress[id]);
      values[id].back().value = norm_of_length(progress[id].length);
      with_positions |= field.positions;
    }
    document_ends_.push_back(size_);
  }

  Run run;
  for (FieldId id = 0; id < values.size(); ++id) {
    values[id].shrink_to_fit();
    if (!values[id].empty()) run.fields.push_back({.field = id, .values = std::move(values[id])});
  }
  group_by_shard(run, with_positions);
  return run;
}

void RunMaker::make_room(size_t tokens) {
  if (size_ + tokens <= terms_.size()) return;
  terms_.resize((size_ + tokens) * 3 / 2);
  positions_.resize(terms_.size());
}

[[gnu::noinline]] TermId RunMaker::add_word(const Field& field, FieldId id, std::string_view word) {
  word_ = word;
  return field.analyzer.filter(word_) ? vocabulary_->add(id, word_) : WordCache::kDropped;
}

void RunMaker::add_text(const Field& field, FieldId id, std::string_view text, Progress& progress) {
  field.analyzer.tokenize(text, words_);
  make_room(words_.size());
  const std::span<const Tokens::Token> words = words_.list();
  const char* spelling = words_.buffer();
  TermId* const terms = terms_.data() + size_;
  uint32_t* const positions = positions_.data() + size_;
  size_t kept = 0;
  std::array<WordCache::Key, 64> keys;  // NOLINT(*-member-init): each is set before it is read.
  for (size_t first = 0; first < words.size(); first += keys.size()) {
    const auto group = words.subspan(first, std::min(keys.size(), words.size() - first));
    for (size_t i = 0; i < group.size(); ++i)
      keys[i] = cache_->key(id, {spelling + group[i].offset, group[i].size});
    for (size_t i = 0; i < group.size(); ++i) {
      const TermId term = cache_->find(keys[i], [&] { return add_word(field, id, words_.term(group[i])); });
      // Stop words come too irregularly for a branch.
      terms[kept] = term;
      positions[kept] = group[i].position;
      kept += term != WordCache::kDropped ? 1 : 0;
    }
  }
  size_ += kept;

  // Tokens that share a position count once towards the length.
  progress.length += kept > 0 ? 1 : 0;
  for (size_t i = 1; i < kept; ++i) progress.length += positions[i] != positions[i - 1] ? 1 : 0;
  const uint64_t start = progress.next_position;
  for (size_t i = 0; start > 0 && i < kept; ++i) {
    positions[i] = static_cast<uint32_t>(std::min(start + positions[i], kLastPosition));
  }
  progress.next_position =
      static_cast<uint32_t>(std::min(start + words_.positions() + field.position_gap, kLastPosition));
}

TermId RunMaker::add_value(FieldId id, std::string_view term) {
  const auto add = [&] { return vocabulary_->add(id, term); };
  std::array<char, WordCache::kLongestWord> padded{};
  term.copy(padded.data(), padded.size());
  make_room(1);
  return terms_[size_++] = term.size() > padded.size()
                               ? add()
                               : cache_->find(cache_->key(id, {padded.data(), term.size()}), add);
}

void RunMaker::group_by_shard(Run& run, bool with_positions) {
  std::array<uint32_t, Vocabulary::kShards + 1> next{};
  for (size_t i = 0; i < size_; ++i) ++next[Vocabulary::shard_of(terms_[i]) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  const std::span<uint32_t> starts = arena_.allocate(next.size());
  std::ranges::copy(next, starts.begin());

  const std::span<uint32_t> tokens = arena_.allocate(size_);
  const std::span<uint32_t> positions = arena_.allocate(with_positions ? size_ : 0);
  size_t i = 0;
  for (uint32_t document = 0; document < document_ends_.size(); ++document) {
    for (const size_t end = document_ends_[document]; i < end; ++i) {
      const uint32_t place = next[Vocabulary::shard_of(terms_[i])]++;
      tokens[place] = Vocabulary::number_of(terms_[i]) << Run::kDocumentBits | document;
      if (with_positions) positions[place] = positions_[i];
    }
  }
  run.shard_starts = starts;
  run.tokens = tokens;
  run.positions = positions;
}

}  // namespace warpdex
