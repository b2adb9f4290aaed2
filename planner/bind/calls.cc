// Calls of functions and aggregates, and the functions that the binder builds itself.
#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/strings.h"
#include "planner/bind/expressions.h"
#include "planner/bind/grouping.h"
#include "planner/bind/precision.h"
#include "planner/bind/types.h"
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
  for (const ast::Expr* argument : call.arguments) args.push_back(BindExpr(scope, *argument));
  return args;
}

ExprPtr BindCoalesce(Scope& scope, const ast::Call& call, Span span) {
  if (call.arguments.empty()) RequireArgumentCount(call, 2, span);
  std::vector<ExprPtr> args = BindArguments(scope, call);
  const Type type = Unify(scope.binding, args, Purpose::kValue, "coalesce");
  if (args.size() == 1 || type == Type::null) return args[0];
  return MakeExpr(ExprKind::kCoalesce, type, std::move(args), span);
}

ExprPtr BindIfNull(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 2, span);
  return BindCoalesce(scope, call, span);
}

ExprPtr BindAlive(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 1, span);
  RequireAllowed(scope, Allowed::kStored, "alive()", span);
  std::vector<ExprPtr> args = BindArguments(scope, call);
  args[0] = Expect(scope.binding, std::move(args[0]), Type::entity, "alive");
  return MakeExpr(ExprKind::kAlive, Type::boolean, std::move(args), span);
}

ExprPtr BindCurrentTick(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 0, span);
  RequireAllowed(scope, Allowed::kStored, "current_tick()", span);
  return MakeExpr(ExprKind::kCurrentTick, Type::int64, {}, span);
}

[[noreturn, gnu::noinline]] void FailNotAPoint(Span span) {
  Fail(ErrorCode::type_mismatch, "distance needs points of two or three numbers", span,
       "give a component of two or three numeric fields, such as a.Position, or a tuple: (x, y)");
}

std::vector<ExprPtr> BindPoint(Scope& scope, const ast::Expr& point, SharedOperands& shared) {
  Binding& binding = scope.binding;
  std::vector<ExprPtr> axes;
  if (const auto* name = std::get_if<ast::ColumnRef>(&point.node)) {
    const bool is_field =
        name->parts.size() == 3 ||
        (name->parts.size() == 1 && !binding.catalog().HasName(name->parts[0].text) &&
         FindColumn(scope, 0, scope.sources.size(), name->parts[0]));
    if (!is_field) axes = ResolveComponent(scope, name->parts, point.span);
  } else if (const auto* follow = std::get_if<ast::Follow>(&point.node);
             follow != nullptr && follow->field.empty()) {
    const ExprPtr reference = shared.ShareUnlessSmall(BindReference(scope, *follow));
    const Component& component = FollowedComponent(binding, *follow);
    for (std::uint32_t i = 0; i < component.fields.size(); ++i) {
      axes.push_back(MakeFollow(binding, reference, component, i, binding.Place(point.span)));
    }
  } else {
    axes = BindRow(scope, point);
  }
  const auto is_number = [](const ExprPtr& e) {
    return IsNumeric(e->type) || e->type == Type::null;
  };
  if (axes.size() < 2 || axes.size() > 3 || !std::ranges::all_of(axes, is_number)) {
    FailNotAPoint(point.span);
  }
  return axes;
}

[[gnu::noinline]] ExprPtr MakeDistance(Binding& binding, std::vector<ExprPtr>& axes,
                                       const std::vector<ExprPtr>& to, Span span) {
  const std::size_t count = axes.size();
  if (to.size() != count) {
    Fail(ErrorCode::type_mismatch,
         Concat("distance cannot compare a point of ", count, " numbers with one of ", to.size()),
         span, "write one of them as a tuple, such as (x, y, 0)");
  }
  axes.insert(axes.end(), to.begin(), to.end());
  const Type type = StaysFloat(binding, axes) ? Type::float32 : Type::float64;
  for (ExprPtr& axis : axes) axis = Convert(binding, std::move(axis), type);
  ExprPtr sum;
  for (std::size_t i = 0; i < count; ++i) {
    SharedOperands shared(binding);
    const ExprPtr gap =
        shared.ShareUnlessSmall(Apply(binding, "-", span, axes[i], axes[count + i]));
    ExprPtr square = shared.Wrap(Apply(binding, "*", span, gap, gap));
    sum = i == 0 ? std::move(square) : Apply(binding, "+", span, std::move(sum), std::move(square));
  }
  return Apply(binding, "sqrt", span, std::move(sum));
}

ExprPtr BindDistance(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 2, span);
  SharedOperands shared(scope.binding);
  std::vector<ExprPtr> from = BindPoint(scope, *call.arguments[0], shared);
  const std::vector<ExprPtr> to = BindPoint(scope, *call.arguments[1], shared);
  return shared.Wrap(MakeDistance(scope.binding, from, to, span));
}

struct SpecialForm {
  std::string_view name;
  ExprPtr (*bind)(Scope& scope, const ast::Call& call, Span span);
};

constexpr auto kSpecialForms = std::to_array<SpecialForm>({
    {"alive", BindAlive},
    {"coalesce", BindCoalesce},
    {"current_tick", BindCurrentTick},
    {"distance", BindDistance},
    {"ifnull", BindIfNull},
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

[[gnu::noinline]] ExprPtr BindAggregateCall(Scope& scope, const ast::Call& call,
                                            std::string_view name, Span span) {
  CheckAggregateForm(call, name, span);
  AggregateCall bound = {.distinct = call.distinct, .span = span};
  if (name == "arg_min" || name == "arg_max") {
    ExprPtr value = BindExpr(scope, *call.arguments[0]);
    bound.args = BindRow(scope, *call.arguments[1]);
    bound.args.insert(bound.args.begin(), std::move(value));
  } else {
    bound.args = BindArguments(scope, call);
  }
  if (call.filter != nullptr) {
    bound.filter = Expect(scope.binding, BindExpr(scope, *call.filter), Type::boolean, "FILTER");
  }
  std::vector<OrderKey> order;
  for (const ast::OrderItem& item : call.order_by) {
    order.push_back(MakeOrderKey(item, BindExpr(scope, *item.expr)));
  }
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
