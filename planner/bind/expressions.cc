#include "planner/bind/expressions.h"

#include <array>
#include <cstdint>
#include <limits>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/strings.h"
#include "planner/bind/patterns.h"
#include "planner/bind/precision.h"
#include "planner/bind/queries.h"
#include "planner/bind/types.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

ExprPtr IntegerConstant(std::int64_t value, Span span) {
  if (!std::in_range<std::int32_t>(value)) return MakeConstant(value, Type::int64, span);
  return MakeConstant(static_cast<std::int32_t>(value), Type::int32, span);
}

ExprPtr DecimalConstant(Binding& binding, double value, float as_float, Span span) {
  ExprPtr constant = MakeConstant(value, Type::float64, span);
  if (static_cast<float>(value) != as_float) binding.exact_floats.emplace(constant, as_float);
  return constant;
}

[[gnu::noinline]] ExprPtr Negate(Binding& binding, ExprPtr operand, Span span) {
  const Value& value = operand->value;
  if (value.type() == Type::int32) return IntegerConstant(-value.as<std::int64_t>(), span);
  if (value.type() == Type::int64 && value != std::numeric_limits<std::int64_t>::min()) {
    return MakeConstant(-value.as<std::int64_t>(), Type::int64, span);
  }
  if (value.type() == Type::float64 && IsLiteral(binding, operand)) {
    const auto exact = binding.exact_floats.find(operand);
    const float as_float = exact != binding.exact_floats.end() ? exact->second : value.as<float>();
    return DecimalConstant(binding, -value.as<double>(), -as_float, span);
  }
  return Apply(binding, "-", span, std::move(operand));
}

[[gnu::noinline]] ExprPtr Concatenate(Binding& binding, ExprPtr left, ExprPtr right, Span span) {
  if (!WiderType(left->type, Type::text) && !WiderType(right->type, Type::text)) {
    Fail(ErrorCode::type_mismatch,
         Concat("cannot apply || to ", to_string(left->type), " and ", to_string(right->type)),
         span, "one side must be TEXT; write OR for a logical or");
  }
  left = Convert(binding, std::move(left), Type::text);
  right = Convert(binding, std::move(right), Type::text);
  return Apply(binding, "||", span, std::move(left), std::move(right));
}

// Fails if `name`, which follows an arrow, is that of some component's field.
void RefuseBareField(const Binding& binding, const ast::Name& name) {
  for (const Component* component : binding.catalog().components()) {
    if (component->kind != ComponentKind::kComponent || !FindField(*component, name.text)) continue;
    Fail(ErrorCode::unknown_name, Concat("unknown component ", Abbreviate(name.text)), name.span,
         Concat("name the component too: ->", component->name, ".", name.text));
  }
}

// Whether `expr` is pure and has at most `budget` nodes, which it counts off.
bool IsSmallAndPure(const Expr& expr, int& budget) {
  if (--budget < 0 || expr.subquery != nullptr || expr.kind == ExprKind::kLet) return false;
  if (expr.kind == ExprKind::kCall && expr.function->is_volatile) return false;
  for (const ExprPtr& arg : expr.args) {
    if (!IsSmallAndPure(*arg, budget)) return false;
  }
  return true;
}

bool IsSmallAndPure(const Expr& expr) {
  int budget = 24;
  return IsSmallAndPure(expr, budget);
}

// One overload a kind of node. None is inlined, so each level of a deep tree takes only the stack
// that its own kind needs.
struct NodeBinder {
  Scope& scope;
  Binding& binding;
  Span span;

