// What the executor calls: the kernel of a scalar function, and the accumulator of an aggregate.
// Both work on whole vectors, with one indirect call a batch.
#ifndef ENTABLE_ENGINE_FUNCTIONS_FUNCTION_H_
#define ENTABLE_ENGINE_FUNCTIONS_FUNCTION_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/numeric/int128.h"
#include "common/assert.h"
#include "common/frames.h"
#include "common/vector.h"
#include "planner/signature.h"

namespace entable::internal {

struct KernelCall {
  std::span<const Vector> args;
  std::size_t count = 0;
  // 1 for each row whose result is wanted; nullptr if all are. For a strict function, rows with a
  // NULL argument are not. A kernel must not fail on an unwanted row, and may skip the work, but
  // still leaves a valid cell there. It fails by throwing a Failure that has its `row` set.
  const Bool* wanted = nullptr;
  // `count` cells. For a result of fixed width they may be the very cells of an argument.
  void* out = nullptr;
  // `count` flags to set for NULL results; nullptr unless the function makes NULLs or is not
  // strict. On entry they are the union of the arguments' NULLs if it is strict, and else 0.
  Bool* out_nulls = nullptr;
  // Holds the bytes of text results, which may also point into long arguments.
  TextArena* arena = nullptr;
  // For a volatile function: row i draws from `draw + i`, a number that no other row is given.
  std::uint64_t draw = 0;
  // That of the function.
  const void* state = nullptr;
};

struct ScalarFunction : Signature {
  // Allocates nothing, unless it can fail or takes or gives text.
  void (*kernel)(const KernelCall& call) = nullptr;
  // Not strict, but never NULL either: "is null", say. Its out_nulls is nullptr.
  bool never_null = false;
  // Reads only the first cell of a constant argument, so the others need not exist.
  bool takes_scalars = false;
  // Takes many rows in an instruction.
  bool is_vector_loop = false;
  // For a kernel that serves many functions.
  const void* state = nullptr;
};

// What an aggregate needs to know of a batch, if that is no more than a Total.
enum class Totals : std::uint8_t { kNone, kCount, kCountAndSum };

// Of the values that are not NULL.
struct Total {
  std::int64_t count = 0;
  absl::int128 of_integers = 0;
  double of_floats = 0;
};

// The state of one aggregate for many groups. Rows arrive in order. Merging the accumulators of
// consecutive runs of rows, in order, gives the answer for all of them.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Adds empty groups at the end. Resize(0) forgets everything and keeps the memory.
  virtual void Resize(std::size_t groups) = 0;
  // Row i belongs to groups[i], or to group 0 if `groups` is nullptr. Copies the text it keeps.
  virtual void Update(const Batch& args, const std::uint32_t* groups) = 0;
  // In the place of Update, for group 0 of a function that has Totals.
  virtual void AddTotal(const Total& /*total*/) { ENTABLE_ASSERT(false); }
  // Folds group i of `later`, made by the same function, into groups[i].
  virtual void Merge(const Accumulator& later, std::span<const std::uint32_t> groups) = 0;
  // Appends one value a group.
  virtual void Finish(ColumnBuffer& out) = 0;
  // In the place of all those: appends the value over each of `frames` of `args`, which may have
  // any number of rows. No bound of a frame is before that of the frame before.
  virtual void Slide(const Batch& args, std::span<const RowFrame> frames, ColumnBuffer& out) = 0;
  virtual std::size_t bytes() const = 0;
};

struct AggregateFunction : Signature {
  std::unique_ptr<Accumulator> (*create)(std::span<const Type> argument_types) = nullptr;
  Totals totals = Totals::kNone;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_FUNCTION_H_
