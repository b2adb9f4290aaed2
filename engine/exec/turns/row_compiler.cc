#include "engine/exec/turns/row_compiler.h"

#include <algorithm>
#include <variant>

#include "engine/exec/turns/members.h"
#include "engine/exec/turns/scan_terms.h"
#include "planner/make.h"
#include "planner/optimize/predicates.h"
#include "planner/search.h"

namespace entable::internal {
namespace {

class Constant final : public RowPart {
 public:
  explicit Constant(const Expr& expr) : cell_(expr.type) {
    cell_.Append(expr.value);
    value = Scalar::At(cell_.view(), 0);
  }

  Scalar value;

 private:
  ColumnBuffer cell_;
};

// Evaluates its operand again only once `*clock` has moved.
class Remembered final : public RowNode {
 public:
  Remembered(Operand operand, const std::uint64_t* clock) : operand_(operand), clock_(clock) {}

  Scalar Evaluate() override {
    if (time_ == *clock_) return {bits_, is_null_};
    const Scalar value = operand_();
    bits_ = value.bits;
    time_ = *clock_;
    is_null_ = value.is_null;
    return value;
  }

 private:
  Operand operand_;
  const std::uint64_t* clock_;
  std::uint64_t bits_ = 0;
  std::uint64_t time_ = 0;
  std::uint64_t is_null_ = 0;
};

template <typename T>
class Follow final : public RowNode {
 public:
  Follow(const RowContext& context, FieldId field, Operand id)
      : context_(context),
        finder_(*context.state, field.component),
        position_(field.position),
        id_(id) {}

  Scalar Evaluate() override {
    const Scalar id = id_();
    const FoundRow found = id.is_null ? FoundRow() : finder_.Find(*context_.state, id.as<Entity>());
    return found ? ReadCell<T>(found.columns[position_], found.row) : Scalar();
  }

 private:
  const RowContext& context_;
  ComponentFinder finder_;
  std::uint32_t position_;
  Operand id_;
};

template <typename Compute>
class Computation final : public RowNode {
 public:
  explicit Computation(Compute compute) : compute_(std::move(compute)) {}
  Scalar Evaluate() override { return compute_(); }