  [[gnu::noinline]] ExprPtr operator()(const ast::NullLiteral&) const {
    return MakeConstant({}, Type::null, span);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::BoolLiteral& literal) const {
    return MakeConstant(literal.value, Type::boolean, span);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::IntegerLiteral& literal) const {
    return IntegerConstant(literal.value, span);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::DecimalLiteral& literal) const {
    return DecimalConstant(binding, literal.value, literal.as_float, span);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::TextLiteral& literal) const {
    return MakeConstant(literal.value, Type::text, span);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::EntityLiteral& literal) const {
    return MakeConstant(literal.value, Type::entity, span);
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Parameter& parameter) const {
    RequireAllowed(scope, Allowed::kSubqueries, "a parameter", span);
    if (!binding.allows_parameters) {
      Fail(ErrorCode::invalid_statement, "a parameter is not allowed in a view", span);
    }
    const std::span<const Type> types = binding.context().parameter_types;
    auto expr = std::make_shared<Expr>();
    expr->kind = ExprKind::kParameter;
    expr->type = parameter.index < types.size() ? types[parameter.index] : Type::null;
    expr->span = span;
    expr->index = parameter.index;
    return expr;
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Default&) const {
    Fail(ErrorCode::invalid_statement,
         "DEFAULT stands only for the value of a field, in INSERT ... VALUES, SET or ADD", span);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::Star&) const {
    Fail(ErrorCode::invalid_statement, "* is not allowed here", span);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::Tuple&) const {
    Fail(ErrorCode::type_mismatch, "a tuple is not a single value", span,
         "tuples go in =, <>, IN, distance, arg_min and arg_max");
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::ColumnRef& column) const {
    return ResolveColumn(scope, column.parts, span).expr;
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Follow& follow) const {
    ExprPtr reference = BindReference(scope, follow);
    const Component& component = FollowedComponent(binding, follow);
    if (follow.field.empty()) FailWholeComponent(component);
    return MakeFollow(binding, std::move(reference), component,
                      ResolveField(binding, component, follow.field), span);
  }

  [[noreturn, gnu::noinline]] void FailWholeComponent(const Component& component) const {
    Fail(ErrorCode::type_mismatch, Concat("->", component.name, " is not a single value"), span,
         component.fields.empty()
             ? Concat("test for it with HAS ", component.name)
             : Concat("name a field, as in ->", component.name, ".", component.fields[0].name));
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Unary& unary) const {
    ExprPtr operand = BindExpr(scope, *unary.operand);
    if (unary.op == ast::UnaryOp::kPlus) return operand;
    if (unary.op == ast::UnaryOp::kMinus) return Negate(binding, std::move(operand), span);
    return Apply(binding, "not", span, Expect(binding, std::move(operand), Type::boolean, "NOT"));
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Binary& binary) const {
    if (binary.op >= ast::BinaryOp::kEqual) return BindComparison(scope, binary, span);
    ExprPtr left = BindExpr(scope, *binary.left);
    ExprPtr right = BindExpr(scope, *binary.right);
    if (binary.op == ast::BinaryOp::kConcat) {
      return Concatenate(binding, std::move(left), std::move(right), span);
    }
    WarnOfCoarseRandom(binding, OperatorName(binary.op), std::array{left, right});
    return Apply(binding, OperatorName(binary.op), span, std::move(left), std::move(right));
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Logical& logical) const {
    const bool is_and = logical.op == ast::LogicalOp::kAnd;
    std::vector<ExprPtr> terms;
    terms.reserve(logical.operands.size());
    for (const ast::Expr* operand : logical.operands) {
      terms.push_back(
          Expect(binding, BindExpr(scope, *operand), Type::boolean, is_and ? "AND" : "OR"));
    }
    return is_and ? MakeAnd(std::move(terms), span) : MakeOr(std::move(terms), span);
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Is& is) const {
    ExprPtr operand = BindExpr(scope, *is.operand);
    if (is.test == ast::IsTest::kNull) {
      return Apply(binding, is.negated ? "is not null" : "is null", span, std::move(operand));
    }
    const bool truth = is.test == ast::IsTest::kTrue;
    operand = Expect(binding, std::move(operand), Type::boolean, truth ? "IS TRUE" : "IS FALSE");
    return Apply(binding, is.negated ? "is distinct from" : "is not distinct from", span,
                 std::move(operand), MakeBool(truth));
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Has& has) const {
    RequireAllowed(scope, Allowed::kStored, "HAS", span);
    return TestMembers(has, Expect(binding, BindExpr(scope, *has.operand), Type::entity, "HAS"));
  }

