// Comparisons, BETWEEN, IN, ANY and ALL.
#include <algorithm>
#include <array>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/limits.h"
#include "common/strings.h"
#include "planner/bind/enums.h"
#include "planner/bind/expressions.h"
#include "planner/bind/queries.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

using ast::BinaryOp;

[[gnu::noinline]] ExprPtr CompareRows(Binding& binding, BinaryOp op, std::span<const ExprPtr> left,
                                      std::span<const ExprPtr> right, Span span) {
  if (left.size() != right.size()) {
    Fail(ErrorCode::type_mismatch,
         Concat("cannot compare ", CountOf(left.size(), "value"), " with ", right.size()), span);
  }
  if (left.size() == 1) return Compare(binding, OperatorName(op), span, left[0], right[0]);
  if (op >= BinaryOp::kLess && op <= BinaryOp::kGreaterEqual) {
    Fail(ErrorCode::unsupported, Concat("tuples cannot be compared with ", OperatorName(op)), span,
         "write a < x OR (a = x AND b < y)");
  }
  std::vector<ExprPtr> terms;
  for (std::size_t i = 0; i < left.size(); ++i) {
    terms.push_back(Compare(binding, OperatorName(op), span, left[i], right[i]));
  }
  const bool needs_all = op == BinaryOp::kEqual || op == BinaryOp::kNotDistinct;
  return needs_all ? MakeAnd(std::move(terms), span) : MakeOr(std::move(terms), span);
}

void ShareRow(SharedOperands& shared, std::vector<ExprPtr>& row, Span span) {
  if (row.size() > kMaxNesting) {
    Fail(ErrorCode::limit, Concat("a tuple here has at most ", kMaxNesting, " values"), span);
  }
  for (ExprPtr& item : row) item = shared.Share(std::move(item));
}

// `args` are the operand and then the items, which are literals.
ExprPtr MakeInList(Binding& binding, std::vector<ExprPtr> args, Span span) {
  const auto is_integer = [](const ExprPtr& item) { return IsInteger(item->type); };
  const auto is_float = [](const ExprPtr& item) { return IsFloat(item->type); };
  UnifyEnums(binding, args, Purpose::kComparison, "IN");
  const auto items = std::span(args).subspan(1);
  if (std::ranges::none_of(items, is_integer) || std::ranges::none_of(items, is_float) ||
      UnifiesExactly(binding, args, "IN")) {
    UnifyForEquality(binding, args, "IN");
    return MakeExpr(ExprKind::kInList, Type::boolean, std::move(args), span);
  }
  SharedOperands shared(binding);
  std::vector<ExprPtr> integers = {shared.Share(args[0])};
  std::vector<ExprPtr> others = integers;
  for (const ExprPtr& item : items) (is_integer(item) ? integers : others).push_back(item);
  return shared.Wrap(MakeOr({MakeInList(binding, std::move(integers), span),
                             MakeInList(binding, std::move(others), span)},
                            span));
}

// `args` are the operand and then the items, `width` values each.
[[gnu::noinline]] ExprPtr MakeIn(Binding& binding, std::vector<ExprPtr> args, std::size_t width,
                                 Span span) {
  if (args.size() == width) return MakeConstant(false, Type::boolean, span);
  const auto is_literal = [&](const ExprPtr& item) { return IsLiteral(binding, item); };
  if (width == 1 && std::all_of(args.begin() + 1, args.end(), is_literal)) {
    return MakeInList(binding, std::move(args), span);
  }
  const std::span<const ExprPtr> all(args);
  std::vector<ExprPtr> operand(all.begin(), all.first(width).end());
  SharedOperands shared(binding);
  if (args.size() > 2 * width) ShareRow(shared, operand, span);
  std::vector<ExprPtr> terms;
  for (std::size_t i = width; i < args.size(); i += width) {
    terms.push_back(CompareRows(binding, BinaryOp::kEqual, operand, all.subspan(i, width), span));
  }
  return shared.Wrap(MakeOr(std::move(terms), span));
}

[[noreturn, gnu::noinline]] void FailItemWidth(std::size_t width, Span span) {
  Fail(ErrorCode::type_mismatch, Concat("each item of this IN needs ", CountOf(width, "value")),
       span);
}

[[gnu::noinline]] ExprPtr MakeBetween(Binding& binding, std::array<ExprPtr, 3>& args, bool negated,
                                      Span span) {
  SharedOperands shared(binding);
  const ExprPtr operand = shared.Share(std::move(args[0]));
  std::vector<ExprPtr> terms;
  terms.push_back(Compare(binding, negated ? "<" : ">=", span, operand, std::move(args[1])));
  terms.push_back(Compare(binding, negated ? ">" : "<=", span, operand, std::move(args[2])));
  return shared.Wrap(negated ? MakeOr(std::move(terms), span) : MakeAnd(std::move(terms), span));
}

