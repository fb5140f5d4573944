// The vector types and steps that the loops share. Highway reads this once for each instruction set.
#if defined(WARPDEX_VECTORS_TOGGLE) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPDEX_VECTORS_TOGGLE
#undef WARPDEX_VECTORS_TOGGLE
#else
#define WARPDEX_VECTORS_TOGGLE
#endif

#include <hwy/highway.h>

#include "query/cpu/loops/loops.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpdex::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<uint32_t, kVectorSlack> kWords;
inline constexpr hn::Rebind<int32_t, decltype(kWords)> kIndices;
inline constexpr hn::Rebind<float, decltype(kWords)> kFloats;
inline constexpr hn::Rebind<uint8_t, decltype(kWords)> kBytes;
inline constexpr uint32_t kLanes = hn::MaxLanes(kWords);
using Words = hn::Vec<decltype(kWords)>;
using Floats = hn::Vec<decltype(kFloats)>;
using Mask = hn::Mask<decltype(kFloats)>;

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

}  // namespace warpdex::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
