// The rows of a TOP DOWN update by depth: first those whose parent is not among them, then their
// children, and so on. Rows of one level keep their order. Making it is linear.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_LEVEL_ORDER_H_
#define ENTABLE_ENGINE_EXEC_WRITE_LEVEL_ORDER_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "common/failure.h"
#include "common/memory.h"
#include "common/vector.h"

namespace entable::internal {

class LevelOrder {
 public:
  // Makes the order again, unless the ids and their parents are the same as last time. Fails if
  // they have a cycle. REQUIRES: the ids are distinct.
  void Refresh(std::span<const Entity> ids, const Vector& parents, Span span);

  // Each of these is by place in the order.
  std::span<const std::uint32_t> rows() const { return rows_; }
  std::span<const Entity> ids() const { return ordered_ids_; }
  std::span<const std::uint32_t> places_of_parents() const { return places_of_parents_; }
  std::span<const std::uint32_t> level_ends() const { return level_ends_; }
  std::size_t bytes() const;

 private:
  bool IsFor(std::span<const Entity> ids, const Vector& parents) const;
  Array<std::uint32_t> FindRowsOfParents() const;
  Array<std::uint32_t> FindDepths(std::span<const std::uint32_t> rows_of_parents, Span span) const;

  Array<Entity> ids_;
  Array<Entity> parents_;  // Entity{} for NULL
  Array<std::uint32_t> rows_;
  Array<Entity> ordered_ids_;
  Array<std::uint32_t> places_of_parents_;
  Array<std::uint32_t> level_ends_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_LEVEL_ORDER_H_
