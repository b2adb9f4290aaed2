// A program: the body of a loop over rows, as straight-line code in single-assignment form.
//
// It knows nothing of SQL. A value is one number or flag a row, of one Lane, and is named by the
// position of the instruction that makes it. No operation traps, so every row computes everything.
//
// A program reaches memory in two ways. A *stream* is an array with a cell for each row. A *slot*
// holds one value for all rows, repeated so that it can be read as a vector.
//
// Invariants:
//  1. An instruction's arguments come before it.
//  2. kCount and the effects below it come after every kLoad and kGuard. So an output may be the
//     very cells of an input, and rows that a guard stops leave no trace.
//  3. Every way to run a program gives the same bits, apart from the sign and payload of a NaN.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_PROGRAM_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_PROGRAM_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace entable::internal::program {

// A mask is a Bool in a stream, and 32 equal bits in a slot.
enum class Lane : std::uint8_t { kMask, kI32, kI64, kF32, kF64 };

constexpr bool IsWide(Lane lane) { return lane == Lane::kI64 || lane == Lane::kF64; }
constexpr bool IsFloating(Lane lane) { return lane == Lane::kF32 || lane == Lane::kF64; }
constexpr std::size_t StreamBytes(Lane lane) {
  return lane == Lane::kMask ? 1 : IsWide(lane) ? 8 : 4;
}

enum class Op : std::uint8_t {
  // The bits `immediate`, which are also in slot `place`; whatever is in slot `place`; and the
  // cells of stream `place`.
  kConstant,
  kUniform,
  kLoad,
  // Integers wrap around.
  kAdd,
  kSubtract,
  kMultiply,
  // Of floats. The `immediate` of kRound is a Rounding.
  kDivide,
  kSqrt,
  kRound,
  // The first if it is less, or greater, and else the second.
  kMin,
  kMax,
  // The upper half of the product of two kI32; the product of two kI64 that fit 32 bits.
  kMultiplyHigh,
  kMultiplyHalves,
  // On the bits of any lane. The shifts are by `immediate`, and the last is of kI32 only.
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kShiftRightSigned,
  // The same bits in another lane of their width.
  kBitCast,
  // Between kI32 and any number, or between floats. A float that becomes an integer is truncated,
  // and gives the least kI32 if it does not fit.
  kConvert,
  // `immediate` is a Relation.
  kCompare,
  // mask, value where it is set, value elsewhere. The values are not masks.
  kSelect,

  // The rest have effects and no value. Their lane is that of their argument.
  // Ends the run at or before the first row of the mask.
  kGuard,
  // A hint: the rows outside the mask may be left without any later effect.
  kSkipUnless,
  // Counts the rows of the mask. A program has at most one.
  kCount,
  // Lowers some copy in slot `place`, and raises some copy in the next, to take in an integer.
  kBound,
  // Adds each row, in order, to the copy in slot `place` that is its number modulo kSlotRows. An
  // integer may go to any copy. Not of kF32. A second argument is a mask of the rows to add.
  kSum,
  kStore,
};

constexpr bool HasEffect(Op op) { return op >= Op::kGuard; }

enum class Rounding : std::uint8_t { kToEven, kDown, kUp, kTowardZero };

// As in IEEE 754: with a NaN the first three are false. Each of the others is the opposite of one.
enum class Relation : std::uint8_t {
  kEqual,
  kLess,
  kLessOrEqual,
  kNotEqual,
  kNotLess,
  kNotLessOrEqual,
};

using ValueId = std::uint32_t;
inline constexpr ValueId kNoValue = 0xFFFF'FFFF;

struct Instruction {
  Op op = Op::kConstant;
  Lane lane = Lane::kMask;
  std::array<ValueId, 3> args = {kNoValue, kNoValue, kNoValue};
  std::uint32_t place = 0;
  std::uint64_t immediate = 0;

  bool operator==(const Instruction&) const = default;
};

struct Program {
  std::vector<Instruction> code;
  std::uint32_t slots = 0;

  bool operator==(const Program&) const = default;
};

inline constexpr std::size_t kSlotRows = 16;

struct alignas(64) Slot {
  // The lower bits, if the lane is not wide.
  void Fill(Lane lane, std::uint64_t bits) {
    words.fill(IsWide(lane) ? bits : (bits & 0xFFFF'FFFF) * 0x1'0000'0001);
  }

  std::array<std::uint64_t, kSlotRows> words;
};

// What one run did.
struct Progress {
  // Fewer than were asked for if a guard ended it.
  std::uint32_t rows = 0;
  std::uint32_t counted = 0;
};

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_PROGRAM_H_
