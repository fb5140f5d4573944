#include "query/cpu/vector_loops.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "query/expansion/edit_distance.hpp"
#include "query/scoring/score.hpp"

// Highway compiles this file once for each instruction set that is left, and picks one at run time.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSE2 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE)
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "query/cpu/vector_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpdex::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint32_t, kVectorSlack> kWords;
constexpr hn::Rebind<int32_t, decltype(kWords)> kIndices;
constexpr hn::Rebind<float, decltype(kWords)> kFloats;
constexpr hn::Rebind<uint8_t, decltype(kWords)> kBytes;
constexpr uint32_t kLanes = hn::MaxLanes(kWords);
using Words = hn::Vec<decltype(kWords)>;
using Floats = hn::Vec<decltype(kFloats)>;
using Mask = hn::Mask<decltype(kFloats)>;

// For each byte, the places of its ones, a byte each.
constexpr std::array<uint64_t, 256> kPlacesOfOnes = [] {
  std::array<uint64_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    for (uint64_t bit = 0, found = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte] |= bit << 8 * found++;
    }
  }
  return table;
}();

// Packed values, a vector at a time. They have at most 24 bits, so a vector's worth lies within a vector of
// words.
class Unpacker {
 public:
  HWY_INLINE explicit Unpacker(EncodedBlock block)
      : block_(block),
        offsets_(hn::Mul(hn::Iota(kWords, 0), hn::Set(kWords, block.bits))),
        mask_(hn::Set(kWords, low_mask(block.bits))) {}

  [[nodiscard]] HWY_INLINE Words from(uint32_t index) const {
    // Eight values fill whole bytes, and then the offsets never change.
    const uint32_t bit = index * block_.bits;
    const Words offsets = kLanes % 8 == 0 ? offsets_ : hn::Add(offsets_, hn::Set(kWords, bit % 8));
    const Words words =
        hn::BitCast(kWords, hn::LoadU(hn::Repartition<uint8_t, decltype(kWords)>(),
                                      reinterpret_cast<const uint8_t*>(block_.words) + bit / 8));
    const Words place = hn::ShiftRight<5>(offsets);
    const Words next = hn::Add(place, hn::Set(kWords, 1));
    const Words low = hn::TableLookupLanes(words, hn::IndicesFromVec(kWords, place));
    const Words high = hn::TableLookupLanes(words, hn::IndicesFromVec(kWords, next));
    const Words shift = hn::And(offsets, hn::Set(kWords, 31));
    return hn::And(
        hn::Or(hn::Shr(low, shift), hn::Shl(hn::Add(high, high), hn::Xor(shift, hn::Set(kWords, 31)))),
        mask_);
  }

 private:
  EncodedBlock block_;
  Words offsets_;
  Words mask_;
};

// Calls visit(index, documents) for each vector of a block. A tail's last vector ends in rubbish.
template <class Visit>
HWY_INLINE void for_each_vector(const PostingBlock& block, Visit visit) {
  const Words base = hn::Set(kWords, block.base);
  if (block.count() < kBlockLength) {
    const Unpacker values(block.documents);
    for (uint32_t index = 0; index < block.count(); index += kLanes)
      visit(index, hn::Add(base, values.from(index)));
    return;
  }
  std::array<uint8_t, kBlockLength + 8> places;  // NOLINT(*-member-init)
  uint8_t* next = places.data();
  const auto* high_bytes = reinterpret_cast<const uint8_t*>(block.documents.words);
  HWY_UNROLL(32)
  for (uint64_t byte = 0; byte < 4 * EliasFano::kHighWords; ++byte) {
    const uint64_t eight = kPlacesOfOnes[high_bytes[byte]] + byte * 0x0808'0808'0808'0808;
    std::memcpy(next, &eight, sizeof eight);
    next += count_ones(uint32_t{high_bytes[byte]});
  }
  const EncodedBlock low_parts = EliasFano::low_parts(block.documents);
  const Unpacker lows(low_parts);
  Words indices = hn::Iota(kWords, 0);
  for (uint32_t index = 0; index < kBlockLength; index += kLanes) {
    const Words highs = hn::Sub(hn::PromoteTo(kWords, hn::LoadU(kBytes, places.data() + index)), indices);
    visit(index, hn::Add(base, hn::Or(hn::ShiftLeftSame(highs, static_cast<int>(low_parts.bits)),
                                      lows.from(index))));
    indices = hn::Add(indices, hn::Set(kWords, kLanes));
  }
}

