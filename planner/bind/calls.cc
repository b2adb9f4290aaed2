// Calls of functions and aggregates, and the functions that the binder builds itself.
#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/strings.h"
#include "planner/bind/choices.h"
#include "planner/bind/expressions.h"
#include "planner/bind/grouping.h"
#include "planner/bind/precision.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/bind/vectors.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

void RequireArgumentCount(const ast::Call& call, std::size_t count, Span span) {
  if (call.arguments.size() == count) return;
  Fail(ErrorCode::type_mismatch,
       Concat(call.name.text, " takes ", CountOf(count, "argument"), ", not ",
              call.arguments.size()),
       span);
}

std::vector<ExprPtr> BindArguments(Scope& scope, const ast::Call& call) {
  std::vector<ExprPtr> args;
  args.reserve(call.arguments.size());
  for (const ast::Expr* argument : call.arguments) args.push_back(BindValue(scope, *argument));
  return args;
}

void RequireSingleValues(Binding& binding, std::span<const ExprPtr> args) {
  const auto row = std::ranges::find_if(args, IsRow);
  if (row != args.end()) FailNotSingle(binding, *row);
}

ExprPtr BindCoalesceCall(Scope& scope, const ast::Call& call, Span span) {
  if (call.arguments.empty()) RequireArgumentCount(call, 2, span);
  return BindCoalesce(scope, call.arguments, span);
}

ExprPtr BindIfNull(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 2, span);
  return BindCoalesce(scope, call.arguments, span);
}

ExprPtr BindAlive(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 1, span);
  RequireAllowed(scope, Allowed::kStored, "alive()", span);
  ExprPtr entity =
      Expect(scope.binding, BindExpr(scope, *call.arguments[0]), Type::entity, "alive");
  return MakeExpr(ExprKind::kAlive, Type::boolean, {std::move(entity)}, span);
}

ExprPtr BindCurrentTick(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 0, span);
  RequireAllowed(scope, Allowed::kStored, "current_tick()", span);
  return MakeExpr(ExprKind::kCurrentTick, Type::int64, {}, span);
}

ExprPtr BindHash(Scope& scope, const ast::Call& call, Span span) {
  if (call.arguments.empty()) RequireArgumentCount(call, 1, span);
  std::vector<ExprPtr> hashes;
  for (const ExprPtr& arg : BindArguments(scope, call)) {
    for (const ExprPtr& leaf : Leaves(arg)) {
      RequireComparable(leaf->type, "hash", leaf->span);
      hashes.push_back(Apply(scope.binding, "$hash", span, leaf));
    }
  }
  return hashes.size() == 1 ? hashes[0] : Apply(scope.binding, "$mix", span, std::move(hashes));
}

template <std::size_t kCount, ExprPtr (*kMake)(Scope&, std::span<ExprPtr>, Span)>
ExprPtr BindVectorFunction(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, kCount, span);
  std::array<ExprPtr, kCount> args;
  for (std::size_t i = 0; i < kCount; ++i) args[i] = BindVector(scope, *call.arguments[i]);
  return kMake(scope, args, span);
}

struct SpecialForm {
  std::string_view name;
  ExprPtr (*bind)(Scope& scope, const ast::Call& call, Span span);
};

constexpr auto kSpecialForms = std::to_array<SpecialForm>({
    {"alive", BindAlive},
    {"coalesce", BindCoalesceCall},
    {"cross", BindVectorFunction<2, MakeCross>},
    {"current_tick", BindCurrentTick},
    {"distance", BindVectorFunction<2, MakeDistance>},
    {"dot", BindVectorFunction<2, MakeDot>},
    {"hash", BindHash},
    {"ifnull", BindIfNull},
    {"normalize", BindVectorFunction<1, MakeNormalized>},
});

