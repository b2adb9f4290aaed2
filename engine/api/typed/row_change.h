// One typed call that changes one entity.
#ifndef ENTABLE_ENGINE_API_TYPED_ROW_CHANGE_H_
#define ENTABLE_ENGINE_API_TYPED_ROW_CHANGE_H_

#include "engine/api/typed/mapping.h"
#include "engine/api/typed/typed_state.h"
#include "engine/session/session.h"
#include "entable/detail/calls.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

struct RowChange {
  RowCall call;
  Entity id;                         // none for kSpawn
  detail::TypeList* list = nullptr;  // none for kDestroy
  // As entable/detail/calls.h describes them. None for kRemove and kDestroy.
  const void* const* members = nullptr;
};

[[noreturn]] void FailDeadEntity(Entity id);
// Says that the entity is dead, or else that it lacks the list's one component.
[[noreturn, gnu::noinline]] void FailLacking(const State& state, Entity id,
                                             const detail::TypeList& list);

// The step itself, for any call but kDestroy. Returns the entity.
inline Entity WriteRow(WriteTransaction& transaction, const Mapping& mapping,
                       const RowChange& change, RowCells cells) {
  ChangePlan& plan = mapping.PlanOf(change.call, transaction.state());
  if (change.call == RowCall::kSpawn) return transaction.InsertRow(plan, cells);
  if (!transaction.UpdateRow(plan, change.id, cells))
    FailLacking(transaction.state(), change.id, *change.list);
  return change.id;
}

// That in a transaction, with all that may come before and after it: creating components, making
// the cells of texts and objects, and verifying checks. The caller holds the session.
Entity ApplyRowChange(Session& session, const RowChange& change);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_ROW_CHANGE_H_