HWY_INLINE Mask mask_from(const uint32_t* bits, uint32_t index) {
  const uint64_t shifted = bits[index / 32] >> index % 32;
  return hn::LoadMaskBits(kFloats, reinterpret_cast<const uint8_t*>(&shifted));
}

HWY_INLINE void keep(Mask kept, Words documents, Floats bounds, Proposals& out) {
  hn::CompressStore(hn::BitCast(kFloats, documents), kept, kFloats,
                    reinterpret_cast<float*>(out.documents + out.count));
  out.count += hn::CompressStore(bounds, kept, kFloats, out.bounds + out.count);
}

// As bm25(), to the bit.
HWY_INLINE Floats bm25_of(Floats weight, Words frequencies, Floats factors) {
  const Floats products = hn::Mul(hn::ConvertTo(kFloats, hn::BitCast(kIndices, frequencies)), factors);
  return hn::Sub(weight, hn::Div(weight, hn::Add(hn::Set(kFloats, 1), products)));
}

HWY_INLINE void prefetch_after(const PostingBlock& block) {
  const auto* ahead = reinterpret_cast<const char*>(block.frequencies.words) + 512;
  for (int line = 0; line < 4; ++line) __builtin_prefetch(ahead + 64 * line);
}

void propose_blocks_in_vectors(const Step& lead, const ClassLimits& limits, uint32_t first, uint32_t end,
                               float need, Proposals& result) {
  Proposals out = result;
  for (uint32_t at = first; at < end; ++at) {
    const PostingBlock block = lead.list.block(at);
    prefetch_after(block);
    const Floats bound_1 = hn::Set(kFloats, lead.bounds[1]);
    const Floats bound_2 = hn::Set(kFloats, lead.bounds[2]);
    const Floats bound_3 = hn::Set(kFloats, lead.bounds[3]);
    if (!FrequencyCodec::is_body(block.count(), block.frequencies.bits)) {
      const Unpacker extras(block.frequencies);
      for_each_vector(block, [&](uint32_t index, Words documents) HWY_ATTR {
        const auto is_above = [&](uint32_t limit) HWY_ATTR {
          return hn::RebindMask(kFloats, hn::Ge(extras.from(index), hn::Set(kWords, limit)));
        };
        const Floats bounds = hn::IfThenElse(is_above(limits[1]), bound_3,
                                             hn::IfThenElse(is_above(limits[0]), bound_2, bound_1));
        keep(hn::And(hn::Ge(bounds, hn::Set(kFloats, need)), hn::FirstN(kFloats, block.count() - index)),
             documents, bounds, out);
      });
      continue;
    }
    // Weights are too wide for planes, so these are text's limits, or all the frequencies are 1.
    const BitPlanes::Plane second = BitPlanes::at_least(block.frequencies, 0);
    const BitPlanes::Plane third = BitPlanes::at_least(block.frequencies, 1);
    const bool keeps_all = lead.bounds[1] >= need;
    for_each_vector(block, [&](uint32_t index, Words documents) HWY_ATTR {
      const Floats bounds = hn::IfThenElse(mask_from(third.data(), index), bound_3,
                                           hn::IfThenElse(mask_from(second.data(), index), bound_2, bound_1));
      if (keeps_all) {
        hn::StoreU(documents, kWords, out.documents + out.count);
        hn::StoreU(bounds, kFloats, out.bounds + out.count);
        out.count += kLanes;
      } else {
        keep(hn::Ge(bounds, hn::Set(kFloats, need)), documents, bounds, out);
      }
    });
  }
  result = out;
}