[[noreturn, gnu::noinline]] void FailUnknownFunction(const Binding& binding,
                                                     const ast::Name& name) {
  std::vector<std::string> names = binding.functions().Names();
  for (const SpecialForm& form : kSpecialForms) names.emplace_back(form.name);
  std::string hint = SameName(name.text, "range") ? "range gives a table: SELECT i FROM range(10)"
                                                  : SuggestName(name.text, names);
  if (hint.empty()) hint = "SELECT * FROM sys.functions lists them all";
  Fail(ErrorCode::unknown_name, Concat("unknown function ", Abbreviate(name.text)), name.span,
       std::move(hint));
}

[[gnu::noinline]] void RequirePlainCall(const ast::Call& call, Span span) {
  if (!call.star && !call.distinct && call.filter == nullptr && call.order_by.empty()) return;
  Fail(ErrorCode::invalid_statement,
       Concat(call.name.text,
              " is not an aggregate, so it takes no *, DISTINCT, ORDER BY or FILTER"),
       span);
}

// Any overload of the function, which tells its name and its kind.
[[gnu::noinline]] const Signature& FindFunction(const Binding& binding, const ast::Name& name) {
  const auto& overloads = binding.functions().Overloads(FoldCase(name.text));
  if (overloads.empty() || name.text[0] == '$') FailUnknownFunction(binding, name);
  return *overloads[0];
}

// The host's function that hides the built-in one of this name; nullptr if there is none.
[[gnu::noinline]] const Signature* FindHidingFunction(const Binding& binding,
                                                      const ast::Name& name) {
  const auto& overloads = binding.functions().Overloads(Concat(kHidingPrefix, FoldCase(name.text)));
  return overloads.empty() ? nullptr : overloads[0];
}

// Whether the type in which a function takes these two numbers could make them equal.
bool MayRoundTogether(const Binding& binding, std::span<const ExprPtr> args) {
  if (args.size() != 2 || !IsNumeric(args[0]->type) || !IsNumeric(args[1]->type) ||
      IsInteger(args[0]->type) == IsInteger(args[1]->type)) {
    return false;
  }
  return !ComparesExactlyAs(StaysFloat(binding, args) ? Type::float32 : Type::float64, *args[0],
                            *args[1]);
}

[[gnu::noinline]] ExprPtr MakeExactNullIf(Binding& binding, std::span<const ExprPtr> args,
                                          Span span) {
  SharedOperands shared(binding);
  const ExprPtr value = shared.Share(args[0]);
  return shared.Wrap(MakeExpr(
      ExprKind::kCase, value->type,
      {Compare(binding, "=", span, value, args[1]), MakeConstant({}, value->type), value}, span));
}

[[gnu::noinline]] ExprPtr BindScalarCall(Scope& scope, const ast::Call& call, std::string_view name,
                                         Span span) {
  std::vector<ExprPtr> args = BindArguments(scope, call);
  if (name == "length" && args.size() == 1 && IsRow(args[0]))
    return MakeLength(scope.binding, args[0], span);
  if (name == "lerp" && args.size() == 3 && std::ranges::any_of(args, IsRow))
    return MakeLerp(scope, args, span);
  RequireSingleValues(scope.binding, args);
  if (name == "concat" || name == "concat_ws") {
    for (ExprPtr& arg : args) arg = Convert(scope.binding, std::move(arg), Type::text);
  }
  if (name == "nullif" && MayRoundTogether(scope.binding, args)) {
    return MakeExactNullIf(scope.binding, args, span);
  }
  ExprPtr bound = Apply(scope.binding, name, span, std::move(args));
  if (bound->function != nullptr && bound->function->is_volatile) {
    RequireAllowed(scope, Allowed::kStored, name, span);
  }
  return bound;
}