BinaryOp Opposite(BinaryOp op) {
  switch (op) {
    case BinaryOp::kEqual:
      return BinaryOp::kNotEqual;
    case BinaryOp::kNotEqual:
      return BinaryOp::kEqual;
    case BinaryOp::kLess:
      return BinaryOp::kGreaterEqual;
    case BinaryOp::kLessEqual:
      return BinaryOp::kGreater;
    case BinaryOp::kGreater:
      return BinaryOp::kLessEqual;
    default:
      return BinaryOp::kLess;
  }
}

std::vector<ExprPtr> ReadRow(const Binding& binding, const BoundQuery& query) {
  std::vector<ExprPtr> row;
  for (const NamedColumn& column : query.columns)
    row.push_back(binding.Read(column.id, column.span));
  return row;
}

ExprPtr MakeInSubquery(Binding& binding, ExprPtr operand, BoundQuery query, Span span) {
  std::array<ExprPtr, 2> sides = {std::move(operand), ReadRow(binding, query)[0]};
  const Type type = UnifyForEquality(binding, sides, "IN");
  ColumnId column = query.columns[0].id;
  if (sides[1]->kind != ExprKind::kColumn) {
    column = binding.AddColumn(query.columns[0].name, type);
    query.plan = binding.NewProject(std::move(query.plan), {{column, std::move(sides[1])}});
  }
  auto in = MakeSubquery(ExprKind::kInSubquery, Type::boolean, std::move(query.plan), column, span);
  in->args.push_back(std::move(sides[0]));
  return in;
}

// As the right side of a join, rows that read no outer column are computed once a statement.
PlanPtr Held(Binding& binding, PlanPtr rows) {
  return binding.NewPlan(Join{}, MakeSingleRow(), std::move(rows));
}

ExprPtr AddAggregate(Binding& binding, Aggregate& node, std::string_view name,
                     std::vector<ExprPtr> args, Span span) {
  const Overload overload = ResolveOverload(binding, name, args, span);
  const ColumnId id = binding.AddColumn(name, overload.function->result, overload.enumeration);
  node.calls.push_back({id, overload.function, std::move(args), nullptr, false, span});
  return binding.Read(id, span);
}

// ANY of the rows of `node`: `found`, but false if there are none, and NULL rather than false if
// `nullable` is NULL in one of them.
ExprPtr FinishAny(Binding& binding, Aggregate& node, ExprPtr found, ExprPtr nullable, Span span) {
  const ExprPtr rows = AddAggregate(binding, node, "count", {}, span);
  const ExprPtr known = AddAggregate(binding, node, "count", {std::move(nullable)}, span);
  const ExprPtr doubt = MakeExpr(
      ExprKind::kCase, Type::boolean,
      {Compare(binding, "<", span, known, rows), MakeConstant({}, Type::boolean), MakeBool(false)});
  return MakeExpr(ExprKind::kCase, Type::boolean,
                  {Compare(binding, "=", span, rows, MakeConstant(0, Type::int32)), MakeBool(false),
                   MakeOr({std::move(found), doubt}, span)},
                  span);
}

ExprPtr SelectOne(Binding& binding, PlanPtr input, ExprPtr value, Span span) {
  const ColumnId id = binding.AddColumn("any", Type::boolean);
  return MakeSubquery(ExprKind::kScalarSubquery, Type::boolean,
                      binding.NewProject(std::move(input), {{id, std::move(value)}}), id, span);
}

// For any operator but `=`, the least and the greatest row decide.
ExprPtr AnyByExtremes(Binding& binding, BinaryOp op, ExprPtr operand, BoundQuery query, Span span) {
  std::array<ExprPtr, 2> sides = {std::move(operand), ReadRow(binding, query)[0]};
  UnifyEnums(binding, sides, Purpose::kComparison, "ANY");
  if (UnifiesExactly(binding, sides, "ANY")) Unify(binding, sides, Purpose::kComparison, "ANY");
  Aggregate node;
  std::vector<ExprPtr> terms;
  const auto compare_with = [&](std::string_view extreme) {
    terms.push_back(Compare(binding, OperatorName(op), span, sides[0],
                            AddAggregate(binding, node, extreme, {sides[1]}, span)));
  };
  if (op != BinaryOp::kLess && op != BinaryOp::kLessEqual) compare_with("min");
  if (op != BinaryOp::kGreater && op != BinaryOp::kGreaterEqual) compare_with("max");
  ExprPtr any = FinishAny(binding, node, MakeOr(std::move(terms), span), sides[1], span);
  return SelectOne(binding, Held(binding, binding.NewPlan(std::move(node), std::move(query.plan))),
                   std::move(any), span);
}

