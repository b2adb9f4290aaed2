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
  // The rows come a batch at a time. The order is made again only if the ids or their parents are
  // not those of last time, and Finish fails if they have a cycle. REQUIRES: the ids are distinct.
  void Start() { size_ = 0; }
  void Add(std::span<const Entity> ids, const Vector& parents);
  void Finish(Span span);

  // These are by row. A NULL parent is Entity{}.
  std::span<const Entity> ids() const { return ids_; }
  std::span<const Entity> parents() const { return parents_; }
  // These are by place in the order.
  std::span<const std::uint32_t> rows() const { return rows_; }
  std::span<const Entity> ordered_ids() const { return ordered_ids_; }
  std::span<const std::uint32_t> rows_of_parents() const { return rows_of_parents_; }
  std::span<const std::uint32_t> level_ends() const { return level_ends_; }
  std::size_t bytes() const;

 private:
  void Keep(std::span<const Entity> batch, Array<Entity>& all);
  Array<std::uint32_t> FindRowsOfParents() const;
  Array<std::uint32_t> FindDepths(std::span<const std::uint32_t> rows_of_parents, Span span) const;

  std::size_t size_ = 0;
  bool is_stale_ = true;
  Array<Entity> ids_;
  Array<Entity> parents_;
  Array<Entity> batch_;
  Array<std::uint32_t> rows_;
  Array<Entity> ordered_ids_;
  Array<std::uint32_t> rows_of_parents_;
  Array<std::uint32_t> level_ends_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_LEVEL_ORDER_H_
