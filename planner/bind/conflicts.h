// ON CONFLICT.
#ifndef ENTABLE_PLANNER_BIND_CONFLICTS_H_
#define ENTABLE_PLANNER_BIND_CONFLICTS_H_

#include "planner/bind/scope.h"

namespace entable::internal::binder {

// Sets `write.on_conflict`. The one source of `scope` has the name of the insert's target.
void BindOnConflict(Scope& scope, const ast::OnConflict& clause, const Members& members,
                    Write& write);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_CONFLICTS_H_