[[gnu::noinline]] void CheckAggregateForm(const ast::Call& call, std::string_view name, Span span) {
  if (call.star && name != "count") {
    Fail(ErrorCode::invalid_statement, Concat(name, " needs a value, not *"), span);
  }
  if (!call.star && call.arguments.empty()) {
    Fail(ErrorCode::type_mismatch, Concat(name, " needs an argument"), span,
         name == "count" ? "count(*) counts rows" : "");
  }
  if (name == "arg_min" || name == "arg_max") RequireArgumentCount(call, 2, span);
  if ((name == "min" || name == "max") && call.arguments.size() > 1) {
    Fail(ErrorCode::type_mismatch, Concat(name, " is an aggregate, and takes one argument"), span,
         Concat("did you mean ", name == "min" ? "least" : "greatest", "?"));
  }
}

// One call for each leaf of the first argument.
[[gnu::noinline]] ExprPtr AggregateLeaves(Scope& scope, std::string_view name, AggregateCall& call,
                                          std::vector<OrderKey>& order, std::size_t first_shared) {
  const ExprPtr row = call.args[0];
  if (name == "sum" || name == "avg") {
    RequireVector(row, name);
  } else if (name != "arg_min" && name != "arg_max") {
    FailNotSingle(scope.binding, row);
  }
  if (call.distinct) FailNotSingle(scope.binding, row);
  const auto share = [&](ExprPtr& operand) {
    operand = ShareAmongLeaves(scope, std::move(operand), row->args.size());
  };
  std::for_each(call.args.begin() + 1, call.args.end(), share);
  if (call.filter != nullptr) share(call.filter);
  for (OrderKey& key : order) share(key.expr);
  ShareWithAggregates(scope, first_shared, call.span);
  std::vector<ExprPtr> leaves;
  for (const ExprPtr& leaf : row->args) {
    AggregateCall own = call;
    std::vector<OrderKey> own_order = order;
    own.args[0] = leaf;
    leaves.push_back(RegisterAggregate(scope, name, own, own_order));
  }
  return MakeRowLike(scope.binding, std::move(leaves), call.span, {&row, 1});
}

[[gnu::noinline]] ExprPtr BindAggregateCall(Scope& scope, const ast::Call& call,
                                            std::string_view name, Span span) {
  CheckAggregateForm(call, name, span);
  const std::size_t first_shared = scope.shared.size();
  AggregateCall bound = {
      .args = BindArguments(scope, call), .distinct = call.distinct, .span = span};
  if (name == "arg_min" || name == "arg_max") {
    const ExprPtr key = std::move(bound.args[1]);
    bound.args.pop_back();
    bound.args.insert(bound.args.end(), Leaves(key).begin(), Leaves(key).end());
  }
  if (call.filter != nullptr) {
    bound.filter = Expect(scope.binding, BindExpr(scope, *call.filter), Type::boolean, "FILTER");
  }
  std::vector<OrderKey> order;
  for (const ast::OrderItem& item : call.order_by) {
    for (ExprPtr& leaf : BindRow(scope, *item.expr))
      order.push_back(MakeOrderKey(item, std::move(leaf)));
  }
  if (!bound.args.empty()) {
    RequireSingleValues(scope.binding, std::span(bound.args).subspan(1));
    if (IsRow(bound.args[0])) return AggregateLeaves(scope, name, bound, order, first_shared);
  }
  ShareWithAggregates(scope, first_shared, span);
  return RegisterAggregate(scope, name, bound, order);
}

}  // namespace

[[gnu::noinline]] ExprPtr BindCall(Scope& scope, const ast::Call& call, Span span) {
  const Signature* hiding = FindHidingFunction(scope.binding, call.name);
  for (const SpecialForm& form : kSpecialForms) {
    if (hiding != nullptr || !SameName(form.name, call.name.text)) continue;
    RequirePlainCall(call, span);
    return form.bind(scope, call, span);
  }
  const Signature& function = hiding != nullptr ? *hiding : FindFunction(scope.binding, call.name);
  if (function.is_aggregate) return BindAggregateCall(scope, call, function.name, span);
  RequirePlainCall(call, span);
  return BindScalarCall(scope, call, function.name, span);
}

}  // namespace entable::internal::binder
