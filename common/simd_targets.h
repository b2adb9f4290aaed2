// Include this before any Highway header. It leaves the portable target, SSE4, AVX2, AVX3 and NEON:
// each costs compile time, and all of these have vectors of a fixed size.
#ifndef ENTABLE_COMMON_SIMD_TARGETS_H_
#define ENTABLE_COMMON_SIMD_TARGETS_H_

#include <bit>

// The bits below HWY_AVX3 are its later variants, which differ from one release to the next.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | (HWY_AVX3 - 1) | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

// Every AArch64 has NEON. Highway would choose it only where there is AES too.
#ifdef __aarch64__
#define HWY_COMPILE_ONLY_STATIC
#endif

static_assert(std::endian::native == std::endian::little, "masks are read as words");

#endif  // ENTABLE_COMMON_SIMD_TARGETS_H_
