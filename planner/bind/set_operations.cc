// VALUES, UNION, INTERSECT and EXCEPT, and the UNION that is a recursion.
#include <algorithm>
#include <utility>

#include "common/cell.h"
#include "common/strings.h"
#include "planner/bind/ctes.h"
#include "planner/bind/enums.h"
#include "planner/bind/expressions.h"
#include "planner/bind/precision.h"
#include "planner/bind/queries.h"
#include "planner/bind/types.h"
#include "planner/make.h"
#include "planner/mixed_comparison.h"

namespace entable::internal::binder {
namespace {

std::string_view SetOpName(ast::SetOp op) {
  if (op == ast::SetOp::kUnion) return "UNION";
  return op == ast::SetOp::kIntersect ? "INTERSECT" : "EXCEPT";
}

// Widens `types` to hold the columns of `query` too.
void WidenTypes(const Binding& binding, std::vector<Type>& types, const BoundQuery& query,
                ast::SetOp op) {
  for (std::size_t i = 0; i < types.size(); ++i) {
    const Type type = binding.TypeOf(query.columns[i].id);
    const std::optional<Type> wider = WiderType(types[i], type);
    if (!wider) {
      Fail(ErrorCode::type_mismatch,
           Concat(SetOpName(op), " cannot mix ", to_string(types[i]), " with ", to_string(type),
                  " in column ", i + 1),
           query.columns[i].span, "convert one of them with CAST");
    }
    types[i] = *wider;
  }
}

// Whether `column` holds integers that the float `type` may round.
bool MayRound(const Binding& binding, const NamedColumn& column, Type type) {
  const Type own = binding.TypeOf(column.id);
  if (!IsFloat(type) || !IsInteger(own) || column.fits_float) return false;
  return type == Type::float32 || own == Type::int64;
}

bool MayRoundAny(const Binding& binding, std::span<const BoundQuery> inputs, std::size_t position,
                 Type type) {
  return std::ranges::any_of(inputs, [&](const BoundQuery& input) {
    return MayRound(binding, input.columns[position], type);
  });
}

// They are no narrower than `types`, if those are given.
std::vector<Type> CommonTypes(const Binding& binding, std::span<const BoundQuery> inputs,
                              ast::SetOp op, std::vector<Type> types = {}) {
  types.resize(inputs[0].columns.size(), Type::null);
  for (const BoundQuery& input : inputs) WidenTypes(binding, types, input, op);
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (MayRoundAny(binding, inputs, i, types[i])) types[i] = Type::float64;
  }
  return types;
}

bool ComparesRows(const ast::SetOperation& operation) {
  return operation.op != ast::SetOp::kUnion || !operation.all;
}

// Rows must differ where a BIGINT and a DOUBLE do, so each operand gets a further column for what
// the rounding to DOUBLE takes off.
void AppendRoundingErrors(Binding& binding, std::span<BoundQuery> inputs,
                          std::vector<Type>& types) {
  std::vector<std::size_t> rounded;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (MayRoundAny(binding, inputs, i, types[i])) rounded.push_back(i);
  }
  for (BoundQuery& input : inputs) {
    std::vector<Computed> errors;
    for (const std::size_t i : rounded) {
      ExprPtr error = MakeConstant(std::int64_t{0}, Type::int64);
      if (const NamedColumn& column = input.columns[i]; MayRound(binding, column, types[i])) {
        error = MakeExpr(ExprKind::kCoalesce, Type::int64,
                         {Apply(binding, kRoundingError, {}, binding.Read(column.id)), error});
      }
      errors.push_back({binding.AddColumn("rounding", Type::int64), std::move(error)});
      input.columns.push_back({"rounding", errors.back().id});
    }
    input.plan = binding.NewProject(std::move(input.plan), std::move(errors));
  }
  types.resize(types.size() + rounded.size(), Type::int64);
}

// Where a column has an enum, makes it that enum in all of `inputs`, or else a text in all.
void UnifyEnumColumns(Binding& binding, std::span<BoundQuery> inputs) {
  std::vector<UserTypePtr> common(inputs[0].columns.size());
  bool has_enums = false;
  for (std::size_t i = 0; i < common.size(); ++i) {
    bool is_mixed = false;
    for (const BoundQuery& input : inputs) {
      const ColumnId id = input.columns[i].id;
      const UserTypePtr& own = binding.EnumOf(id);
      has_enums |= own != nullptr;
      if (own != nullptr) common[i] = common[i] == nullptr ? own : WiderEnum(common[i], own);
      is_mixed |= own != nullptr ? common[i] == nullptr : binding.TypeOf(id) != Type::null;
    }
    if (is_mixed) common[i] = nullptr;
  }
  if (!has_enums) return;
  for (BoundQuery& input : inputs) {
    ConvertColumns(binding, input, [&](std::size_t i, const ExprPtr& value) {
      return common[i] != nullptr ? AsCode(binding, value, common[i]) : AsLabel(binding, value);
    });
  }
}