  [[gnu::noinline]] ExprPtr TestMembers(const ast::Has& has, ExprPtr entity) const {
    const Members members = MembersOfName(binding, has.component, true);
    SharedOperands shared(binding);
    if (members.size() > 1) entity = shared.Share(std::move(entity));
    std::vector<ExprPtr> tests;
    for (const Member& member : members)
      tests.push_back(MakeHas(entity, member.component->id, span));
    if (tests.empty()) tests.push_back(MakeExpr(ExprKind::kAlive, Type::boolean, {entity}, span));
    return NegateIf(binding, has.negated, shared.Wrap(MakeAnd(std::move(tests), span)));
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Like& like) const {
    std::vector<ExprPtr> args;
    for (const ast::Expr* arg : {like.operand, like.pattern, like.escape}) {
      if (arg == nullptr) continue;
      args.push_back(
          Expect(binding, BindExpr(scope, *arg), Type::text, like.ignore_case ? "ILIKE" : "LIKE"));
    }
    return NegateIf(binding, like.negated,
                    Apply(binding, like.ignore_case ? "ilike" : "like", span, std::move(args)));
  }

  ExprPtr operator()(const ast::Between& node) const { return BindBetween(scope, node, span); }
  ExprPtr operator()(const ast::InList& node) const { return BindInList(scope, node, span); }
  ExprPtr operator()(const ast::Quantified& node) const {
    return BindQuantified(scope, node, span);
  }
  ExprPtr operator()(const ast::Call& node) const { return BindCall(scope, node, span); }

  [[gnu::noinline]] ExprPtr operator()(const ast::Exists& exists) const {
    return MakeSubquery(ExprKind::kExists, Type::boolean,
                        BindExprQuery(scope, *exists.query, 0).plan, {}, span);
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Subquery& subquery) const {
    BoundQuery query = BindExprQuery(scope, *subquery.query, 1);
    const ColumnId column = query.columns[0].id;
    return MakeSubquery(ExprKind::kScalarSubquery, binding.TypeOf(column), std::move(query.plan),
                        column, span);
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Case& node) const {
    SharedOperands shared(binding);
    const ExprPtr operand =
        node.operand == nullptr ? nullptr : shared.Share(BindExpr(scope, *node.operand));
    std::vector<ExprPtr> conditions;
    std::vector<ExprPtr> results;
    for (const ast::When& arm : node.arms) {
      conditions.push_back(ArmCondition(operand, BindExpr(scope, *arm.condition)));
      results.push_back(BindExpr(scope, *arm.result));
    }
    results.push_back(node.otherwise != nullptr ? BindExpr(scope, *node.otherwise)
                                                : (*this)(ast::NullLiteral{}));
    return shared.Wrap(AssembleCase(conditions, results));
  }

  [[gnu::noinline]] ExprPtr ArmCondition(const ExprPtr& operand, ExprPtr when) const {
    if (operand == nullptr) return Expect(binding, std::move(when), Type::boolean, "WHEN");
    const Span place = when->span;
    return Compare(binding, "=", place, operand, std::move(when));
  }

  [[gnu::noinline]] ExprPtr AssembleCase(std::vector<ExprPtr>& conditions,
                                         std::vector<ExprPtr>& results) const {
    const Type type = Unify(binding, results, Purpose::kValue, "CASE");
    if (type == Type::null) return MakeConstant({}, type, span);
    std::vector<ExprPtr> args;
    args.reserve(conditions.size() + results.size());
    for (std::size_t i = 0; i < conditions.size(); ++i) {
      args.push_back(std::move(conditions[i]));
      args.push_back(std::move(results[i]));
    }
    args.push_back(std::move(results.back()));
    return MakeExpr(ExprKind::kCase, type, std::move(args), span);
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Cast& cast) const {
    return CastExplicitly(binding, BindExpr(scope, *cast.operand), cast.type, span);
  }
};

}  // namespace

ExprPtr BindExpr(Scope& scope, const ast::Expr& expr) {
  Binding& binding = scope.binding;
  binding.Descend(expr.span);
  ExprPtr bound = std::visit(NodeBinder{scope, binding, binding.Place(expr.span)}, expr.node);
  binding.Ascend();
  if (bound->type == Type::object) binding.plan().carries_objects = true;
  return bound;
}

