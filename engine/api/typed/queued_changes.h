// The typed changes that wait for a loop to end.
#ifndef ENTABLE_ENGINE_API_TYPED_QUEUED_CHANGES_H_
#define ENTABLE_ENGINE_API_TYPED_QUEUED_CHANGES_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "engine/api/typed/row_change.h"

namespace entable::internal {

class QueuedChanges {
 public:
  explicit QueuedChanges(Session& session) : session_(session) {}

  // Copies the cells. A spawn or a clone creates its entity at once, with no components, so as to
  // return it.
  Entity Push(RowChange change);
  // Makes them in order, but for those whose entity has died. One that fails does not stop the
  // others; the first failure is thrown at the end.
  void Apply();
  // Destroys the entities that were spawned.
  void Abandon();

 private:
  struct Queued {
    RowChange change;
    std::size_t first_cell;
  };

  void CopyCells(const RowChange& change);
  void ApplyOne(const Queued& queued);
  // Leaves it alive if destroying it would set off a delete rule.
  void UndoSpawn(Entity id);

  Session& session_;
  std::vector<Queued> queue_;
  std::vector<const void*> cells_;
  // What the cells point to.
  std::deque<std::uint64_t> numbers_;
  std::deque<std::string> texts_;
  std::deque<std::string_view> views_;
  std::list<Value> objects_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_QUEUED_CHANGES_H_
