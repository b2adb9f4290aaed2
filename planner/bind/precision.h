// Where a float would lose the digits of an integer, or of a random draw.
//
// These look only at what is known before a statement runs: constants, and the sizes of types.
#ifndef ENTABLE_PLANNER_BIND_PRECISION_H_
#define ENTABLE_PLANNER_BIND_PRECISION_H_

#include <span>
#include <string_view>

#include "planner/bind/binding.h"

namespace entable::internal::binder {

// Whether `expr` is an integer made of constants, and beyond 2^24.
bool IsLargeIntegerConstant(const Expr& expr);
// False only for an integer that may change when it is cast to the float `type`.
bool FitsExactly(const Expr& expr, Type type);
// Whether `a` and `b`, cast to `type`, compare as they themselves do.
bool ComparesExactlyAs(Type type, const Expr& a, const Expr& b);

// Warns if the operator `name` asks more of random() than its 24 bits.
void WarnOfCoarseRandom(Binding& binding, std::string_view name, std::span<const ExprPtr> args);

// `value` as it is computed for an integer field: operations between an integer and a FLOAT, and
// all that depends on them, are in DOUBLE. Conditions stay as they are. Only FLOAT changes type.
ExprPtr WidenForInteger(Binding& binding, const ExprPtr& value);
// The same in place, for a column of a select list that nothing reads yet. Its type may change.
void WidenForInteger(Binding& binding, Plan& query, ColumnId column);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_PRECISION_H_
