// Loops that drop proposed documents by their bounds, and score the rest.
#include <algorithm>
#include <cmath>
#include <utility>

#include "query/cpu/loops/loops.hpp"
#include "query/scoring/score.hpp"

#define HWY_TARGET_INCLUDE "query/cpu/loops/sieving.cpp"
#include <hwy/foreach_target.h>

#include "query/cpu/loops/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpdex::HWY_NAMESPACE {
namespace {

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
  const TermLeaf& lead = plan.clauses[steps[0].clause].term;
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
        lookups[count].aim(steps[step].list, documents[index], step * kSettledAtOnce + index);
        count += static_cast<uint32_t>(sums[index] >= need) &
                 static_cast<uint32_t>(!std::signbit(shares[step][index]));
      }
    }
    fetch_ahead(std::span(lookups).first(count));

    std::fill_n(frequencies.begin(), documents.size() * clauses, 0);
    const auto reader = [&](uint32_t index) HWY_ATTR {
      return KnownReader{{plan, documents[index], rank}, &frequencies[index * clauses]};
    };
    for (const Lookup& lookup : std::span(lookups).first(count)) {
      const uint32_t step = lookup.tag / kSettledAtOnce;
      const uint32_t index = lookup.tag % kSettledAtOnce;
      if (sums[index] < need) continue;
      frequencies[index * clauses + steps[step].clause] = lookup.frequency();
      sums[index] +=
          std::max(term_score(plan.clauses[steps[step].clause], reader(index)), 0.0F) - shares[step][index];
    }
    for (uint32_t index = 0; index < documents.size(); ++index) {
      if (sums[index] < need) continue;
      const bool is_known = lead.limits[lead.list.class_bound(documents[index]) - 1] == 1;
      frequencies[index * clauses + steps[0].clause] = is_known ? 1 : lead.list.frequency(documents[index]);
      proposals.bounds[kept] = score<true>(reader(index));
      proposals.documents[kept++] = documents[index];
    }
  }
  proposals.count = kept;
}

}  // namespace
}  // namespace warpdex::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpdex {

HWY_EXPORT(sieve_in_vectors);
HWY_EXPORT(settle_in_vectors);

void sieve(std::span<const Step> steps, float need, Proposals& proposals) {
  HWY_DYNAMIC_DISPATCH(sieve_in_vectors)(steps, need, proposals);
}

void settle(const PlanView& plan, uint32_t rank, float need, Proposals& proposals) {
  HWY_DYNAMIC_DISPATCH(settle_in_vectors)(plan, rank, need, proposals);
}

void fetch_ahead(std::span<Lookup> lookups) {
  for (const Lookup& each : lookups) {
    if (each.list->filter != nullptr) __builtin_prefetch(each.list->directory_entry(each.document));
  }
  for (const Lookup& each : lookups) {
    if (each.list->filter != nullptr)
      __builtin_prefetch(each.list->words +
                         *each.list->directory_entry(each.document) * PostingList::kHeaderWords);
  }
  for (auto& [list, document, tag, block] : lookups) {
    block = list->block(std::min(list->seek_quickly(document), list->blocks() - 1));
    __builtin_prefetch(block.documents.words);
    __builtin_prefetch(block.documents.words + 16);
    __builtin_prefetch(block.frequencies.words);
  }
}

}  // namespace warpdex
#endif
