// Loops that decode blocks of postings.
#include <algorithm>
#include <cstring>

#include "query/cpu/loops/loops.hpp"
#include "query/scoring/score.hpp"

#define HWY_TARGET_INCLUDE "query/cpu/loops/decoding.cpp"
#include <hwy/foreach_target.h>

#include "query/cpu/loops/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpdex::HWY_NAMESPACE {
namespace {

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

// As WeightCode::weight(), which compilers leave scalar.
HWY_INLINE Floats weights_of(Words codes) {
  const Words past_first = hn::Sub(codes, hn::Set(kWords, WeightCode::kFirstIntegerCode));
  const Words integers = hn::Add(past_first, hn::Set(kWords, WeightCode::kFirstInteger));
  const auto is_past_last = hn::Gt(codes, hn::Set(kWords, WeightCode::kLastIntegerCode));
  const Words others =
      hn::Sub(codes, hn::IfThenElseZero(is_past_last, hn::Set(kWords, WeightCode::kAddedCodes)));
  const auto is_integer =
      hn::Le(past_first, hn::Set(kWords, WeightCode::kLastInteger - WeightCode::kFirstInteger));
  return hn::IfThenElse(hn::RebindMask(kFloats, is_integer),
                        hn::ConvertTo(kFloats, hn::BitCast(kIndices, integers)),
                        hn::BitCast(kFloats, hn::ShiftLeft<WeightCode::kDroppedBits>(others)));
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
  const Floats weight = hn::Set(kFloats, clause.weight);
  for (uint32_t index = 0; index < count; index += kLanes) {
    Words extra = has_planes ? hn::Zero(kWords) : packed.from(index);
    for (uint32_t bit = has_planes ? extras.bits : 0; bit-- > 0;) {
      const auto has = hn::RebindMask(kWords, mask_from(extras.words + bit * BitPlanes::kPlaneWords, index));
      extra = hn::Sub(hn::Add(extra, extra), hn::VecFromMask(kWords, has));
    }
    const Words frequencies = hn::Add(extra, hn::Set(kWords, 1));
    const Floats own = term.scoring == Scoring::kWeight
                           ? hn::Mul(weight, weights_of(frequencies))
                           : bm25_of(weight, frequencies, hn::LoadU(kFloats, scores + index));
    hn::StoreU(hn::Add(hn::Set(kFloats, offset), own), kFloats, scores + index);
  }
}

}  // namespace
}  // namespace warpdex::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpdex {

HWY_EXPORT(propose_blocks_in_vectors);
HWY_EXPORT(decode_documents_in_vectors);
HWY_EXPORT(score_block_in_vectors);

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

}  // namespace warpdex
#endif
