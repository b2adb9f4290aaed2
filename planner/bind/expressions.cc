#include "planner/bind/expressions.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/cell_text.h"
#include "common/strings.h"
#include "planner/bind/choices.h"
#include "planner/bind/enums.h"
#include "planner/bind/patterns.h"
#include "planner/bind/precision.h"
#include "planner/bind/queries.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/bind/vectors.h"
#include "planner/make.h"
#include "planner/walk.h"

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
  if (IsRow(operand)) {
    RequireVector(operand, "-");
    std::vector<ExprPtr> leaves;
    for (const ExprPtr& leaf : operand->args) leaves.push_back(Negate(binding, leaf, span));
    return MakeRowLike(binding, std::move(leaves), span, {&operand, 1});
  }
  operand = AsLabel(binding, std::move(operand));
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
  if (WiderType(left->type, right->type) == Type::blob)
    return Apply(binding, "||", span, std::move(left), std::move(right));
  left = AsLabel(binding, std::move(left));
  right = AsLabel(binding, std::move(right));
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

const Component& FollowedComponent(const Binding& binding, const ast::Follow& follow) {
  const Component* component = binding.FindComponent(follow.component);
  if (component == nullptr && follow.field.empty()) RefuseBareField(binding, follow.component);
  if (component == nullptr || component->kind != ComponentKind::kComponent) {
    binding.FailNoSuch("component", follow.component);
  }
  return *component;
}

[[gnu::noinline]] ExprPtr Follow(Scope& scope, const ast::Follow& follow, ExprPtr reference,
                                 Span span) {
  Binding& binding = scope.binding;
  reference = Expect(binding, std::move(reference), Type::entity, "->");
  const Component& component = FollowedComponent(binding, follow);
  if (follow.field.empty() && !IsVector(component)) {
    Fail(ErrorCode::type_mismatch, Concat("->", component.name, " is not a single value"), span,
         component.fields.empty()
             ? Concat("test for it with HAS ", component.name)
             : Concat("name a field, as in ->", component.name, ".", component.fields[0].name));
  }
  const FieldRun run = follow.field.empty() ? WholeComponent(component)
                                            : ResolveRun(binding, component, follow.field);
  if (run.is_row) reference = ShareAmongLeaves(scope, std::move(reference), run.range.count);
  return ReadRun(binding, run, span, [&](std::uint32_t position) {
    return MakeFollow(binding, reference, component, position, span);
  });
}

[[gnu::noinline]] ExprPtr CastValue(Binding& binding, ExprPtr value, const ast::TypeName& name,
                                    Span span) {
  const std::vector<Field> fields =
      LeavesOf(binding.catalog(), "v", ResolveType(binding.catalog(), name));
  if (fields[0].composite.empty()) {
    if (IsRow(value)) FailNotSingle(binding, value);
    return CastExplicitly(binding, std::move(value), fields[0], span);
  }
  const std::span<const ExprPtr> given = Leaves(value);
  const bool is_null = !IsRow(value) && value->type == Type::null;
  if (!is_null && given.size() != fields.size()) {
    Fail(ErrorCode::type_mismatch,
         Concat(fields[0].composite, " has ", CountOf(fields.size(), "value"), ", but this has ",
                given.size()),
         span);
  }
  binding.Expand(fields.size(), span);
  std::vector<ExprPtr> leaves;
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    leaves.push_back(CastExplicitly(binding, given[is_null ? 0 : i], fields[i], span));
    names.push_back(binding.Keep(fields[i].name.substr(2)));
  }
  return MakeRow(binding, std::move(leaves), span, std::move(names));
}

[[gnu::noinline]] ExprPtr TryCastValue(Binding& binding, const ExprPtr& value,
                                       const ast::TypeName& name, Span span) {
  if (name.builtin == Type::null) {
    Fail(ErrorCode::unsupported, "TRY_CAST takes only the built-in single types", name.name.span,
         "test the value in a CASE, and CAST it there");
  }
  ExprPtr cast = CastValue(binding, value, name, span);
  if (cast == value || !IsCall(*cast, "cast")) return cast;
  for (const Signature* lenient : binding.functions().Overloads("$try_cast")) {
    if (lenient->parameters == cast->function->parameters && lenient->result == cast->type)
      return MakeCall(lenient, cast->args, span);
  }
  return cast;
}

ExprPtr MakeScalarSubquery(const Binding& binding, BoundQuery query, std::size_t position,
                           Span span) {
  const ColumnId column = query.columns[position].id;
  auto value = MakeSubquery(ExprKind::kScalarSubquery, binding.TypeOf(column),
                            std::move(query.plan), column, span);
  value->enumeration = binding.EnumOf(column);
  return value;
}

