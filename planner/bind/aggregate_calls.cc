// The calls of aggregates, over groups or over a window.
#include <algorithm>
#include <utility>
#include <vector>

#include "common/strings.h"
#include "planner/bind/calls.h"
#include "planner/bind/expressions.h"
#include "planner/bind/grouping.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/bind/vectors.h"
#include "planner/bind/windows.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

[[gnu::noinline]] void CheckAggregateForm(const ast::Call& call, std::string_view name, Span span) {
  if (call.star && name != "count") {
    Fail(ErrorCode::invalid_statement, Concat(name, " needs a value, not *"), span);
  }
  if (SameName(call.name.text.substr(0, 10), "percentile") && !call.within_group) {
    Fail(ErrorCode::invalid_statement,
         Concat(call.name.text, " needs WITHIN GROUP (ORDER BY value)"), span,
         Concat("or write ", name, "(value, fraction)"));
  }
  if (!call.star && call.arguments.empty() && !call.within_group) {
    Fail(ErrorCode::type_mismatch, Concat(name, " needs an argument"), span,
         name == "count" ? "count(*) counts rows" : "");
  }
  if (name == "arg_min" || name == "arg_max") RequireArgumentCount(call, 2, span);
  if ((name == "min" || name == "max") && call.arguments.size() > 1) {
    Fail(ErrorCode::type_mismatch, Concat(name, " is an aggregate, and takes one argument"), span,
         Concat("did you mean ", name == "min" ? "least" : "greatest", "?"));
  }
}

// An aggregate's call, from its syntax to its value.
class AggregateBinder {
 public:
  AggregateBinder(Scope& scope, const ast::Call& syntax, std::string_view name, Span span)
      : scope_(scope),
        syntax_(syntax),
        name_(name),
        call_{.distinct = syntax.distinct, .span = span} {}

  ExprPtr Bind() {
    if (syntax_.over != nullptr) CheckWindowForm();
    ++scope_.open_calls;
    call_.args = BindArguments(scope_, syntax_);
    if (syntax_.filter != nullptr)
      call_.filter =
          Expect(scope_.binding, BindExpr(scope_, *syntax_.filter), Type::boolean, "FILTER");
    for (const ast::OrderItem& item : syntax_.order_by) {
      for (ExprPtr& leaf : BindRow(scope_, *item.expr))
        order_.push_back(MakeOrderKey(item, std::move(leaf)));
    }
    --scope_.open_calls;
    ArrangeArguments();
    if (!call_.args.empty() && IsRow(call_.args[0])) return RegisterLeaves();
    ShareOperands();
    return Register(call_, order_);
  }

 private:
  [[gnu::noinline]] void CheckWindowForm() const {
    RequireWindowsAllowed(scope_, call_.span);
    if (!syntax_.distinct && (syntax_.order_by.empty() || syntax_.within_group)) return;
    Fail(ErrorCode::unsupported, "over a window, an aggregate takes no DISTINCT or ORDER BY",
         call_.span, "order the window itself, or join a subquery that has GROUP BY");
  }

  [[gnu::noinline]] void ArrangeArguments() {
    std::vector<ExprPtr>& args = call_.args;
    if (syntax_.within_group) TakeValueFromOrder();
    if (name_ == "arg_min" || name_ == "arg_max") {
      const ExprPtr key = std::move(args[1]);
      args.pop_back();
      args.insert(args.end(), Leaves(key).begin(), Leaves(key).end());
    }
    if (!args.empty()) RequireSingleValues(scope_.binding, std::span(args).subspan(1));
    if (name_.find("quantile") != std::string_view::npos && args.size() == 2 &&
        !IsLiteral(scope_.binding, args[1])) {
      Fail(ErrorCode::invalid_argument, "a quantile's fraction must be a literal or a parameter",
           args[1]->span);
    }
  }

  void TakeValueFromOrder() {
    const bool is_quantile = name_.starts_with("quantile");
    if ((!is_quantile && name_ != "mode") || order_.size() != 1 ||
        call_.args.size() != (is_quantile ? 1 : 0)) {
      Fail(ErrorCode::invalid_statement,
           "WITHIN GROUP orders one value, for percentile_cont(fraction), "
           "percentile_disc(fraction) or mode()",
           call_.span, "for any other aggregate, put ORDER BY inside the call");
    }
    call_.args.insert(call_.args.begin(), order_[0].expr);
    if (order_[0].descending && name_ == "quantile_disc") name_ = "$quantile_from_top";
    if (order_[0].descending && name_ == "quantile_cont") {
      call_.args[1] = Apply(scope_.binding, "-", call_.args[1]->span,
                            MakeConstant(1.0, Type::float64), call_.args[1]);
    }
    order_.clear();
  }

  void ShareOperands() const {
    if (syntax_.over != nullptr) return ShareWithWindows(scope_, first_shared_);
    ShareWithAggregates(scope_, first_shared_, call_.span);
  }

  ExprPtr Register(AggregateCall call, std::vector<OrderKey> order) const {
    if (syntax_.over != nullptr) return BindWindowAggregate(scope_, *syntax_.over, name_, call);
    return RegisterAggregate(scope_, name_, call, order);
  }

  // One call for each leaf of the first argument.
  [[gnu::noinline]] ExprPtr RegisterLeaves() {
    const ExprPtr row = call_.args[0];
    if (name_ == "sum" || name_ == "avg") {
      RequireVector(row, name_);
    } else if (name_ != "arg_min" && name_ != "arg_max" && name_ != "first" && name_ != "last") {
      FailNotSingle(scope_.binding, row);
    }
    if (call_.distinct) FailNotSingle(scope_.binding, row);
    const auto share = [&](ExprPtr& operand) {
      operand = ShareAmongLeaves(scope_, std::move(operand), row->args.size());
    };
    std::for_each(call_.args.begin() + 1, call_.args.end(), share);
    if (call_.filter != nullptr) share(call_.filter);
    for (OrderKey& key : order_) share(key.expr);
    ShareOperands();
    std::vector<ExprPtr> leaves;
    for (const ExprPtr& leaf : row->args) {
      call_.args[0] = leaf;
      leaves.push_back(Register(call_, order_));
    }
    return MakeRowLike(scope_.binding, std::move(leaves), call_.span, {&row, 1});
  }

  Scope& scope_;
  const ast::Call& syntax_;
  std::string_view name_;
  std::size_t first_shared_ = scope_.shared.size();
  AggregateCall call_;
  std::vector<OrderKey> order_;
};

}  // namespace

[[gnu::noinline]] ExprPtr BindAggregateCall(Scope& scope, const ast::Call& call,
                                            std::string_view name, Span span) {
  CheckAggregateForm(call, name, span);
  return AggregateBinder(scope, call, name, span).Bind();
}

}  // namespace entable::internal::binder
