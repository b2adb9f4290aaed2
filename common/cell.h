// The C++ type that holds one value of each SQL type, and the one order that all of them share:
// NaN equals NaN and is above every number, and -0 equals 0.
#ifndef ENTABLE_COMMON_CELL_H_
#define ENTABLE_COMMON_CELL_H_

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "common/interrupt.h"
#include "common/text.h"
#include "entable/value.h"

namespace entable::internal {

// A BOOL cell, and a flag in a mask. Always 0 or 1.
using Bool = std::uint8_t;

// Calls `visit` with a zero cell of `type`. The cells of Type::null are Bools, and those of
// Type::object and Type::blob Texts.
template <typename Visitor>
constexpr decltype(auto) VisitCell(Type type, Visitor&& visit) {
  switch (type) {
    case Type::int32:
      return visit(std::int32_t{});
    case Type::int64:
      return visit(std::int64_t{});
    case Type::float32:
      return visit(float{});
    case Type::float64:
      return visit(double{});
    case Type::text:
    case Type::object:
    case Type::blob:
      return visit(Text{});
    case Type::entity:
      return visit(Entity{});
    case Type::null:
    case Type::boolean:
      break;
  }
  return visit(Bool{});
}

template <typename T>
inline constexpr Type kTypeOf = std::same_as<T, Bool>           ? Type::boolean
                                : std::same_as<T, std::int32_t> ? Type::int32
                                : std::same_as<T, std::int64_t> ? Type::int64
                                : std::same_as<T, float>        ? Type::float32
                                : std::same_as<T, double>       ? Type::float64
                                : std::same_as<T, Text>         ? Type::text
                                : std::same_as<T, Entity>       ? Type::entity
                                                                : Type::null;

constexpr std::size_t CellBytes(Type type) {
  return VisitCell(type, [](auto cell) { return sizeof cell; });
}

inline bool HoldsBytes(Type type) { return type == Type::text || type == Type::blob; }
// Whether a cell may point to something that has to be kept alive.
inline bool HasTextCells(Type type) { return HoldsBytes(type) || type == Type::object; }
inline bool IsInteger(Type type) { return type == Type::int32 || type == Type::int64; }
inline bool IsFloat(Type type) { return type == Type::float32 || type == Type::float64; }
inline bool IsNumeric(Type type) { return IsInteger(type) || IsFloat(type); }

// A batch of long texts may be gigabytes, so comparing or hashing one may fail as a statement that
// is stopped does.
template <typename T>
void CheckInterruptIfLong([[maybe_unused]] const T& cell) {
  constexpr std::size_t kLongBytes = std::size_t{16} << 10;
  if constexpr (std::same_as<T, Text>) {
    if (cell.size() > kLongBytes) [[unlikely]]
      CheckInterrupt();
  }
}

template <typename T>
bool CellEqual(const T& a, const T& b) {
  CheckInterruptIfLong(a);
  if constexpr (std::floating_point<T>) {
    return (a == b) | ((a != a) & (b != b));
  } else {
    return a == b;
  }
}

template <typename T>
bool CellLess(const T& a, const T& b) {
  CheckInterruptIfLong(a);
  if constexpr (std::floating_point<T>) {
    return (a == a) & !(a >= b);
  } else {
    return a < b;
  }
}

// An unsigned number that orders and compares as the cell does. Not for Text.
template <typename T>
auto OrderedBits(T cell) {
  if constexpr (std::same_as<T, Entity>) {
    return cell.bits();
  } else if constexpr (std::same_as<T, Bool>) {
    return cell;
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr Bits kSign = Bits{1} << (8 * sizeof(T) - 1);
    if constexpr (std::integral<T>) {
      return static_cast<Bits>(static_cast<Bits>(cell) ^ kSign);
    } else {
      const auto bits = std::bit_cast<Bits>(cell + T{0});  // adding 0 turns -0 into 0
      const Bits ordered = (bits & kSign) != 0 ? ~bits : bits | kSign;
      return cell != cell ? std::numeric_limits<Bits>::max() : ordered;
    }
  }
}

// Spreads every bit of `bits` over the result.
inline std::uint64_t MixBits(std::uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0x9E37'79B9'7F4A'7C15;
  bits = (bits ^ bits >> 29) * 0xBF58'476D'1CE4'E5B9;
  return bits ^ bits >> 32;
}

// Equal cells hash alike. The hash may differ between runs, so it must never order a result.
template <typename T>
std::uint64_t HashCell(const T& cell) {
  if constexpr (std::same_as<T, Text>) {
    if (cell.is_inline()) return MixBits(MixBits(cell.word(0)) + cell.word(1));
    CheckInterruptIfLong(cell);
    return std::hash<std::string_view>()(cell.view());
  } else {
    return MixBits(OrderedBits(cell));
  }
}

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_CELL_H_