void decode_documents_in_vectors(const PostingList& list, uint32_t first, uint32_t end, Proposals& out) {
  for (uint32_t at = first; at < end; ++at) {
    const PostingBlock block = list.block(at);
    prefetch_after(block);
    uint32_t* to = out.documents + out.count;
    for_each_vector(
        block, [&](uint32_t index, Words documents) HWY_ATTR { hn::StoreU(documents, kWords, to + index); });
    out.count += block.count();
  }
}

void score_block_in_vectors(const Clause& clause, const float* factors, uint32_t at, float offset,
                            Proposals& out) {
  const TermLeaf& term = clause.term;
  out.count = 0;
  decode_documents_in_vectors(term.list, at, at + 1, out);
  const uint32_t count = out.count;
  float* const scores = out.bounds;
  if (term.scoring == Scoring::kCount) {
    std::fill_n(scores, kBlockLength, offset + clause.weight);
    return;
  }
  if (term.scoring == Scoring::kBm25) {
    const uint32_t* documents = out.documents;
    if (term.norms == nullptr) std::fill_n(scores, kBlockLength, factors[1]);
    HWY_UNROLL(4)
    for (uint32_t index = 0, end = term.norms == nullptr ? 0 : count; index < end; ++index)
      scores[index] = factors[term.norms[documents[index]]];
  }
  const EncodedBlock extras = term.list.block(at).frequencies;
  const bool has_planes = FrequencyCodec::is_body(extras.count, extras.bits);
  const Unpacker packed(extras);
  std::array<uint32_t, kBlockLength> codes;  // NOLINT(*-member-init)
  const Floats weight = hn::Set(kFloats, clause.weight);
  for (uint32_t index = 0; index < count; index += kLanes) {
    Words extra = has_planes ? hn::Zero(kWords) : packed.from(index);
    for (uint32_t bit = has_planes ? extras.bits : 0; bit-- > 0;) {
      const auto has = hn::RebindMask(kWords, mask_from(extras.words + bit * BitPlanes::kPlaneWords, index));
      extra = hn::Sub(hn::Add(extra, extra), hn::VecFromMask(kWords, has));
    }
    const Words frequencies = hn::Add(extra, hn::Set(kWords, 1));
    if (term.scoring == Scoring::kWeight) {
      hn::StoreU(frequencies, kWords, codes.data() + index);
      for (size_t lane = index; lane < index + size_t{kLanes}; ++lane)
        scores[lane] = offset + clause.weight * WeightCode::weight(codes[lane]);
    } else {
      const Floats own = bm25_of(weight, frequencies, hn::LoadU(kFloats, scores + index));
      hn::StoreU(hn::Add(hn::Set(kFloats, offset), own), kFloats, scores + index);
    }
  }
}

HWY_INLINE Words filter_classes(const TermList& list, Words documents) {
  const Words top = hn::Set(kWords, kTopClass);
  if (list.filter == nullptr) return top;
  const Words runs = hn::ShiftRightSame(documents, static_cast<int>(list.shift));
  const Words words = hn::GatherIndex(kWords, list.filter, hn::BitCast(kIndices, hn::ShiftRight<4>(runs)));
  return hn::And(hn::Shr(words, hn::And(hn::Add(runs, runs), hn::Set(kWords, 31))), top);
}

void sieve_in_vectors(std::span<const Step> steps, float need, Proposals& proposals) {
  for (const Step& step : steps) {
    if (proposals.count == 0) return;
    const Proposals in = proposals;
    Proposals out{in.documents, in.bounds, 0};
    hn::StoreU(hn::Zero(kWords), kWords, in.documents + in.count);
    const Floats table = hn::LoadDup128(kFloats, step.bounds.data());
    const Floats least = hn::Set(kFloats, need - step.later);
    const TermList list = step.list;
    for (uint32_t index = 0; index < in.count; index += kLanes) {
      const Words documents = hn::LoadU(kWords, in.documents + index);
      const Words classes = filter_classes(list, documents);
      const Floats bounds = hn::Add(hn::LoadU(kFloats, in.bounds + index),
                                    hn::TableLookupLanes(table, hn::IndicesFromVec(kFloats, classes)));
      keep(hn::And(hn::Ge(bounds, least), hn::FirstN(kFloats, in.count - index)), documents, bounds, out);
    }
    proposals = out;
  }
}

