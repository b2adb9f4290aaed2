// The operators and functions of vectors: rows of two to four numbers, taken by position. Each is
// written out leaf by leaf, just as a user would write it, and so has the same types and bits.
#ifndef ENTABLE_PLANNER_BIND_VECTORS_H_
#define ENTABLE_PLANNER_BIND_VECTORS_H_

#include <span>
#include <string_view>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

// Fails unless `value` is one.
void RequireVector(const ExprPtr& value, std::string_view what);

// One of `left` and `right` is a row.
ExprPtr ApplyToVectors(Scope& scope, ast::BinaryOp op, ExprPtr left, ExprPtr right, Span span);
ExprPtr MakeLength(Binding& binding, const ExprPtr& vector, Span span);
// `args` are two vectors and a number.
ExprPtr MakeLerp(Scope& scope, std::span<ExprPtr> args, Span span);
// `args` are a number or a vector, and the low and the high end of its range.
ExprPtr MakeWrapped(Scope& scope, std::span<ExprPtr> args, Span span);

// These take the arguments of their function, as many as it has.
ExprPtr MakeCross(Scope& scope, std::span<ExprPtr> args, Span span);
ExprPtr MakeDistance(Scope& scope, std::span<ExprPtr> args, Span span);
ExprPtr MakeTorusDistance(Scope& scope, std::span<ExprPtr> args, Span span);
ExprPtr MakeDot(Scope& scope, std::span<ExprPtr> args, Span span);
ExprPtr MakeNormalized(Scope& scope, std::span<ExprPtr> args, Span span);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_VECTORS_H_