ExprPtr AnyOfTuples(Binding& binding, BinaryOp op, std::span<const ExprPtr> operand,
                    BoundQuery query, Span span) {
  const ExprPtr test = CompareRows(binding, op, operand, ReadRow(binding, query), span);
  Aggregate node;
  ExprPtr found = AddAggregate(binding, node, "bool_or", {test}, span);
  ExprPtr any = FinishAny(binding, node, std::move(found), test, span);
  return SelectOne(binding, binding.NewPlan(std::move(node), Held(binding, std::move(query.plan))),
                   std::move(any), span);
}

ExprPtr AnyIsNull(Binding& binding, std::span<const ExprPtr> row, Span span) {
  std::vector<ExprPtr> terms;
  for (const ExprPtr& item : row) terms.push_back(Apply(binding, "is null", span, item));
  return MakeOr(std::move(terms), span);
}

BoundQuery ScanHeld(Binding& binding, const With& held, const BoundQuery& like) {
  BoundQuery scan = {nullptr, CopyColumns(binding, like.columns)};
  scan.plan = binding.NewPlan(CteScan{held.cte, IdsOf(scan.columns), held.name});
  return scan;
}

// `operand IN (query)`. A hash join looks for an equal row. Failing that, only a NULL in the
// operand or in a row can make the answer NULL, so only those pairs are compared.
ExprPtr TupleIn(Binding& binding, std::span<const ExprPtr> operand, BoundQuery query, Span span) {
  With all = {binding.NewCte(), IdsOf(query.columns), "in_rows"};
  BoundQuery with_nulls = ScanHeld(binding, all, query);
  with_nulls.plan =
      binding.NewFilter(with_nulls.plan, AnyIsNull(binding, ReadRow(binding, with_nulls), span));
  With doubtful = {binding.NewCte(), IdsOf(with_nulls.columns), "in_rows_with_nulls"};

  const auto exists = [&](const With& held, bool equal) -> ExprPtr {
    const BoundQuery rows = ScanHeld(binding, held, query);
    ExprPtr test = CompareRows(binding, BinaryOp::kEqual, operand, ReadRow(binding, rows), span);
    if (!equal) test = Apply(binding, "is null", span, std::move(test));
    return MakeSubquery(ExprKind::kExists, Type::boolean, binding.NewFilter(rows.plan, test), {},
                        span);
  };
  const ExprPtr unknown = MakeExpr(
      ExprKind::kCase, Type::boolean,
      {AnyIsNull(binding, operand, span), exists(all, false), exists(doubtful, false)}, span);
  const ExprPtr answer = MakeExpr(ExprKind::kCase, Type::boolean,
                                  {exists(all, true), MakeBool(true), unknown,
                                   MakeConstant({}, Type::boolean), MakeBool(false)},
                                  span);

  const ColumnId id = binding.AddColumn("in", Type::boolean);
  PlanPtr plan = binding.NewProject(MakeSingleRow(), {{id, answer}});
  plan = binding.NewPlan(std::move(doubtful), std::move(with_nulls.plan), std::move(plan));
  plan = binding.NewPlan(std::move(all), std::move(query.plan), std::move(plan));
  return MakeSubquery(ExprKind::kScalarSubquery, Type::boolean, std::move(plan), id, span);
}

[[gnu::noinline]] ExprPtr MakeQuantified(Binding& binding, const ast::Quantified& quantified,
                                         std::vector<ExprPtr>& operand, BoundQuery& query,
                                         Span span) {
  const BinaryOp op = quantified.all ? Opposite(quantified.op) : quantified.op;
  SharedOperands shared(binding);
  ExprPtr any;
  if (operand.size() == 1 && op == BinaryOp::kEqual) {
    any = MakeInSubquery(binding, operand[0], std::move(query), span);
  } else {
    ShareRow(shared, operand, span);
    any = operand.size() == 1      ? AnyByExtremes(binding, op, operand[0], std::move(query), span)
          : op == BinaryOp::kEqual ? TupleIn(binding, operand, std::move(query), span)
                                   : AnyOfTuples(binding, op, operand, std::move(query), span);
  }
  return NegateIf(binding, quantified.all, shared.Wrap(std::move(any)));
}