constexpr uint32_t kSettledAtOnce = 64;
using Shares = std::array<float, kSettledAtOnce>;

// What a step adds at most to each document, going by its filter and their norms, with the sign set where
// the filter rules the term out. `factors` are those of
// `known_norms`, and are kept for the next step.
HWY_INLINE void bound_by_norms(const PlanView& plan, const Step& step, std::span<const uint32_t> documents,
                               const uint8_t*& known_norms, Shares& factors, Shares& shares) {
  const Clause& clause = plan.clauses[step.clause];
  const TermLeaf& term = clause.term;
  const bool has_norms = term.scoring == Scoring::kBm25 && term.norms != nullptr;
  if (has_norms && std::exchange(known_norms, term.norms) != term.norms) {
    const auto* table = plan.pooled<float>(term.factors);
    for (size_t index = 0; index < documents.size(); ++index)
      factors[index] = table[term.norms[documents[index]]];
  }
  const std::array<uint32_t, kTopClass + 1> limits{1, term.limits[0], term.limits[1], term.limits[2]};
  for (uint32_t index = 0; index < documents.size(); index += kLanes) {
    const auto classes = filter_classes(step.list, hn::LoadU(kWords, documents.data() + index));
    Floats share = hn::TableLookupLanes(hn::LoadDup128(kFloats, step.bounds.data()),
                                        hn::IndicesFromVec(kFloats, classes));
    if (has_norms) {
      const Words frequencies =
          hn::TableLookupLanes(hn::LoadDup128(kWords, limits.data()), hn::IndicesFromVec(kWords, classes));
      share = hn::Min(share, bm25_of(hn::Set(kFloats, clause.weight), frequencies,
                                     hn::LoadU(kFloats, factors.data() + index)));
    }
    const Mask is_absent = hn::RebindMask(kFloats, hn::Eq(classes, hn::Zero(kWords)));
    hn::StoreU(hn::IfThenElse(is_absent, hn::Set(kFloats, -std::abs(step.bounds[0])), share), kFloats,
               shares.data() + index);
  }
}

void settle_in_vectors(const PlanView& plan, uint32_t rank, float need, Proposals& proposals) {
  const std::span<const Step> steps = std::span(plan.steps, plan->steps).subspan(rank);
  hn::StoreU(hn::Zero(kWords), kWords, proposals.documents + proposals.count);
  // NOLINTBEGIN(*-member-init)
  std::array<Shares, kMostSettledSteps> shares;
  std::array<Lookup, size_t{kMostSettledSteps} * kSettledAtOnce> lookups;
  std::array<uint32_t, size_t{kMostSettledSteps + 1} * kSettledAtOnce> frequencies;
  // NOLINTEND(*-member-init)
  const size_t clauses = plan->clauses;
  Shares factors{};
  uint32_t kept = 0;
  for (uint32_t first = 0; first < proposals.count; first += kSettledAtOnce) {
    const std::span documents(proposals.documents + first, std::min(kSettledAtOnce, proposals.count - first));
    const uint8_t* known_norms = nullptr;
    Shares sums{};
    for (size_t step = 0; step < steps.size(); ++step) {
      bound_by_norms(plan, steps[step], documents, known_norms, factors, shares[step]);
      for (uint32_t index = 0; index < documents.size(); index += kLanes) {
        hn::StoreU(hn::Add(hn::LoadU(kFloats, &sums[index]), hn::LoadU(kFloats, &shares[step][index])),
                   kFloats, &sums[index]);
      }
    }
    uint32_t count = 0;
    for (uint32_t step = 1; step < steps.size(); ++step) {
      for (uint32_t index = 0; index < documents.size(); ++index) {
        lookups[count] = {&steps[step].list, documents[index], step * kSettledAtOnce + index};
        count += static_cast<uint32_t>(sums[index] >= need) &
                 static_cast<uint32_t>(!std::signbit(shares[step][index]));
      }
    }
    fetch_ahead(std::span(lookups).first(count));

    std::fill_n(frequencies.begin(), documents.size() * clauses, 0);
    const auto reader = [&](uint32_t index) HWY_ATTR {
      return KnownReader{{{plan, documents[index], rank}}, &frequencies[index * clauses]};
    };
    for (const auto& [list, document, tag] : std::span(lookups).first(count)) {
      const uint32_t step = tag / kSettledAtOnce;
      const uint32_t index = tag % kSettledAtOnce;
      if (sums[index] < need) continue;
      frequencies[index * clauses + steps[step].clause] = list->frequency(document);
      sums[index] +=
          std::max(term_score(plan.clauses[steps[step].clause], reader(index)), 0.0F) - shares[step][index];
    }
    for (uint32_t index = 0; index < documents.size(); ++index) {
      if (sums[index] < need) continue;
      frequencies[index * clauses + steps[0].clause] = steps[0].list.frequency(documents[index]);
      proposals.bounds[kept] = score<true>(reader(index));
      proposals.documents[kept++] = documents[index];
    }
  }
  proposals.count = kept;
}