void ConvertOperands(Binding& binding, const ast::SetOperation& operation,
                     std::span<BoundQuery> inputs, std::span<const Type> types) {
  for (BoundQuery& input : inputs) {
    if (ComparesRows(operation)) RequireComparableRows(binding, input, SetOpName(operation.op));
    ConvertColumns(binding, input, [&](std::size_t i, const ExprPtr& value) {
      return Convert(binding, value, types[i]);
    });
  }
}

// `inputs` are of the same types.
BoundQuery Combine(Binding& binding, SetKind kind, std::span<BoundQuery> inputs) {
  if (inputs.size() == 1) return std::move(inputs[0]);
  BoundQuery query = {binding.NewPlan(SetOperation{kind}), CopyColumns(binding, inputs[0].columns)};
  auto& node = std::get<SetOperation>(query.plan->node);
  node.columns = IdsOf(query.columns);
  for (BoundQuery& input : inputs) {
    node.input_columns.push_back(IdsOf(input.columns));
    query.plan->inputs.push_back(std::move(input.plan));
    for (std::size_t i = 0; i < input.columns.size(); ++i) {
      query.columns[i].is_literal &= input.columns[i].is_literal;
      query.columns[i].fits_float &= input.columns[i].fits_float;
    }
  }
  return query;
}

// By halves, so that a long run makes a shallow plan.
BoundQuery IntersectAll(Binding& binding, SetKind kind, std::span<BoundQuery> inputs) {
  if (inputs.size() <= 2) return Combine(binding, kind, inputs);
  std::vector<BoundQuery> halves;
  halves.push_back(IntersectAll(binding, kind, inputs.first(inputs.size() / 2)));
  halves.push_back(IntersectAll(binding, kind, inputs.subspan(inputs.size() / 2)));
  return Combine(binding, kind, halves);
}

BoundQuery CombineConverted(Binding& binding, const ast::SetOperation& operation,
                            std::span<BoundQuery> inputs) {
  if (operation.op == ast::SetOp::kIntersect) {
    return IntersectAll(binding, operation.all ? SetKind::kIntersectAll : SetKind::kIntersect,
                        inputs);
  }
  if (operation.op == ast::SetOp::kExcept) {
    // Taking them away one by one is taking away their union.
    inputs[1] = Combine(binding, SetKind::kUnionAll, inputs.subspan(1));
    return Combine(binding, operation.all ? SetKind::kExceptAll : SetKind::kExcept,
                   inputs.first(2));
  }
  BoundQuery query = Combine(binding, SetKind::kUnionAll, inputs);
  if (!operation.all) RemoveDuplicates(binding, query);
  return query;
}

[[gnu::noinline]] BoundQuery CombineOperands(Binding& binding, const ast::SetOperation& operation,
                                             std::span<BoundQuery> inputs) {
  UnifyEnumColumns(binding, inputs);
  std::vector<Type> types = CommonTypes(binding, inputs, operation.op);
  const std::size_t width = types.size();
  if (ComparesRows(operation)) AppendRoundingErrors(binding, inputs, types);
  ConvertOperands(binding, operation, inputs, types);
  BoundQuery query = CombineConverted(binding, operation, inputs);
  query.columns.resize(width);
  return query;
}

void AddOperand(Binding& binding, Scope* outer, const ast::Query& operand,
                std::vector<BoundQuery>& inputs) {
  inputs.push_back(BindOperandQuery(binding, outer, operand));
  RequireWidth(inputs.back(), inputs[0].columns.size(), operand.span);
}

[[gnu::noinline]] void OfferWorkingRows(Binding& binding, CommonTable& table,
                                        const BoundQuery& seed, std::span<const Type> types) {
  table.rows.columns = seed.columns;
  for (std::size_t i = 0; i < types.size(); ++i) {
    table.rows.columns[i].id =
        binding.AddColumn(seed.columns[i].name, types[i], binding.EnumOf(seed.columns[i].id));
  }
  RenameColumns(table.rows.columns, table.syntax->columns);
  table.state = CommonTable::State::kInStep;
  table.working_reads = 0;
}