// Where NULL counts as false, `(a, b) IN (query)` is an EXISTS, which can become a hash join.
[[gnu::noinline]] ExprPtr BindAnyAsCondition(Scope& scope, const ast::Quantified& in, Span span) {
  Binding& binding = scope.binding;
  const std::size_t first_shared = scope.shared.size();
  std::vector<ExprPtr> operand = BindRow(scope, *in.operand);
  BoundQuery query = BindExprQuery(scope, *in.query, operand.size());
  if (operand.size() == 1 || operand.size() > kMaxNesting) {
    ExprPtr any = MakeQuantified(binding, in, operand, query, span);
    return WrapInLets(TakeShared(scope, first_shared), std::move(any));
  }
  SharedOperands shared(binding);
  for (ExprPtr& item : operand) item = shared.ShareUnlessSmall(std::move(item));
  ExprPtr equal = CompareRows(binding, in.op, operand, ReadRow(binding, query), span);
  PlanPtr matches = binding.NewFilter(std::move(query.plan), std::move(equal));
  return WrapInLets(
      TakeShared(scope, first_shared),
      shared.Wrap(MakeSubquery(ExprKind::kExists, Type::boolean, std::move(matches), {}, span)));
}

ExprPtr BindConjunct(Scope& scope, const ast::Expr& term) {
  const auto* in = std::get_if<ast::Quantified>(&term.node);
  if (in != nullptr && !in->all)
    return BindAnyAsCondition(scope, *in, scope.binding.Place(term.span));
  return Expect(scope.binding, BindExpr(scope, term), Type::boolean, scope.clause.name);
}

[[gnu::noinline]] ExprPtr CompareValues(Binding& binding, BinaryOp op,
                                        std::array<ExprPtr, 2>& sides, Span span) {
  const auto is_null = [](const ExprPtr& side) { return !IsRow(side) && side->type == Type::null; };
  if (std::ranges::any_of(sides, IsRow) && std::ranges::any_of(sides, is_null))
    RequireOneWidth(binding, sides, OperatorName(op));
  return CompareRows(binding, op, Leaves(sides[0]), Leaves(sides[1]), span);
}

}  // namespace

ExprPtr BindCondition(Scope& scope, const ast::Expr* condition, Clause clause) {
  if (condition == nullptr) return nullptr;
  scope.clause = clause;
  const auto* logical = std::get_if<ast::Logical>(&condition->node);
  if (logical == nullptr || logical->op != ast::LogicalOp::kAnd) {
    return BindConjunct(scope, *condition);
  }
  std::vector<ExprPtr> terms;
  terms.reserve(logical->operands.size());
  for (const ast::Expr* term : logical->operands) terms.push_back(BindConjunct(scope, *term));
  return MakeAnd(std::move(terms), scope.binding.Place(condition->span));
}

[[gnu::noinline]] ExprPtr BindComparison(Scope& scope, const ast::Binary& comparison, Span span) {
  std::array<ExprPtr, 2> sides = {BindValue(scope, *comparison.left),
                                  BindValue(scope, *comparison.right)};
  return CompareValues(scope.binding, comparison.op, sides, span);
}

[[gnu::noinline]] ExprPtr BindBetween(Scope& scope, const ast::Between& between, Span span) {
  std::array<ExprPtr, 3> args = {BindExpr(scope, *between.operand), BindExpr(scope, *between.low),
                                 BindExpr(scope, *between.high)};
  return MakeBetween(scope.binding, args, between.negated, span);
}

[[gnu::noinline]] ExprPtr BindInList(Scope& scope, const ast::InList& in, Span span) {
  std::vector<ExprPtr> args = BindRow(scope, *in.operand);
  const std::size_t width = args.size();
  for (const ast::Expr* item : in.items) {
    const ExprPtr value = BindValue(scope, *item);
    if (Leaves(value).size() != width) FailItemWidth(width, item->span);
    args.insert(args.end(), Leaves(value).begin(), Leaves(value).end());
  }
  return NegateIf(scope.binding, in.negated, MakeIn(scope.binding, std::move(args), width, span));
}

[[gnu::noinline]] ExprPtr BindQuantified(Scope& scope, const ast::Quantified& quantified,
                                         Span span) {
  std::vector<ExprPtr> operand = BindRow(scope, *quantified.operand);
  BoundQuery query = BindExprQuery(scope, *quantified.query, operand.size());
  return MakeQuantified(scope.binding, quantified, operand, query, span);
}

}  // namespace entable::internal::binder