// A subquery gives one column, so each leaf has a plan of its own.
[[gnu::noinline]] ExprPtr BindRowSubquery(Scope& scope, const ast::Query& syntax, BoundQuery query,
                                          Span span) {
  Binding& binding = scope.binding;
  if (IsVolatile(*query.plan)) {
    Fail(ErrorCode::unsupported, "a subquery that draws random numbers must give a single value",
         span, "select the entity and follow it with ->, or join the subquery with LATERAL");
  }
  std::vector<ExprPtr> leaves;
  std::vector<std::string_view> names;
  for (const NamedColumn& column : query.columns)
    names.push_back(column.name.substr(column.name.find('.', column.name.rfind(')') + 1) + 1));
  leaves.push_back(MakeScalarSubquery(binding, std::move(query), 0, span));
  while (leaves.size() < names.size()) {
    binding.Expand(syntax.span.end - syntax.span.begin, span);
    leaves.push_back(
        MakeScalarSubquery(binding, BindExprQuery(scope, syntax, 0), leaves.size(), span));
  }
  return MakeRow(binding, std::move(leaves), span, std::move(names));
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
  [[gnu::noinline]] ExprPtr operator()(const ast::BlobLiteral& literal) const {
    std::string bytes;
    ParseHexBytes(literal.digits, bytes);
    return MakeBlob(bytes, span);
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
    const std::uint32_t index = parameter.index;
    return MakeParameter(index, index < types.size() ? types[index] : Type::null, span);
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Default&) const {
    Fail(ErrorCode::invalid_statement,
         "DEFAULT stands only for the value of a field, in INSERT ... VALUES, SET or ADD", span);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::Star&) const {
    Fail(ErrorCode::invalid_statement, "* is not allowed here", span);
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::Tuple& tuple) const {
    std::vector<ExprPtr> leaves;
    for (const ast::Expr* item : tuple.items) {
      const ExprPtr value = BindValue(scope, *item);
      leaves.insert(leaves.end(), Leaves(value).begin(), Leaves(value).end());
      CheckColumnCount(leaves.size(), "value", span);
    }
    return MakeRow(binding, std::move(leaves), span);
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::ColumnRef& column) const {
    return ResolveColumn(scope, column.parts, span).expr;
  }
  [[gnu::noinline]] ExprPtr operator()(const ast::Member& member) const {
    return SelectMember(binding, BindValue(scope, *member.operand), member.path, span);
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Follow& follow) const {
    RequireAllowed(scope, Allowed::kStored, "->", follow.component.span);
    return Follow(scope, follow, BindExpr(scope, *follow.reference), span);
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Unary& unary) const {
    if (unary.op == ast::UnaryOp::kPlus) return BindValue(scope, *unary.operand);
    if (unary.op == ast::UnaryOp::kMinus)
      return Negate(binding, BindValue(scope, *unary.operand), span);
    ExprPtr operand = BindExpr(scope, *unary.operand);
    if (unary.op == ast::UnaryOp::kInvert) return Apply(binding, "~", span, std::move(operand));
    return Apply(binding, "not", span, Expect(binding, std::move(operand), Type::boolean, "NOT"));
  }

  [[gnu::noinline]] ExprPtr operator()(const ast::Binary& binary) const {
    if (binary.op >= ast::BinaryOp::kEqual) return BindComparison(scope, binary, span);
    ExprPtr left = BindValue(scope, *binary.left);
    ExprPtr right = BindValue(scope, *binary.right);
    return Operate(binary.op, left, right);
  }

  [[gnu::noinline]] ExprPtr Operate(ast::BinaryOp op, ExprPtr& left, ExprPtr& right) const {
    if (IsRow(left) || IsRow(right))
      return ApplyToVectors(scope, op, std::move(left), std::move(right), span);
    if (op == ast::BinaryOp::kConcat)
      return Concatenate(binding, std::move(left), std::move(right), span);
    WarnOfCoarseRandom(binding, OperatorName(op), std::array{left, right});
    return Apply(binding, OperatorName(op), span, std::move(left), std::move(right));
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
    if (is.test == ast::IsTest::kNull) return TestForNull(BindRow(scope, *is.operand), is.negated);
    ExprPtr operand = BindExpr(scope, *is.operand);
    const bool truth = is.test == ast::IsTest::kTrue;
    operand = Expect(binding, std::move(operand), Type::boolean, truth ? "IS TRUE" : "IS FALSE");
    return Apply(binding, is.negated ? "is distinct from" : "is not distinct from", span,
                 std::move(operand), MakeBool(truth));
  }

  [[gnu::noinline]] ExprPtr TestForNull(std::vector<ExprPtr> leaves, bool negated) const {
    for (ExprPtr& leaf : leaves)
      leaf = Apply(binding, negated ? "is not null" : "is null", span, std::move(leaf));
    return MakeAnd(std::move(leaves), span);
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
    BoundQuery query = BindExprQuery(scope, *subquery.query, 0);
    if (query.columns.size() > 1 && query.columns[0].width == query.columns.size())
      return BindRowSubquery(scope, *subquery.query, std::move(query), span);
    RequireWidth(query, 1, subquery.query->span);
    return MakeScalarSubquery(binding, std::move(query), 0, span);
  }

  ExprPtr operator()(const ast::Case& node) const { return BindCase(scope, node, span); }

  [[gnu::noinline]] ExprPtr operator()(const ast::Cast& cast) const {
    const ExprPtr operand = BindValue(scope, *cast.operand);
    if (cast.is_try) return TryCastValue(binding, operand, cast.type, span);
    return CastValue(binding, operand, cast.type, span);
  }
};