std::vector<ExprPtr> BindRow(Scope& scope, const ast::Expr& expr) {
  std::vector<ExprPtr> row;
  if (const auto* tuple = std::get_if<ast::Tuple>(&expr.node)) {
    for (const ast::Expr* item : tuple->items) row.push_back(BindExpr(scope, *item));
  } else {
    row.push_back(BindExpr(scope, expr));
  }
  return row;
}

BoundQuery BindExprQuery(Scope& scope, const ast::Query& query, std::size_t width) {
  RequireAllowed(scope, Allowed::kSubqueries, "a subquery", query.span);
  BoundQuery bound = BindNestedQuery(scope.binding, &scope, query);
  if (width != 0) RequireWidth(bound, width, query.span);
  return bound;
}

std::shared_ptr<Expr> MakeSubquery(ExprKind kind, Type type, PlanPtr plan, ColumnId column,
                                   Span span) {
  auto expr = std::make_shared<Expr>();
  expr->kind = kind;
  expr->type = type;
  expr->span = span;
  expr->column = column;
  expr->subquery = std::move(plan);
  return expr;
}

const Component& FollowedComponent(const Binding& binding, const ast::Follow& follow) {
  const Component* component = binding.FindComponent(follow.component.text);
  if (component == nullptr && follow.field.empty()) RefuseBareField(binding, follow.component);
  if (component == nullptr || component->kind != ComponentKind::kComponent) {
    binding.FailNoSuch("component", follow.component);
  }
  return *component;
}

ExprPtr BindReference(Scope& scope, const ast::Follow& follow) {
  RequireAllowed(scope, Allowed::kStored, "->", follow.component.span);
  return Expect(scope.binding, BindExpr(scope, *follow.reference), Type::entity, "->");
}

ExprPtr MakeFollow(Binding& binding, ExprPtr reference, const Component& component,
                   std::uint32_t position, Span span) {
  auto expr = std::make_shared<Expr>();
  expr->kind = ExprKind::kFollow;
  expr->type = component.fields[position].type;
  expr->span = span;
  expr->args.push_back(std::move(reference));
  expr->field = {component.id, position};
  binding.Use(expr->field);
  return expr;
}

std::string_view OperatorName(ast::BinaryOp op) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"+", "-", "*", "/", "%", "pow", "||", "=", "<>", "<", "<=", ">", ">=", "is distinct from",
       "is not distinct from"});
  static_assert(kNames.size() == ToIndex(ast::BinaryOp::kNotDistinct) + 1);
  return kNames[ToIndex(op)];
}

ExprPtr NegateIf(Binding& binding, bool negated, ExprPtr condition) {
  if (!negated) return condition;
  const Span span = condition->span;
  return Apply(binding, "not", span, std::move(condition));
}

OrderKey MakeOrderKey(const ast::OrderItem& item, ExprPtr expr) {
  const bool nulls_first = item.nulls == ast::NullsOrder::kDefault
                               ? item.descending
                               : item.nulls == ast::NullsOrder::kFirst;
  return {std::move(expr), item.descending, nulls_first};
}

ExprPtr SharedOperands::Share(ExprPtr operand) {
  const bool is_leaf = operand->args.empty() && IsSmallAndPure(*operand);
  if (is_leaf || (IsSmallAndPure(*operand) && IsLiteral(binding_, operand))) return operand;
  return Name(std::move(operand));
}

ExprPtr SharedOperands::ShareUnlessSmall(ExprPtr operand) {
  return IsSmallAndPure(*operand) ? operand : Name(std::move(operand));
}

ExprPtr SharedOperands::Name(ExprPtr operand) {
  if (operand->type == Type::null) return MakeConstant({}, Type::null, operand->span);
  const ColumnId id = binding_.AddColumn("operand", operand->type);
  ExprPtr name = binding_.Read(id, operand->span);
  named_.push_back({id, std::move(operand)});
  return name;
}

ExprPtr SharedOperands::Wrap(ExprPtr body) {
  if (body->type == Type::null) return body;
  for (std::size_t i = named_.size(); i-- > 0;) {
    auto let = std::make_shared<Expr>();
    let->kind = ExprKind::kLet;
    let->type = body->type;
    let->span = body->span;
    let->column = named_[i].id;
    let->args = {std::move(named_[i].expr), std::move(body)};
    body = std::move(let);
  }
  return body;
}

}  // namespace entable::internal::binder