[[gnu::noinline]] BoundQuery MakeRecursion(Binding& binding, const ast::SetOperation& operation,
                                           CommonTable& table, std::span<BoundQuery> inputs,
                                           std::span<const Type> types) {
  ConvertOperands(binding, operation, inputs, types);
  BoundQuery seed = Combine(binding, SetKind::kUnionAll, inputs.first(inputs.size() - 1));
  BoundQuery& step = inputs.back();
  BoundQuery query = {nullptr, table.rows.columns};
  for (NamedColumn& column : query.columns) column.is_literal = column.fits_float = false;
  query.plan = binding.NewPlan(Recursion{table.working_cte,
                                         !operation.all,
                                         IdsOf(query.columns),
                                         {IdsOf(seed.columns), IdsOf(step.columns)},
                                         std::string(table.syntax->name.text)},
                               std::move(seed.plan), std::move(step.plan));
  return query;
}

// `inputs` hold all operands but the last, which may read `table`. It is bound again for as long
// as it widens the types that it reads.
[[gnu::noinline]] BoundQuery BindRecursiveUnion(Binding& binding, Scope* outer,
                                                const ast::SetOperation& operation,
                                                CommonTable& table, std::vector<BoundQuery>& inputs,
                                                Span span) {
  const ast::Query& step = *operation.operands.back();
  UnifyEnumColumns(binding, inputs);
  std::vector<Type> types = CommonTypes(binding, inputs, operation.op);
  table.working_cte = binding.NewCte();
  while (true) {
    OfferWorkingRows(binding, table, inputs[0], types);
    AddOperand(binding, outer, step, inputs);
    table.state = CommonTable::State::kInSeed;
    if (table.working_reads == 0) return CombineOperands(binding, operation, inputs);
    const std::vector<ColumnId> offered = IdsOf(inputs[0].columns);
    UnifyEnumColumns(binding, inputs);
    const bool is_same_seed = offered == IdsOf(inputs[0].columns);
    std::vector<Type> wider =
        CommonTypes(binding, inputs, operation.op, is_same_seed ? types : std::vector<Type>());
    if (is_same_seed && wider == types) break;
    types = std::move(wider);
    inputs.pop_back();
    binding.Expand(step.span.end - step.span.begin, span);
  }
  return MakeRecursion(binding, operation, table, inputs, types);
}

}  // namespace

[[gnu::noinline]] BoundQuery BindSetOperation(Binding& binding, Scope* outer,
                                              const ast::SetOperation& operation,
                                              CommonTable* recursive, Span span) {
  const bool may_recur = recursive != nullptr && operation.op == ast::SetOp::kUnion;
  std::vector<BoundQuery> inputs;
  for (std::size_t i = 0; i + (may_recur ? 1 : 0) < operation.operands.size(); ++i) {
    AddOperand(binding, outer, *operation.operands[i], inputs);
  }
  if (may_recur) return BindRecursiveUnion(binding, outer, operation, *recursive, inputs, span);
  return CombineOperands(binding, operation, inputs);
}

[[gnu::noinline]] BoundQuery BindValues(Binding& binding, Scope* outer, const ast::Values& values) {
  const std::size_t width = values.rows[0].items.size();
  CheckColumnCount(width, "column", values.rows[0].span);
  Scope scope(binding, outer, {"VALUES"});
  BoundQuery query = {binding.NewPlan(Values{})};
  auto& node = std::get<Values>(query.plan->node);
  node.rows.assign(values.rows.size(), std::vector<ExprPtr>(width));
  std::vector<ExprPtr> cells(values.rows.size());
  for (std::size_t i = 0; i < width; ++i) {
    for (std::size_t row = 0; row < cells.size(); ++row) {
      cells[row] = BindExpr(scope, *values.rows[row].items[i]);
    }
    const bool is_literal =
        std::ranges::all_of(cells, [&](const ExprPtr& cell) { return IsLiteral(binding, cell); });
    const std::string_view name = binding.Keep(Concat("column", i + 1));
    Unify(binding, cells, Purpose::kValue, "VALUES");
    const ColumnId id = binding.AddColumnFor(name, *cells[0]);
    query.columns.push_back({name, id, cells[0]->span, is_literal});
    query.columns.back().fits_float = std::ranges::all_of(
        cells, [](const ExprPtr& cell) { return FitsExactly(*cell, Type::float32); });
    for (std::size_t row = 0; row < cells.size(); ++row) node.rows[row][i] = std::move(cells[row]);
  }
  node.columns = IdsOf(query.columns);
  return query;
}

}  // namespace entable::internal::binder
