#include "planner/bind/functions.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/strings.h"
#include "planner/bind/calls.h"
#include "planner/bind/expressions.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/bind/writes.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

bool IsTyped(const TypeMember& parameter) { return !parameter.type.empty(); }

// As it would be stored in a field of the parameter's type.
ExprPtr ConvertArgument(Binding& binding, const TypeMember& parameter, const ExprPtr& value) {
  if (!IsTyped(parameter)) return value;
  const std::vector<Field> fields = LeavesOf(binding.catalog(), parameter.name, parameter.type);
  const bool is_null = !IsRow(value) && value->type == Type::null;
  if (!is_null) RequireLeafCount(parameter.name, fields.size(), Leaves(value).size(), value->span);
  std::vector<ExprPtr> leaves;
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    leaves.push_back(ConvertForStore(binding, Leaves(value)[is_null ? 0 : i], fields[i]));
    if (fields[i].composite.empty()) return leaves[0];
    names.push_back(binding.Keep(fields[i].name.substr(parameter.name.size() + 1)));
  }
  return MakeRow(binding, std::move(leaves), value->span, std::move(names));
}

// The body sees the world, and of its caller nothing but the arguments.
ExprPtr BindBody(Scope& caller, const Function& function, std::span<const ExprPtr> args,
                 const ast::Expr& body) {
  Binding& binding = caller.binding;
  if (std::ranges::count(binding.open_functions, &function) != 0) {
    Fail(ErrorCode::invalid_statement, Concat("function ", function.name, " calls itself"),
         body.span, "a function cannot recurse; use WITH RECURSIVE");
  }
  ValueList parameters(binding);
  for (std::size_t i = 0; i < args.size(); ++i) {
    const TypeMember& parameter = function.parameters[i];
    parameters.Add(parameter.name,
                   ShareValue(caller, ConvertArgument(binding, parameter, args[i])));
  }
  const bool caller_is_stricter = caller.clause.allowed > Allowed::kSubqueries;
  Scope scope(binding, nullptr, caller_is_stricter ? caller.clause : Clause{"a function"});
  scope.outer = nullptr;
  scope.values = &parameters;
  binding.Nest(body.span);
  binding.open_functions.push_back(&function);
  WithClause* const with = std::exchange(binding.with, nullptr);
  ExprPtr value = BindValue(scope, body);
  binding.with = with;
  binding.open_functions.pop_back();
  binding.Unnest();
  std::ranges::move(scope.shared, std::back_inserter(caller.shared));
  return value;
}

}  // namespace

[[gnu::noinline]] ExprPtr BindStoredCall(Scope& scope, const Function& function,
                                         const ast::Call& call, Span span) {
  RequireArgumentCount(call, function.parameters.size(), span);
  const std::vector<ExprPtr> args = BindArguments(scope, call);
  ExprPtr value;
  scope.binding.InFunction(function, span, [&](const ast::Expr& body) {
    value = BindBody(scope, function, args, body);
  });
  return value;
}

// An untyped parameter may be a number or a vector, so a body that fits neither is left to its
// calls.
void CheckFunctionBody(Binding& binding, const Function& function, const ast::Expr& body) {
  Scope caller(binding, nullptr, {"a function"});
  const std::vector<ExprPtr> nulls(function.parameters.size(), MakeConstant({}, Type::null));
  try {
    BindBody(caller, function, nulls, body);
  } catch (const Failure& failure) {
    if (failure.code != ErrorCode::type_mismatch ||
        std::ranges::all_of(function.parameters, IsTyped)) {
      throw;
    }
  }
}

}  // namespace entable::internal::binder
