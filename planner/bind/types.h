// Which types meet in which, and the casts that take them there.
//
// Numbers widen, a NULL fits anywhere, and a literal text may be an ENTITY or a label. A literal,
// here, is any expression of only literals and parameters: it is FLOAT beside a FLOAT, unless it is
// an integer beyond 2^24. Nothing else changes type unasked. Integers and floats compare exactly.
#ifndef ENTABLE_PLANNER_BIND_TYPES_H_
#define ENTABLE_PLANNER_BIND_TYPES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "planner/bind/binding.h"

namespace entable::internal::binder {

bool IsLiteral(const Binding& binding, const ExprPtr& expr);

// `expr` as `type`, by any cast that exists. A plain literal is converted at once if it fits.
ExprPtr Convert(Binding& binding, ExprPtr expr, Type type);
// CAST(expr AS the type of `field`).
ExprPtr CastExplicitly(Binding& binding, ExprPtr expr, const Field& field, Span span);
// `expr` as the `type` that `what` needs, if it gets there unasked.
ExprPtr Expect(Binding& binding, ExprPtr expr, Type type, std::string_view what);
// `expr` as it is stored in `field`: any number fits a numeric one, subject to its range.
ExprPtr ConvertForStore(Binding& binding, ExprPtr expr, const Field& field,
                        bool is_literal = false);

// Fails for OBJECT, which has no order and no equality. `what` names the construct that needs them.
void RequireComparable(Type type, std::string_view what, Span span);

// The narrowest type that both widen to.
std::optional<Type> WiderType(Type a, Type b);

enum class Purpose : std::uint8_t { kValue, kComparison };

// Converts all of `exprs` to one type and gives it. For kValue that is Type::null if all of theirs
// are. `what` names the construct in an error.
Type Unify(Binding& binding, std::span<ExprPtr> exprs, Purpose purpose, std::string_view what);
// Whether Unify for a comparison keeps the way in which exprs[0] compares with each of the others.
bool UnifiesExactly(const Binding& binding, std::span<const ExprPtr> exprs, std::string_view what);
// Replaces `exprs` by values of one type, which it gives, so that the first equals another just if
// it did. Unless UnifiesExactly, the others must not hold both integers and floats.
Type UnifyForEquality(Binding& binding, std::span<ExprPtr> exprs, std::string_view what);
// Whether one of `exprs` is FLOAT, none but literals is DOUBLE, and none is a large constant.
bool StaysFloat(const Binding& binding, std::span<const ExprPtr> exprs);

struct Overload {
  const Signature* function = nullptr;
  // Untyped NULLs leave the type of the result open, and the result NULL.
  bool is_open = false;
  UserTypePtr enumeration;  // of the result
};

// Chooses among the overloads of `name`, and converts `args` to fit.
Overload ResolveOverload(Binding& binding, std::string_view name, std::vector<ExprPtr>& args,
                         Span span);
// A call of a scalar function or an operator.
ExprPtr Apply(Binding& binding, std::string_view name, Span span, std::vector<ExprPtr> args);
ExprPtr Apply(Binding& binding, std::string_view name, Span span, ExprPtr arg);
ExprPtr Apply(Binding& binding, std::string_view name, Span span, ExprPtr left, ExprPtr right);
ExprPtr Compare(Binding& binding, std::string_view name, Span span, ExprPtr left, ExprPtr right);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_TYPES_H_