void drain_sums_in_vectors(std::span<double> sums, uint32_t first, float need, Proposals& result) {
  constexpr hn::Repartition<double, decltype(kFloats)> kDoubles;
  constexpr hn::Half<decltype(kFloats)> kHalf;
  const auto take = [&](uint32_t index) HWY_ATTR {
    const auto rounded = hn::DemoteTo(kHalf, hn::LoadU(kDoubles, sums.data() + index));
    hn::StoreU(hn::Set(kDoubles, -0.0), kDoubles, sums.data() + index);
    return rounded;
  };
  // As integers, -0 is below every score.
  const auto too_little = hn::Set(kIndices, static_cast<int32_t>(float_bits(need)) - 1);
  Proposals out{result.documents, result.bounds, 0};
  for (uint32_t index = 0; index < sums.size(); index += kLanes) {
    const Floats scores = hn::Combine(kFloats, take(index + kLanes / 2), take(index));
    const Mask reached = hn::RebindMask(kFloats, hn::Gt(hn::BitCast(kIndices, scores), too_little));
    if (!hn::AllFalse(kFloats, reached)) keep(reached, hn::Iota(kWords, first + index), scores, out);
  }
  result = out;
}

void drain_counters_in_vectors(std::span<float> counters, uint32_t first, float need, Proposals& result) {
  Proposals out{result.documents, result.bounds, 0};
  for (uint32_t index = 0; index < counters.size(); index += kLanes) {
    const Floats sums = hn::LoadU(kFloats, counters.data() + index);
    hn::StoreU(hn::Zero(kFloats), kFloats, counters.data() + index);
    const Mask reached = hn::Ge(sums, hn::Set(kFloats, need));
    if (!hn::AllFalse(kFloats, reached)) keep(reached, hn::Iota(kWords, first + index), sums, out);
  }
  result = out;
}

void list_set_bits_in_vectors(std::span<const uint32_t> words, uint32_t first, Proposals& out) {
  uint32_t* next = out.documents + out.count;
  for (uint32_t word = 0; word < words.size(); ++word) {
    if (words[word] == 0) continue;
    for (uint32_t index = 32 * word; index < 32 * word + 32; index += kLanes) {
      next += hn::CompressStore(hn::Iota(kWords, first + index),
                                hn::RebindMask(kWords, mask_from(words.data(), index)), kWords, next);
    }
  }
  out.count = static_cast<uint32_t>(next - out.documents);
}

