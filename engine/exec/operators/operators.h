// The operator of each kind of plan node. The plan and the scope must outlive it.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_OPERATORS_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_OPERATORS_H_

#include "engine/exec/operator.h"
#include "planner/plan.h"

namespace entable::internal {

OperatorPtr MakeOperator(const Plan& plan, const Scan& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const Values& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const Range& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const ExternalScan& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const CteScan& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const Filter& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const Project& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const Limit& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const Aggregate& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const Sort& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const Window& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const SetOperation& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const With& node, const Scope& scope);
OperatorPtr MakeOperator(const Plan& plan, const Recursion& node, const Scope& scope);

OperatorPtr MakeHashJoin(const Plan& plan, const Join& node, const Scope& scope);
OperatorPtr MakeEntityLookupJoin(const Plan& plan, const Join& node, const Scope& scope);
OperatorPtr MakeLateralJoin(const Plan& plan, const Join& node, const Scope& scope);
OperatorPtr MakeSpatialJoin(const Plan& plan, const Join& node, const Scope& scope);
OperatorPtr MakeNearestJoin(const Plan& plan, const Join& node, const Scope& scope);

// The operator of `plan`, giving `columns` of its output in that order.
OperatorPtr BuildOperatorGiving(const Plan& plan, std::span<const ColumnId> columns,
                                const Scope& scope);
// Keeps the rows that `source`, the operator of `plan`, makes of each page among the partials.
OperatorPtr RememberPages(const Plan& plan, OperatorPtr source, const Scope& scope);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_OPERATORS_H_
