// The order of common/cell.h, for vectors. Highway includes this once for each target, which is
// why its guard toggles.
#if defined(ENTABLE_ENGINE_FUNCTIONS_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef ENTABLE_ENGINE_FUNCTIONS_LANES_INL_H_
#undef ENTABLE_ENGINE_FUNCTIONS_LANES_INL_H_
#else
#define ENTABLE_ENGINE_FUNCTIONS_LANES_INL_H_
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace entable::internal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
inline constexpr size_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());

template <typename V>
HWY_INLINE auto LanesEqual(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::Or(hn::Eq(a, b), hn::Not(hn::Or(hn::Eq(a, a), hn::Eq(b, b))));
  } else {
    return hn::Eq(a, b);
  }
}

template <typename V>
HWY_INLINE auto LanesLess(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::AndNot(hn::Ge(a, b), hn::Eq(a, a));
  } else {
    return hn::Lt(a, b);
  }
}

// The greater or lesser of each pair; `a` for a tie.
template <bool kGreatest, typename V>
HWY_INLINE V LanesExtreme(V a, V b) {
  return hn::IfThenElse(kGreatest ? LanesLess(a, b) : LanesLess(b, a), b, a);
}

}  // namespace entable::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ENTABLE_ENGINE_FUNCTIONS_LANES_INL_H_
