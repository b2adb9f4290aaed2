// Both methods allow any pair to be tried, so trying all is right. The planner chooses neither yet.
#include "engine/exec/operators/operators.h"

namespace entable::internal {

OperatorPtr MakeSpatialJoin(const Plan& plan, const Join& node, const Scope& scope) {
  return MakeHashJoin(plan, node, scope);
}

OperatorPtr MakeNearestJoin(const Plan& plan, const Join& node, const Scope& scope) {
  return MakeHashJoin(plan, node, scope);
}

}  // namespace entable::internal
