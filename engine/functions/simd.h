// The vector loops that the executor calls directly. Each runs on the widest instructions that the
// CPU has, and gives the same bits on all of them. None allocates or needs aligned memory, and
// choosing the instructions costs one call and a table lookup.
#ifndef ENTABLE_ENGINE_FUNCTIONS_SIMD_H_
#define ENTABLE_ENGINE_FUNCTIONS_SIMD_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "common/cell.h"
#include "engine/functions/function.h"
#include "entable/value.h"

namespace entable::internal {

std::size_t CountTrue(const Bool* mask, std::size_t count);

// SelectTrue may write this many entries past those that it reports.
inline constexpr std::size_t kSelectSlack = 16;
// Writes the numbers of the true rows in order, and returns how many there are.
std::size_t SelectTrue(const Bool* mask, std::size_t count, std::uint32_t* rows);

// Copies the cells of the true rows, which have 4 or 8 bytes. It too may write kSelectSlack more.
void Compress(const Bool* mask, const void* cells, void* out, std::size_t cell_bytes,
              std::size_t count);

// `out` may be `a` or `b`.
void AndMasks(const Bool* a, const Bool* b, Bool* out, std::size_t count);
void OrMasks(const Bool* a, const Bool* b, Bool* out, std::size_t count);
// a AND NOT b.
void AndNotMasks(const Bool* a, const Bool* b, Bool* out, std::size_t count);

// For cells of 1, 4, 8 or 16 bytes. `out` may be either source.
void Blend(const Bool* mask, const void* if_true, const void* if_false, void* out,
           std::size_t cell_bytes, std::size_t count);

// a + b * c, or a - b * c, rounded twice as the separate operators would. It takes scalars, and
// its `out` may be any argument. nullptr unless `type` is FLOAT or DOUBLE.
const ScalarFunction* MultiplyAdd(Type type, bool subtract);

// A set of vector instructions.
struct SimdTarget {
  std::int64_t id = 0;
  std::string_view name;
};

// Those that this build has and this CPU can run, best first.
std::vector<SimdTarget> SimdTargets();
// For tests: makes the whole process use `target`. SimdTarget{} goes back to the best.
void ForceSimdTarget(SimdTarget target);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_SIMD_H_
