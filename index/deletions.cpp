#include "index/deletions.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "index/column.hpp"
#include "index/mapping/document_parser.hpp"
#include "index/mapping/vector_terms.hpp"
#include "index/postings.hpp"

namespace warpdex {
namespace {

// How many counts each new version may have to copy.
constexpr size_t kMostRecent = 16'384;

// Appends an ordinal for each token that the parser's source gives the field.
void find_tokens(const Segment& segment, FieldId id, const Field& field, const DocumentParser& parser,
                 std::vector<uint32_t>& ordinals) {
  const StringTable& terms = segment.field(id)->terms;
  const auto add = [&](std::string_view term, uint64_t hash) {
    const std::optional<uint32_t> ordinal = terms.find(term, hash);
    if (!ordinal) segment.bytes().fail("it lacks a term of a stored document");
    ordinals.push_back(*ordinal);
  };
  if (field.is_vector()) {
    read_vector_terms(field, parser.leaves(),
                      [&](std::string_view term, uint32_t /*code*/) { add(term, hash_string(term)); });
    return;
  }
  Tokens tokens;
  std::vector<uint64_t> hashes;
  for (const std::string& text : parser.values_of_text(field)) {
    field.analyzer.analyze(text, tokens);
    hashes.resize(tokens.size());
    for (size_t i = 0; i < tokens.size(); ++i) hashes[i] = hash_string(tokens.term(i));
    for (int link = 0; link < StringTable::kLinks; ++link) {
      for (const uint64_t hash : hashes) (void)terms.prefetch(hash, link);
    }
    for (size_t i = 0; i < tokens.size(); ++i) add(tokens.term(i), hashes[i]);
  }
}

// An array is its length in 8 bytes, then its values.
template <class T>
void append_array(const std::vector<T>& values, std::string& bytes) {
  const uint64_t size = values.size();
  bytes.append(reinterpret_cast<const char*>(&size), sizeof(size));
  bytes.append(reinterpret_cast<const char*>(values.data()), size * sizeof(T));
}

template <class T>
std::vector<T> take_array(const Segment& segment, std::string_view& bytes) {
  uint64_t size = 0;
  bytes.copy(reinterpret_cast<char*>(&size), sizeof(size));
  if (bytes.size() < sizeof(size) || size > (bytes.size() - sizeof(size)) / sizeof(T)) {
    segment.bytes().fail("the record of its deletions is cut short");
  }
  std::vector<T> values(size);
  bytes.remove_prefix(sizeof(size));
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(values.data()), size * sizeof(T)));
  return values;
}

}  // namespace

Deletions::Deletions(const Segment& segment, const Mapping& mapping, const Deletions* earlier,
                     std::span<const DeletedDocument> documents)
    : bits_(earlier != nullptr ? earlier->bits_ : std::vector<uint32_t>(divide_up(segment.documents(), 32U))),
      count_(earlier != nullptr ? earlier->count_ : 0),
      fields_(earlier != nullptr ? earlier->fields_ : std::vector<FieldStatistics>(segment.field_count())),
      settled_(earlier != nullptr ? earlier->settled_ : std::make_shared<const TermCounts>()) {
  DocumentParser parser;
  std::vector<TermCount> added;
  std::vector<uint32_t> ordinals;
  for (const auto& [document, source] : documents) {
    if (contains(document)) continue;
    bits_[document / 32] |= 1U << document % 32;
    ++count_;
    parser.read(source);
    for (FieldId id = 0; id < segment.field_count(); ++id) {
      // A field that was mapped after the document was indexed has nothing of it, whatever the source says.
      if (segment.field(id) == nullptr || !has_value(*segment.field(id), document)) continue;
      const bool is_text = mapping.field(id).type == FieldType::kText;
      ordinals.clear();
      if (!mapping.field(id).has_column()) {
        find_tokens(segment, id, mapping.field(id), parser, ordinals);
      } else {
        for_each_ordinal(*segment.field(id), document,
                         [&](uint32_t ordinal) { ordinals.push_back(ordinal); });
      }
      const size_t tokens = ordinals.size();
      std::ranges::sort(ordinals);
      ordinals.erase(std::ranges::unique(ordinals).begin(), ordinals.end());
      for (const uint32_t ordinal : ordinals) added.push_back({.field = id, .ordinal = ordinal, .count = 1});
      fields_[id] += {.documents = tokens > 0 ? 1U : 0U,
                      .tokens = is_text ? tokens : ordinals.size(),
                      .postings = ordinals.size()};
    }
  }
  std::ranges::sort(added, kByTerm);
  recent_ = TermCounts(sum_counts((earlier != nullptr ? earlier->recent_ : recent_).sorted(), added));
  if (recent_.sorted().size() > kMostRecent) {
    settled_ = std::make_shared<const TermCounts>(sum_counts(settled_->sorted(), recent_.sorted()));
    recent_ = {};
  }
}

Deletions::Deletions(const Segment& part, const Deletions& whole, uint32_t first)
    : bits_(divide_up(part.documents(), 32U)), fields_(part.field_count()) {
  for (uint32_t document = 0; document < part.documents(); ++document) {
    if (!whole.contains(first + document)) continue;
    bits_[document / 32] |= 1U << document % 32;
    ++count_;
  }
  std::vector<TermCount> terms;
  for (FieldId id = 0; count_ > 0 && id < part.field_count(); ++id) {
    const SegmentField* field = part.field(id);
    std::vector<bool> is_counted(part.documents());
    for (uint32_t ordinal = 0; field != nullptr && ordinal < field->terms.size(); ++ordinal) {
      const TermEntry entry = field->entries[ordinal];
      uint32_t count = 0;
      PostingList{field->postings.unchecked() + entry.offset, entry.count}.for_each(
          [&](uint32_t document, uint32_t frequency) {
            if (!contains(document)) return;
            ++count;
            fields_[id] += {.documents = is_counted[document] ? 0U : 1U,
                            .tokens = field->is_vector() ? 1 : frequency,
                            .postings = 1};
            is_counted[document] = true;
          });
      if (count > 0) terms.push_back({.field = id, .ordinal = ordinal, .count = count});
    }
  }
  settled_ = std::make_shared<const TermCounts>(std::move(terms));
}

Deletions::Deletions(const Segment& segment, std::string_view serialized)
    : bits_(take_array<uint32_t>(segment, serialized)),
      count_(std::transform_reduce(bits_.begin(), bits_.end(), 0U, std::plus(),
                                   [](uint32_t word) { return count_ones(word); })),
      fields_(take_array<FieldStatistics>(segment, serialized)),
      settled_(std::make_shared<const TermCounts>(take_array<TermCount>(segment, serialized))) {
  if (bits_.size() != divide_up(segment.documents(), 32U) || fields_.size() != segment.field_count()) {
    segment.bytes().fail("the record of its deletions is another segment's");
  }
}

std::string Deletions::serialize() const {
  std::string bytes;
  append_array(bits_, bytes);
  append_array(fields_, bytes);
  append_array(sum_counts(settled_->sorted(), recent_.sorted()), bytes);
  return bytes;
}

uint32_t Deletions::with_term(FieldId field, uint32_t ordinal) const {
  return settled_->of(field, ordinal) + recent_.of(field, ordinal);
}

}  // namespace warpdex