[[gnu::noinline]] void FinishValue(Scope& scope, std::size_t first_shared, ExprPtr& value) {
  for (const ExprPtr& leaf : Leaves(value)) {
    if (leaf->type == Type::object) scope.binding.plan().carries_objects = true;
  }
  if (scope.shared.size() > first_shared && !IsRow(value))
    value = WrapInLets(TakeShared(scope, first_shared), std::move(value));
}

}  // namespace

ExprPtr MakeFollow(Binding& binding, ExprPtr reference, const Component& component,
                   std::uint32_t position, Span span) {
  auto expr = std::make_shared<Expr>();
  expr->kind = ExprKind::kFollow;
  expr->type = component.fields[position].type;
  expr->enumeration = component.fields[position].enumeration;
  expr->span = span;
  expr->args.push_back(std::move(reference));
  expr->field = {component.id, position};
  binding.Use(expr->field);
  return expr;
}

ExprPtr BindValue(Scope& scope, const ast::Expr& expr) {
  Binding& binding = scope.binding;
  binding.Descend(expr.span);
  const std::size_t first_shared = scope.shared.size();
  ExprPtr bound = std::visit(NodeBinder{scope, binding, binding.Place(expr.span)}, expr.node);
  binding.Ascend();
  FinishValue(scope, first_shared, bound);
  return bound;
}

ExprPtr BindExpr(Scope& scope, const ast::Expr& expr) {
  ExprPtr value = BindValue(scope, expr);
  if (IsRow(value)) FailNotSingle(scope.binding, value);
  return value;
}

[[gnu::noinline]] ExprPtr BindAlias(Scope& scope, ast::List<ast::Name> parts, Span span) {
  const ast::Name& name = parts[0];
  const auto is_named = [&](const ast::SelectItem& item) {
    return SameName(item.alias.text, name.text);
  };
  const ast::List<ast::SelectItem> visible = scope.items.first(scope.visible_items);
  const auto item = std::ranges::find_if(visible, is_named);
  if (item == visible.end()) return nullptr;
  if (std::any_of(item + 1, visible.end(), is_named)) {
    Fail(ErrorCode::ambiguous_name, Concat(name.text, " is ambiguous: it names two result columns"),
         name.span);
  }
  Binding& binding = scope.binding;
  constexpr std::size_t kCostOfLookup = 16;
  binding.Expand(
      kCostOfLookup + visible.size() / kCostOfLookup + binding.Text(item->expr->span).size(), span);
  const std::size_t volatile_calls = binding.volatile_calls;
  scope.visible_items = item - visible.begin();
  ExprPtr value = BindValue(scope, *item->expr);
  scope.visible_items = visible.size();
  if (binding.volatile_calls != volatile_calls) {
    Fail(ErrorCode::unsupported, Concat(name.text, " is random, and would be drawn again here"),
         name.span, "name it in a subquery in FROM, which draws it once");
  }
  if (parts.size() == 1) return value;
  return SelectMember(binding, value, JoinPath(binding, parts.subspan(1)), span);
}

ExprPtr BindVector(Scope& scope, const ast::Expr& expr) {
  const auto* column = std::get_if<ast::ColumnRef>(&expr.node);
  if (column == nullptr) return BindValue(scope, expr);
  return ResolveColumn(scope, column->parts, expr.span, true).expr;
}

std::vector<ExprPtr> BindRow(Scope& scope, const ast::Expr& expr) {
  const ExprPtr value = BindValue(scope, expr);
  return {Leaves(value).begin(), Leaves(value).end()};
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

std::string_view OperatorName(ast::BinaryOp op) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"+", "-", "*", "/", "%", "pow", "&", "|", "<<", ">>", "||", "=", "<>", "<", "<=", ">",
       ">=", "is distinct from", "is not distinct from"});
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
  const ColumnId id = binding_.AddColumnFor("operand", *operand);
  ExprPtr name = binding_.Read(id, operand->span);
  named_.push_back({id, std::move(operand)});
  return name;
}

ExprPtr SharedOperands::Wrap(ExprPtr body) {
  return WrapInLets(std::move(named_), std::move(body));
}

}  // namespace entable::internal::binder
