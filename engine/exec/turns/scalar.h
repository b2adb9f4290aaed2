// One value, small enough to travel in two registers. Its type is known from the context.
//
// An INT is held as the BIGINT of its value, so widening it costs nothing. A text is the address of
// its cell, which someone else keeps.
#ifndef ENTABLE_ENGINE_EXEC_TURNS_SCALAR_H_
#define ENTABLE_ENGINE_EXEC_TURNS_SCALAR_H_

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#include "common/cell.h"
#include "common/vector.h"

namespace entable::internal {

static_assert(std::endian::native == std::endian::little, "a narrow cell is the start of its word");

struct Scalar {
  template <typename T>
  static Scalar Of(const T& cell) {
    if constexpr (std::same_as<T, Text>) {
      return {reinterpret_cast<std::uintptr_t>(&cell), false};
    } else if constexpr (std::same_as<T, float>) {
      return {std::bit_cast<std::uint32_t>(cell), false};
    } else if constexpr (std::integral<T>) {
      return {static_cast<std::uint64_t>(static_cast<std::int64_t>(cell)), false};
    } else {
      return {std::bit_cast<std::uint64_t>(cell), false};
    }
  }
  static Scalar At(Type type, const void* cell) {
    return VisitCell(type, [&]<typename T>(T) { return Of(*static_cast<const T*>(cell)); });
  }
  static Scalar At(const Vector& values, std::size_t row) {
    return values.is_null(row) ? Scalar() : At(values.type, values.From(row).data);
  }

  template <typename T>
  decltype(auto) as() const {
    if constexpr (std::same_as<T, Text>) {
      return *reinterpret_cast<const Text*>(bits);  // NOLINT(performance-no-int-to-ptr)
    } else if constexpr (std::same_as<T, float>) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    } else if constexpr (std::integral<T>) {
      return static_cast<T>(bits);
    } else {
      return std::bit_cast<T>(bits);
    }
  }
  // Of a BOOL.
  bool is_true() const { return !is_null && bits != 0; }
  // REQUIRES: it is not NULL.
  const void* cell(Type type) const {
    return HasTextCells(type) ? static_cast<const void*>(&as<Text>()) : &bits;
  }
  // One row, good while this is.
  Vector view(Type type) const {
    return is_null ? NullVector(type) : Vector{cell(type), nullptr, type};
  }

  std::uint64_t bits = 0;
  // 0 or 1. A narrower flag would stall the loads that copy it.
  std::uint64_t is_null = 1;
};

// These take values that are not NULL.
inline bool AreEqual(Type type, Scalar a, Scalar b) {
  return VisitCell(type, [&]<typename T>(T) { return CellEqual<T>(a.as<T>(), b.as<T>()); });
}
inline bool IsLess(Type type, Scalar a, Scalar b) {
  return VisitCell(type, [&]<typename T>(T) { return CellLess<T>(a.as<T>(), b.as<T>()); });
}
inline std::uint64_t HashOf(Type type, Scalar value) {
  return VisitCell(type, [&]<typename T>(T) { return HashCell<T>(value.as<T>()); });
}
inline double AsDouble(Type type, Scalar number) {
  if (type == Type::float64) return number.as<double>();
  return type == Type::float32 ? number.as<float>()
                               : static_cast<double>(number.as<std::int64_t>());
}

// The same value, with any text copied into `arena`.
inline Scalar Keep(Type type, Scalar value, TextArena& arena) {
  if (value.is_null || !HasTextCells(type)) return value;
  std::size_t room = sizeof(Text) + alignof(Text);
  void* place = arena.Allocate(room);
  return Scalar::Of(*new (std::align(alignof(Text), sizeof(Text), place, room))
                        Text(arena.Copy(value.as<Text>())));
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_TURNS_SCALAR_H_
