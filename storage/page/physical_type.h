// How the cells of a column lie in memory, which is all that copying, comparing or freeing them
// needs to know. Several SQL types may share one.
#ifndef ENTABLE_STORAGE_PAGE_PHYSICAL_TYPE_H_
#define ENTABLE_STORAGE_PAGE_PHYSICAL_TYPE_H_

#include <concepts>
#include <cstdint>
#include <cstring>

#include "common/assert.h"
#include "common/cell.h"
#include "common/text.h"

namespace entable::internal {

enum class PhysicalType : std::uint8_t {
  // Equal when their bits are.
  kBits8,
  kBits32,
  kBits64,
  // Equal as CellEqual says.
  kFloat32,
  kFloat64,
  // A Text, which holds a reference to what it points at (storage/page/stored_text.h).
  kHandle,
  // A struct of storage's own, of any size.
  kRecord,
};

constexpr PhysicalType PhysicalTypeOf(Type type) {
  switch (type) {
    case Type::null:
    case Type::boolean:
      break;
    case Type::int32:
      return PhysicalType::kBits32;
    case Type::int64:
    case Type::entity:
      return PhysicalType::kBits64;
    case Type::float32:
      return PhysicalType::kFloat32;
    case Type::float64:
      return PhysicalType::kFloat64;
    case Type::text:
    case Type::object:
    case Type::blob:
      return PhysicalType::kHandle;
  }
  return PhysicalType::kBits8;
}

// Calls `visit` with a zero cell of that type. Copy the cells with memcpy, as their SQL type may
// differ.
template <typename Visitor>
decltype(auto) VisitPhysical(PhysicalType type, Visitor&& visit) {
  ENTABLE_ASSERT(type != PhysicalType::kRecord);
  switch (type) {
    case PhysicalType::kBits32:
      return visit(std::uint32_t{});
    case PhysicalType::kBits64:
      return visit(std::uint64_t{});
    case PhysicalType::kFloat32:
      return visit(float{});
    case PhysicalType::kFloat64:
      return visit(double{});
    case PhysicalType::kHandle:
      return visit(Text{});
    default:
      return visit(std::uint8_t{});
  }
}

// Unlike CellEqual, it is never interrupted.
template <typename T>
bool AreSameCell(const void* a, const void* b) {
  T first;
  T second;
  std::memcpy(static_cast<void*>(&first), a, sizeof(T));
  std::memcpy(static_cast<void*>(&second), b, sizeof(T));
  if constexpr (std::floating_point<T>) return CellEqual(first, second);
  return first == second;
}
inline bool AreSameCell(PhysicalType type, const void* a, const void* b) {
  return VisitPhysical(type, [&]<typename T>(T) { return AreSameCell<T>(a, b); });
}

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_PHYSICAL_TYPE_H_
