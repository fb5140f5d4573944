// Loops that pick the places in an array that pass a test.
#include "query/cpu/loops/loops.hpp"
#include "query/expansion/edit_distance.hpp"

#define HWY_TARGET_INCLUDE "query/cpu/loops/scanning.cpp"
#include <hwy/foreach_target.h>

#include "query/cpu/loops/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpdex::HWY_NAMESPACE {
namespace {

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

void drain_counters_in_vectors(std::span<float> counters, uint32_t first, float need, Rest rest,
                               Proposals& result) {
  Proposals out{result.documents, result.bounds, 0};
  for (uint32_t index = 0; index < counters.size(); index += kLanes) {
    const Floats sums = hn::LoadU(kFloats, counters.data() + index);
    const Mask reached = hn::Ge(sums, hn::Set(kFloats, need));
    if (rest == Rest::kZeroed) hn::StoreU(hn::Zero(kFloats), kFloats, counters.data() + index);
    if (hn::AllFalse(kFloats, reached)) continue;
    keep(reached, hn::Iota(kWords, first + index), sums, out);
    if (rest == Rest::kKept) hn::StoreU(hn::IfThenZeroElse(reached, sums), kFloats, counters.data() + index);
  }
  result = out;
}

void find_highest_of_groups_in_vectors(std::span<const float> values, std::span<float> groups) {
  for (size_t group = 0; group < groups.size(); group += kLanes) {
    Floats highest = hn::Zero(kFloats);
    for (size_t at = group; at < values.size(); at += groups.size())
      highest = hn::Max(highest, hn::LoadN(kFloats, values.data() + at, values.size() - at));
    hn::StoreN(highest, kFloats, groups.data() + group, groups.size() - group);
  }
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

HWY_EXPORT(drain_sums_in_vectors);
HWY_EXPORT(drain_counters_in_vectors);
HWY_EXPORT(find_highest_of_groups_in_vectors);
HWY_EXPORT(list_set_bits_in_vectors);
HWY_EXPORT(find_close_signatures_in_vectors);

void drain_sums(std::span<double> sums, uint32_t first, float need, Proposals& out) {
  HWY_DYNAMIC_DISPATCH(drain_sums_in_vectors)(sums, first, need, out);
}

void drain_counters(std::span<float> counters, uint32_t first, float need, Rest rest, Proposals& out) {
  HWY_DYNAMIC_DISPATCH(drain_counters_in_vectors)(counters, first, need, rest, out);
}

void find_highest_of_groups(std::span<const float> values, std::span<float> groups) {
  HWY_DYNAMIC_DISPATCH(find_highest_of_groups_in_vectors)(values, groups);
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
