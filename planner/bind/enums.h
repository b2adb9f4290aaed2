// Enums. A plan computes with their codes, in INTs that carry Expr::enumeration, and turns one into
// its label only where a text is needed: in a result, or for a function of texts.
#ifndef ENTABLE_PLANNER_BIND_ENUMS_H_
#define ENTABLE_PLANNER_BIND_ENUMS_H_

#include <span>
#include <string>
#include <string_view>

#include "planner/bind/binding.h"
#include "planner/bind/types.h"

namespace entable::internal::binder {

// A copy of `expr` that is of `enumeration`; `expr` itself if it is already.
ExprPtr Tagged(ExprPtr expr, const UserTypePtr& enumeration);
// The label of an enum. Any other value stays as it is.
ExprPtr AsLabel(Binding& binding, ExprPtr expr);
// `expr` is NULL, a text, an enum, or an integer that counts the labels from 0.
ExprPtr AsCode(Binding& binding, ExprPtr expr, const UserTypePtr& enumeration);
// Of two enums, the one that has all the labels of the other under the same codes; else nullptr.
UserTypePtr WiderEnum(const UserTypePtr& a, const UserTypePtr& b);

// If an enum is among `exprs`, makes them all codes of it, or else all texts.
void UnifyEnums(Binding& binding, std::span<ExprPtr> exprs, Purpose purpose, std::string_view what);
// Readies the arguments of a function. Gives the enum that its result is of, if that is an INT.
UserTypePtr PassEnums(Binding& binding, std::string_view function, std::span<ExprPtr> args);

// "INT" or "Mood", for a message.
std::string DescribeType(const Expr& expr);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_ENUMS_H_