 private:
  Compute compute_;
};

template <typename Compute>
Operand NodeOf(RowCompiler& compiler, Compute compute) {
  return {compiler.New<Computation<Compute>>(std::move(compute))};
}

// `decider` is the value that settles it: false for AND.
Operand CompileAndOr(RowCompiler& compiler, std::vector<Operand> args, bool decider) {
  return NodeOf(compiler, [args = std::move(args), decider] {
    bool has_null = false;
    for (const Operand& arg : args) {
      const Scalar value = arg();
      if (!value.is_null && (value.bits != 0) == decider) return value;
      has_null |= value.is_null;
    }
    return Scalar{decider ? 0U : 1U, has_null};
  });
}

Operand CompileCase(RowCompiler& compiler, std::vector<Operand> args) {
  return NodeOf(compiler, [args = std::move(args)] {
    const Operand* arm = args.data();
    for (; arm != &args.back(); arm += 2) {
      if (arm[0]().is_true()) return arm[1]();
    }
    return (*arm)();
  });
}

Operand CompileCoalesce(RowCompiler& compiler, std::vector<Operand> args) {
  return NodeOf(compiler, [args = std::move(args)] {
    for (const Operand& arg : args) {
      if (const Scalar value = arg(); !value.is_null) return value;
    }
    return Scalar();
  });
}

Operand CompileInList(RowCompiler& compiler, Type type, std::vector<Operand> args) {
  return NodeOf(compiler, [type, args = std::move(args)] {
    const Scalar value = args[0]();
    bool has_null = value.is_null;
    for (std::size_t i = 1; !value.is_null && i < args.size(); ++i) {
      const Scalar item = args[i]();
      if (!item.is_null && AreEqual(type, value, item)) return Scalar::Of(true);
      has_null |= item.is_null;
    }
    return Scalar{0, has_null};
  });
}

Operand CompileMembership(RowCompiler& compiler, const Expr& expr, Operand id) {
  const bool of_component = expr.kind == ExprKind::kHas;
  const ComponentId component = expr.field.component;
  const bool of_links = of_component && compiler.state().catalog().component(component).kind ==
                                            ComponentKind::kRelation;
  return NodeOf(compiler, [&context = compiler.context(), id, component, of_component, of_links] {
    const Scalar value = id();
    if (value.is_null) return value;
    const State& state = *context.state;
    const auto entity = value.as<Entity>();
    if (of_links) return Scalar::Of(state.HasLink(component, entity));
    return Scalar::Of(of_component ? state.Has(entity, component) : state.Alive(entity));
  });
}

Operand CompileFollow(RowCompiler& compiler, const Expr& expr, Operand id) {
  return VisitCell(expr.type, [&]<typename T>(T) -> Operand {
    return {compiler.New<Follow<T>>(compiler.context(), expr.field, id)};
  });
}

bool HasLoop(const Plan& plan) {
  if (const auto* scan = std::get_if<Scan>(&plan.node)) return scan->search->entity == nullptr;
  if (const auto* values = std::get_if<Values>(&plan.node)) return values->rows.size() > 1;
  return plan.inputs.empty() ||
         std::ranges::any_of(plan.inputs, [](const PlanPtr& input) { return HasLoop(*input); });
}

void AppendAllColumns(const Plan& plan, ColumnList& columns) {
  AppendDefinedColumns(plan, columns);
  for (const PlanPtr& input : plan.inputs) AppendAllColumns(*input, columns);
}

}  // namespace

RowCompiler::RowCompiler(const StatementPlan& plan, RowContext& context)
    : plan_(plan),
      context_(context),
      registers_(plan.columns.size()),
      is_read_(plan.columns.size()) {}

RowCompiler::Terms RowCompiler::NoTerms() {
  return Terms(
      0, [](const Expr* expr) { return HashExpr(*expr); },
      [](const Expr* a, const Expr* b) { return SameExpr(*a, *b); });
}

RowQuery* RowCompiler::CompileQuery(const Plan& plan, std::span<const ExprPtr> exprs, RowSink& sink,
                                    absl::FunctionRef<void()> consume) {
  auto* start = New<RowQuery>(context_);
  ColumnList columns;
  AppendAllColumns(plan, columns);
  Query outer = std::exchange(query_, {ColumnSet(columns), HasLoop(plan), &start->run});
  Terms outer_terms = std::exchange(terms_, NoTerms());
  for (const ExprPtr& expr : exprs) CountUses(*expr);
  CountUses(plan);
  Feed outer_feed = std::exchange(feed_, {});
  CompileOver(plan, consume);
  if (IsSingleRow(BelowRowByRow(plan))) {
    start->first = &sink;
    for (const Plan* stage = &plan; !stage->inputs.empty(); stage = stage->inputs[0].get())
      start->first = &CompileStage(*stage, *start->first);
  } else {
    start->source = Compile(plan, sink);
  }
  query_ = std::move(outer);
  feed_ = std::move(outer_feed);
  terms_ = std::move(outer_terms);
  return start;
}

void RowCompiler::CompileOver(const Plan& input, absl::FunctionRef<void()> compile) {
  ColumnList later;
  const Plan* below = &input;
  for (; !below->inputs.empty(); below = below->inputs.back().get()) {
    const auto* join = std::get_if<Join>(&below->node);
    if (join != nullptr ? join->kind != JoinKind::kInner : &BelowRowByRow(*below) == below) break;
    AppendDefinedColumns(*below, later);
  }
  const auto* scan = std::get_if<Scan>(&below->node);
  if (scan != nullptr && !scan->search->axes.empty() &&
      scan->search->order != Search::Order::kRandom) {
    ScanTerms*& terms = scan_terms_[below];
    if (terms == nullptr) terms = New<ScanTerms>(context_, *scan);
    feed_ = {terms, ColumnSet(std::move(later))};
  }
  compile();
  feed_ = {};
}

ScanTerms* RowCompiler::TermsOf(const Plan& scan) const {
  const auto found = scan_terms_.find(&scan);
  return found != scan_terms_.end() ? found->second : nullptr;
}

bool RowCompiler::MayRemember(const Expr& expr) const {
  const bool is_leaf = expr.args.empty() && expr.kind != ExprKind::kSingleton;
  const bool is_free =
      IsCall(expr, "cast") && expr.args[0]->type == Type::int32 && expr.type == Type::int64;
  return query_.run != nullptr && !is_leaf && !is_free && IsSmall(expr) && !IsVolatile(expr);
}

void RowCompiler::CountUses(const Expr& expr) {
  if (MayRemember(expr) && ++terms_[&expr].uses > 1) return;
  for (const ExprPtr& arg : expr.args) CountUses(*arg);
}

void RowCompiler::CountUses(const Plan& plan) {
  ForEachExpr(plan, [&](const ExprPtr& expr) { CountUses(*expr); });
  for (const PlanPtr& input : plan.inputs) CountUses(*input);
}

// A term is computed once a run if it does not depend on the row, and else once a row.
Operand RowCompiler::Compile(const Expr& expr) {
  constexpr std::size_t kMostNodesOfTerm = 512;
  if (feed_.terms != nullptr && lets_.empty() && IsSmall(expr, kMostNodesOfTerm) &&
      !Reads(expr, feed_.later)) {
    if (const Operand term = feed_.terms->Add(*this, expr)) return term;
  }
  // What is remembered may be used where the terms of this search are not at hand.
  if (!MayRemember(expr) || (feed_.terms != nullptr && Reads(expr, query_.columns)))
    return CompileNode(expr);
  const ColumnSet read = ColumnsRead(expr);
  if (std::ranges::any_of(lets_, [&](ColumnId let) { return read.Contains(let); }))
    return CompileNode(expr);
  Term& term = terms_[&expr];
  if (term.remembered) return term.remembered;
  const bool is_invariant = !Reads(expr, query_.columns);
  if (term.uses <= 1 && !(is_invariant && query_.has_loop)) return CompileNode(expr);
  const bool has_loop = std::exchange(query_.has_loop, query_.has_loop && !is_invariant);
  term.remembered = {New<Remembered>(CompileNode(expr), is_invariant ? query_.run : &context_.row)};
  query_.has_loop = has_loop;
  return term.remembered;
}

Operand RowCompiler::CompileAlone(const ExprPtr& expr) {
  const std::uint64_t* run = std::exchange(query_.run, nullptr);
  const Operand operand = Compile(expr);
  query_.run = run;
  return operand;
}

std::vector<Operand> RowCompiler::CompileAll(std::span<const ExprPtr> exprs) {
  std::vector<Operand> operands;
  operands.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) operands.push_back(Compile(*expr));
  return operands;
}

