#include "index/field_lists.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <thread>

#include "base/parallel.hpp"
#include "index/writing/postings_writer.hpp"

namespace warpdex {
namespace {

// A filter has this many runs for each posting, or up to twice as many. Chosen with bench/search.
constexpr uint64_t kRunsPerPosting = 6;

// A term in fewer than one in this many documents mostly leads, so its filter is seldom read.
constexpr uint32_t kRareShare = 1000;
constexpr uint64_t kRunsPerRarePosting = 1;

// A term's state is 0, kBusy, or the offset of its tables with kReady and perhaps kPositionsReady.
constexpr uint32_t kReady = 1;
constexpr uint32_t kPositionsReady = 2;
constexpr uint32_t kBusy = 4;
constexpr uint32_t kTableAlignment = 8;

constexpr uint32_t kSummaryWords = sizeof(TermSummary) / sizeof(uint32_t);
constexpr uint32_t kLineWords = 16;
constexpr uint32_t kTermsPerTask = 256;

uint32_t filter_shift(uint32_t documents, uint32_t postings) {
  const uint64_t runs = postings < documents / kRareShare ? kRunsPerRarePosting : kRunsPerPosting;
  return bit_width(static_cast<uint32_t>(documents / (runs * postings) / 2));
}

uint32_t directory_words(uint32_t documents, uint32_t shift) {
  return (documents >> shift >> TermList::kDirectoryShift) + 2;
}

// Under two words for each posting, even in the shortest list that has tables.
size_t table_words(uint32_t documents, uint32_t shift) {
  const uint32_t words = kSummaryWords + directory_words(documents, shift) +
                         (documents >> shift) / TermList::kClassesPerWord + 1;
  return size_t{divide_up(words, kTableAlignment)} * kTableAlignment;
}

// Fills the words that start among the blocks [first, end), so that threads share none.
void fill_filter(const PostingList& postings, uint32_t first, uint32_t end, const TermSummary& summary,
                 uint32_t* filter) {
  const uint32_t shift = summary.shift;
  const auto word_after = [&](uint32_t blocks) {
    return blocks == 0 ? 0 : (postings.last_document(blocks - 1) >> shift) / TermList::kClassesPerWord + 1;
  };
  const uint32_t first_word = word_after(first);
  const uint32_t words = word_after(end) - first_word;
  end = std::min(postings.seek(word_after(end) * TermList::kClassesPerWord << shift) + 1, postings.blocks());
  postings.for_each_block(
      first, end,
      [=, limits = summary.limits](std::span<const uint32_t> documents,
                                   std::span<const uint32_t> frequencies) {
        // The word stays in a register, so that no posting waits for the store before it.
        uint32_t last = (documents[0] >> shift) / TermList::kClassesPerWord;
        uint32_t bits = last - first_word < words ? filter[last] : 0;
        for (size_t at = 0; at < documents.size(); ++at) {
          const uint32_t run = documents[at] >> shift;
          const uint32_t place = run % TermList::kClassesPerWord * 2;
          bits &= std::exchange(last, run / TermList::kClassesPerWord) == run / TermList::kClassesPerWord
                      ? ~0U
                      : 0;
          bits = std::max(bits, (bits & ~(kTopClass << place)) | limits.class_of(frequencies[at]) << place);
          if (last - first_word < words) filter[last] = bits;
        }
      });
}

// For work that holds a list while it waits for other threads. This thread must not take up a task that wants
// that very list, and an error in some loop around it must not leave the list half done.
template <class Work>
void run_apart(const Work& work) {
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context uncancelled(tbb::task_group_context::isolated);
    tbb::task_group(uncancelled).run_and_wait(work);
  });
}

template <class Visit>
void for_each_term(const SegmentField& field, Visit visit) {
  tbb::task_group_context uncancelled(tbb::task_group_context::isolated);
  tbb::parallel_for(
      tbb::blocked_range<uint32_t>(0, field.terms.size(), kTermsPerTask),
      [&](const auto& range) {
        for (uint32_t ordinal = range.begin(); ordinal < range.end(); ++ordinal) visit(ordinal);
      },
      tbb::simple_partitioner(), uncancelled);
}

// Verifies the checksums of a list, which ends where the next one starts.
template <class OffsetOf>
std::span<const uint32_t> verified_through(const CheckedArray<uint32_t>& section, uint32_t ordinal,
                                           uint32_t terms, OffsetOf offset_of) {
  const size_t end = ordinal + 1 < terms ? size_t{offset_of(ordinal + 1)} + kReadAheadWords : section.size();
  (void)section.slice(offset_of(ordinal), end - offset_of(ordinal));
  return {section.unchecked(), end};
}

}  // namespace

FieldLists::FieldLists(const Segment& segment, const SegmentField& field)
    : segment_(segment),
      field_(field),
      norms_(field.norms.all()),
      states_(field.terms.size()),
      tables_(2 * field.statistics.postings + kTableAlignment),
      used_words_(kTableAlignment) {
  if (!norms_.empty() && norms_.size() < size_t{segment.documents()} + 4)
    segment.bytes().fail("norms are missing");
}

size_t FieldLists::table_bytes(const Segment& segment, const SegmentField& field) {
  const uint32_t documents = segment.documents();
  size_t words = kTableAlignment;
  for (const TermEntry& entry : field.entries.all()) {
    if (!PostingList{nullptr, entry.count}.is_all_tail())
      words += table_words(documents, filter_shift(documents, entry.count));
  }
  return words * sizeof(uint32_t);
}