void find_close_signatures_in_vectors(std::span<const uint64_t> signatures, uint64_t wanted, uint32_t edits,
                                      Proposals& out) {
  constexpr hn::ScalableTag<uint64_t> kWide;
  const size_t lanes = hn::Lanes(kWide);
  const auto test = [&](size_t place) {
    out.documents[out.count] = static_cast<uint32_t>(place);
    out.count += may_be_within(signatures[place], wanted, edits) ? 1 : 0;
  };
  size_t index = 0;
  for (; index + lanes <= signatures.size(); index += lanes) {
    // Clearing the lowest bit `edits` times leaves nothing of a close signature's surplus or shortfall.
    const auto own = hn::LoadU(kWide, signatures.data() + index);
    auto surplus = hn::AndNot(hn::Set(kWide, wanted), own);
    auto shortfall = hn::AndNot(own, hn::Set(kWide, wanted));
    for (uint32_t edit = 0; edit < edits; ++edit) {
      surplus = hn::And(surplus, hn::Sub(surplus, hn::Set(kWide, 1)));
      shortfall = hn::And(shortfall, hn::Sub(shortfall, hn::Set(kWide, 1)));
    }
    if (hn::AllFalse(kWide, hn::Eq(hn::Or(surplus, shortfall), hn::Zero(kWide)))) continue;
    for (size_t lane = 0; lane < lanes; ++lane) test(index + lane);
  }
  for (; index < signatures.size(); ++index) test(index);
}

}  // namespace
}  // namespace warpdex::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpdex {

HWY_EXPORT(propose_blocks_in_vectors);
HWY_EXPORT(decode_documents_in_vectors);
HWY_EXPORT(score_block_in_vectors);
HWY_EXPORT(sieve_in_vectors);
HWY_EXPORT(settle_in_vectors);
HWY_EXPORT(drain_sums_in_vectors);
HWY_EXPORT(drain_counters_in_vectors);
HWY_EXPORT(list_set_bits_in_vectors);
HWY_EXPORT(find_close_signatures_in_vectors);

void propose_blocks(const Step& lead, const ClassLimits& limits, uint32_t first, uint32_t end, float need,
                    Proposals& out) {
  HWY_DYNAMIC_DISPATCH(propose_blocks_in_vectors)(lead, limits, first, end, need, out);
}

void decode_documents(const PostingList& list, uint32_t first, uint32_t end, Proposals& out) {
  HWY_DYNAMIC_DISPATCH(decode_documents_in_vectors)(list, first, end, out);
}

void score_block(const Clause& clause, const float* factors, uint32_t block, float offset, Proposals& out) {
  HWY_DYNAMIC_DISPATCH(score_block_in_vectors)(clause, factors, block, offset, out);
}

void settle(const PlanView& plan, uint32_t rank, float need, Proposals& proposals) {
  HWY_DYNAMIC_DISPATCH(settle_in_vectors)(plan, rank, need, proposals);
}

void fetch_ahead(std::span<const Lookup> lookups) {
  for (const auto& [list, document, tag] : lookups) {
    if (list->filter != nullptr) __builtin_prefetch(list->directory_entry(document));
  }
  for (const auto& [list, document, tag] : lookups) {
    if (list->filter != nullptr)
      __builtin_prefetch(list->words + *list->directory_entry(document) * PostingList::kHeaderWords);
  }
  for (const auto& [list, document, tag] : lookups) {
    if (list->filter == nullptr) continue;
    const PostingBlock block = list->block(std::min(list->seek_quickly(document), list->blocks() - 1));
    __builtin_prefetch(block.documents.words);
    __builtin_prefetch(block.documents.words + 16);
    __builtin_prefetch(block.frequencies.words);
  }
}

void drain_sums(std::span<double> sums, uint32_t first, float need, Proposals& out) {
  HWY_DYNAMIC_DISPATCH(drain_sums_in_vectors)(sums, first, need, out);
}

void sieve(std::span<const Step> steps, float need, Proposals& proposals) {
  HWY_DYNAMIC_DISPATCH(sieve_in_vectors)(steps, need, proposals);
}

void drain_counters(std::span<float> counters, uint32_t first, float need, Proposals& out) {
  HWY_DYNAMIC_DISPATCH(drain_counters_in_vectors)(counters, first, need, out);
}

void list_set_bits(std::span<const uint32_t> words, uint32_t first, Proposals& out) {
  HWY_DYNAMIC_DISPATCH(list_set_bits_in_vectors)(words, first, out);
}

void find_close_signatures(std::span<const uint64_t> signatures, uint64_t wanted, uint32_t edits,
                           Proposals& out) {
  HWY_DYNAMIC_DISPATCH(find_close_signatures_in_vectors)(signatures, wanted, edits, out);
}

}  // namespace warpdex
#endif