Operand RowCompiler::CompileNode(const Expr& expr) {
  static constexpr Scalar kNull;
  static const Scalar kSingletonId = Scalar::Of(kSingletonRow);
  if (expr.type == Type::null) return {nullptr, &kNull};
  switch (expr.kind) {
    case ExprKind::kConstant:
      return {nullptr, &New<Constant>(expr)->value};
    case ExprKind::kParameter:
      return {nullptr, &context_.parameters[expr.index]};
    case ExprKind::kColumn:
      return {nullptr, Read(expr.column)};
    case ExprKind::kCall:
      return CompileCall(*this, expr);
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return CompileAndOr(*this, CompileAll(expr.args), expr.kind == ExprKind::kOr);
    case ExprKind::kCoalesce:
      return CompileCoalesce(*this, CompileAll(expr.args));
    case ExprKind::kCase:
      return CompileCase(*this, CompileAll(expr.args));
    case ExprKind::kInList:
      return CompileInList(*this, expr.args[0]->type, CompileAll(expr.args));
    case ExprKind::kLet: {
      const Operand value = Compile(*expr.args[0]);
      lets_.push_back(expr.column);
      const Operand body = Compile(*expr.args[1]);
      lets_.pop_back();
      return NodeOf(*this, [value, body, name = RegisterOf(expr.column)] {
        *name = value();
        return body();
      });
    }
    case ExprKind::kAlive:
    case ExprKind::kHas:
      return CompileMembership(*this, expr, Compile(*expr.args[0]));
    case ExprKind::kFollow:
      return CompileFollow(*this, expr, Compile(*expr.args[0]));
    case ExprKind::kSingleton:
      return CompileFollow(*this, expr, {nullptr, &kSingletonId});
    case ExprKind::kCurrentTick:
      return NodeOf(*this,
                    [&context = context_] { return Scalar::Of(context.state->counters().tick); });
    default:
      return {CompileSubquery(*this, expr)};
  }
}

std::vector<ColumnId> RowCompiler::ReadFrom(const Plan& plan) const {
  std::vector<ColumnId> columns;
  for (const ColumnId column : ProducedColumns(plan)) {
    if (IsRead(column)) columns.push_back(column);
  }
  return columns;
}

}  // namespace entable::internal