std::atomic_ref<uint32_t> FieldLists::state_of(uint32_t ordinal) const {
  return std::atomic_ref(states_[ordinal]);
}

PreparedList FieldLists::list(uint32_t ordinal) const {
  const TermEntry entry = field_.entries[ordinal];
  uint32_t state = state_of(ordinal).load(std::memory_order_acquire);
  if ((state & kReady) == 0) state = prepare(ordinal, state_of(ordinal));

  PreparedList prepared;
  prepared.list.words = field_.postings.unchecked() + entry.offset;
  prepared.list.count = entry.count;
  if (!prepared.list.is_all_tail()) {
    const uint32_t* own = tables_.data() + size_t{state / kTableAlignment} * kTableAlignment;
    prepared.summary = reinterpret_cast<const TermSummary*>(own);
    prepared.list.shift = prepared.summary->shift;
    prepared.list.filter = own + kSummaryWords + directory_words(segment_.documents(), prepared.list.shift);
  }
  return prepared;
}

void FieldLists::prefetch(uint32_t ordinal, int link) const {
  if (link == 0) {
    __builtin_prefetch(field_.entries.unchecked() + ordinal);
    __builtin_prefetch(&states_[ordinal]);
    return;
  }
  const uint32_t state = state_of(ordinal).load(std::memory_order_relaxed);
  if (state >= kTableAlignment) {
    const uint32_t* summary = tables_.data() + size_t{state / kTableAlignment} * kTableAlignment;
    __builtin_prefetch(summary);
    __builtin_prefetch(summary + kLineWords);
  } else if ((state & kReady) != 0) {
    __builtin_prefetch(field_.postings.unchecked() + field_.entries.unchecked()[ordinal].offset);
  }
}

void FieldLists::prepare_range(uint32_t lower, uint32_t upper) const {
  for (uint32_t ordinal = lower; ordinal < upper; ++ordinal) {
    if ((state_of(ordinal).load(std::memory_order_acquire) & kReady) == 0)
      prepare(ordinal, state_of(ordinal));
  }
}

uint32_t FieldLists::prepare(uint32_t ordinal, std::atomic_ref<uint32_t> state) const {
  for (uint32_t seen = 0; !state.compare_exchange_weak(seen, kBusy); seen = 0) {
    if ((seen & kReady) != 0) return seen;
    std::this_thread::yield();
  }
  try {
    const TermEntry entry = field_.entries[ordinal];
    const auto section = verified_through(field_.postings, ordinal, field_.terms.size(),
                                          [&](uint32_t term) { return field_.entries[term].offset; });
    uint32_t tables = 0;
    const auto derive = [&] {
      if (!is_well_formed(section, entry.offset, entry.count, segment_.documents())) {
        segment_.bytes().fail("a list of postings is malformed");
      }
      const PostingList postings{section.data() + entry.offset, entry.count};
      if (!postings.is_all_tail()) tables = derive_tables(postings);
    };
    entry.count > kBlocksForThreads* kBlockLength ? run_apart(derive) : derive();
    return state = kReady | tables;
  } catch (...) {
    state = 0;
    throw;
  }
}

uint32_t FieldLists::derive_tables(PostingList postings) const {
  const uint32_t documents = segment_.documents();
  const uint32_t shift = filter_shift(documents, postings.count);
  const size_t words = table_words(documents, shift);
  const uint32_t offset = used_words_.fetch_add(static_cast<uint32_t>(words));
  if (offset + words > tables_.size()) segment_.bytes().fail("it has more postings than it says");

  const uint32_t entries = directory_words(documents, shift);
  uint32_t* filter = tables_.data() + offset + kSummaryWords + entries;
  for (uint32_t entry = 0, block = 0; entry < entries; ++entry) {
    const uint64_t first = uint64_t{entry} << shift << TermList::kDirectoryShift;
    while (block < postings.blocks() && postings.last_document(block) < first) ++block;
    *(filter - 1 - entry) = block;
  }

  const float average =
      static_cast<float>(field_.statistics.tokens) / static_cast<float>(field_.statistics.documents);
  auto* summary = new (tables_.data() + offset) TermSummary(
      field_.is_vector() ? TermSummary::of_vector(postings) : TermSummary::of(postings, norms_, average));
  summary->shift = shift;
  parallel_ranges(postings.blocks(), kBlocksForThreads,
                  [&](size_t first, size_t end) { fill_filter(postings, first, end, *summary, filter); });
  return offset;
}

const uint32_t* FieldLists::positions(uint32_t ordinal) const {
  const uint32_t offset = field_.position_offsets[ordinal];
  if ((state_of(ordinal).load(std::memory_order_relaxed) & kPositionsReady) == 0) {
    const auto section = verified_through(field_.positions, ordinal, field_.terms.size(),
                                          [&](uint32_t term) { return field_.position_offsets[term]; });
    if (!are_well_formed_positions(section, offset, list(ordinal).list)) {
      segment_.bytes().fail("a list of positions is malformed");
    }
    state_of(ordinal) |= kPositionsReady;
  }
  return field_.positions.unchecked() + offset;
}

std::span<const uint32_t> FieldLists::all_tables() const {
  if (!has_all_tables_) {
    for_each_term(field_, [&](uint32_t ordinal) { (void)list(ordinal); });
    has_all_tables_ = true;
  }
  return {tables_.data(), used_words_.load()};
}

std::span<const uint32_t> FieldLists::all_positions() const {
  for_each_term(field_, [&](uint32_t ordinal) { (void)positions(ordinal); });
  return field_.positions.all();
}

}  // namespace warpdex
