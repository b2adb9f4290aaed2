#include "planner/bind/procedures.h"

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>
#include <variant>

#include "common/strings.h"
#include "planner/bind/expressions.h"
#include "planner/bind/grouping.h"
#include "planner/bind/patterns.h"
#include "planner/bind/queries.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/bind/writes.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

std::shared_ptr<Expr> MakeVariable(std::uint32_t index, Type type, Span span = {}) {
  auto variable = MakeParameter(index, type, span);
  variable->is_variable = true;
  return variable;
}

// The scopes of the loops around a statement, the innermost last, and the names of LET.
class Surroundings final : public NamedValues {
 public:
  Surroundings(Binding& binding, std::span<const Local> locals)
      : binding_(binding), locals_(locals) {
    Open().values = this;
    for (const Local& local : locals) {
      if (!local.leaves.empty()) continue;
      Source& source = Open().AddSource();
      source.name = local.name;
      source.has_alias = source.has_entity = true;
      source.members = local.members;
      source.turn = MakeVariable(local.parameter, Type::entity);
    }
  }

  ExprPtr Find(const ast::Name& name) override {
    for (const Local& local : std::views::reverse(locals_)) {
      if (local.leaves.empty() || !SameName(local.name, name.text)) continue;
      std::vector<ExprPtr> leaves;
      std::vector<std::string_view> names;
      for (const Local::Leaf& leaf : local.leaves) {
        const auto index = static_cast<std::uint32_t>(local.parameter + leaves.size());
        auto value = MakeVariable(index, leaf.type, name.span);
        value->enumeration = leaf.enumeration;
        leaves.push_back(leaf.constant != nullptr ? leaf.constant : std::move(value));
        names.push_back(leaf.name);
      }
      return local.is_row ? MakeRow(binding_, std::move(leaves), name.span, std::move(names))
                          : leaves[0];
    }
    return nullptr;
  }

  void AppendNames(std::vector<std::string>& names) const override {
    for (const Local& local : locals_) names.emplace_back(local.name);
  }

 private:
  Scope& Open() {
    binding_.surroundings = scopes_.emplace_back(std::make_unique<Scope>(binding_, nullptr)).get();
    return *binding_.surroundings;
  }

  Binding& binding_;
  std::span<const Local> locals_;
  std::vector<std::unique_ptr<Scope>> scopes_;
};

PlanPtr KeepEntity(Scope& scope, PlanPtr scan, const ExprPtr& entity, Span span) {
  Binding& binding = scope.binding;
  return binding.NewFilter(
      std::move(scan),
      Compare(binding, "=", span, ReadId(scope, *scope.sources.back(), span), entity));
}

bool IsShuffle(const Binding& binding, ast::List<ast::OrderItem> order) {
  const auto* call = order.size() == 1 ? std::get_if<ast::Call>(&order[0].expr->node) : nullptr;
  return call != nullptr && SameName(call->name.text, "random") && call->arguments.empty() &&
         !call->star && call->over == nullptr && call->filter == nullptr &&
         binding.catalog().FindFunction("random") == nullptr &&
         binding.functions().Overloads(Concat(kHidingPrefix, "random")).empty();
}

// The name of a leaf within its row.
std::string_view BelowHead(std::string_view name) {
  return name.substr(name.find('.', name.rfind(')') + 1) + 1);
}

class ProcedureBinder {
 public:
  ProcedureBinder(const BindContext& context, const ParsedStatement& parsed, StatementPlan& whole)
      : context_(context), parsed_(parsed), whole_(whole) {
    whole.first_variable = static_cast<std::uint32_t>(
        std::max(parsed.parameter_count, context.parameter_types.size()));
  }

  void Add(const ast::Statement& statement, std::vector<Step>& steps) {
    if (++step_count_ > kMaxSteps) {
      Fail(ErrorCode::limit, Concat("a body has at most ", kMaxSteps, " statements"),
           statement.span);
    }
    if (const auto* let = std::get_if<ast::Let>(&statement.node)) {
      for (const ast::DefinedName& each : let->names) steps.push_back(BindLet(each));
    } else if (const auto* choice = std::get_if<ast::IfStatement>(&statement.node)) {
      for (const ast::Branch& branch : choice->branches) {
        steps.push_back(BindBranch(branch));
        steps.back().kind =
            &branch == choice->branches.data() ? Step::Kind::kIf : Step::Kind::kElse;
      }
    } else if (const auto* loop = std::get_if<ast::ForEach>(&statement.node)) {
      steps.push_back(BindLoop(*loop));
    } else if (const auto* block = std::get_if<ast::Block>(&statement.node)) {
      AddBody(block->body, steps);
    } else if (IsPlanned(statement)) {
      Plan(steps.emplace_back(),
           [&](Binding& binding) { return BindQueryOrChange(binding, statement); });
    } else {
      Fail(ErrorCode::invalid_statement,
           "a body runs only queries, INSERT, UPDATE, DELETE, CLONE, LET, IF and FOR EACH",
           statement.span);
    }
  }

 private:
  void AddBody(ast::Body body, std::vector<Step>& steps) {
    const std::size_t outer_locals = locals_.size();
    for (const ast::Statement* statement : body) Add(*statement, steps);
    locals_.resize(outer_locals);
  }

  // The optimiser rewrites one plan in place, so a turn's is bound apart.
  void Plan(Step& step, absl::FunctionRef<BoundQuery(Binding&)> bind, bool keeps_codes = false) {
    const auto plan = [&] {
      StatementPlan planned = PlanWith(context_, &parsed_, [&](Binding& binding) {
        ShowLocals(binding, locals_);
        binding.keeps_codes = keeps_codes;
        return bind(binding);
      });
      columns_ += planned.columns.size();
      if (columns_ > kMaxPlanColumns) Fail(ErrorCode::limit, "the body is too large");
      return planned;
    };
    step.plan = plan();
    if (loops_ > 0) step.by_row = plan();
    whole_.single_use |= step.plan.single_use;
    whole_.carries_objects |= step.plan.carries_objects;
    for (std::string& warning : std::exchange(step.plan.warnings, {})) {
      if (std::ranges::count(whole_.warnings, warning) == 0)
        whole_.warnings.push_back(std::move(warning));
    }
  }

  std::uint32_t AddVariable(std::string name) {
    CheckColumnCount(whole_.variables.size() + 1, "name", {});
    whole_.variables.push_back(std::move(name));
    return static_cast<std::uint32_t>(whole_.first_variable + whole_.variables.size() - 1);
  }

  Step BindLet(const ast::DefinedName& let) {
    Step step{.kind = Step::Kind::kLet, .span = let.value->span};
    Local local{.name = let.name.text};
    Plan(step, [&](Binding& binding) { return BindValueOf(binding, *let.value, local); }, true);
    step.variable = local.parameter =
        static_cast<std::uint32_t>(whole_.first_variable + whole_.variables.size());
    for (const Local::Leaf& leaf : local.leaves)
      AddVariable(Concat(local.name, local.is_row ? "." : "", leaf.name));
    locals_.push_back(std::move(local));
    return step;
  }

  // A subquery is the step's own query, so that the leaves of a vector come from one run of it.
  static BoundQuery BindValueOf(Binding& binding, const ast::Expr& syntax, Local& local) {
    Scope scope(binding, nullptr, {"LET"});
    BoundQuery query;
    std::vector<std::string_view> names;
    std::vector<ExprPtr> constants;
    if (const auto* subquery = std::get_if<ast::Subquery>(&syntax.node)) {
      query = BindExprQuery(scope, *subquery->query, 0);
      if (query.columns.empty()) RequireWidth(query, 1, syntax.span);
      const bool is_one_row = query.columns[0].width == query.columns.size();
      for (const NamedColumn& column : query.columns)
        names.push_back(is_one_row ? BelowHead(column.name) : column.name);
      local.is_row = names.size() > 1;
    } else {
      const ExprPtr value = BindValue(scope, syntax);
      local.is_row = IsRow(value);
      std::vector<NamedExpr> items;
      for (const ExprPtr& leaf : Leaves(value)) {
        names.push_back(local.is_row ? LeafName(binding, value, items.size()) : "");
        items.push_back({local.name, leaf});
        constants.push_back(
            leaf->kind == ExprKind::kConstant && IsLiteral(binding, leaf) ? leaf : nullptr);
      }
      query = ProjectItems(scope, MakeSingleRow(), items);
    }
    local.leaves.clear();
    for (std::size_t i = 0; i < names.size(); ++i) {
      const ColumnId id = query.columns[i].id;
      local.leaves.push_back({std::string(local.is_row ? names[i] : ""), binding.TypeOf(id),
                              binding.EnumOf(id), i < constants.size() ? constants[i] : nullptr});
    }
    return query;
  }

  Step BindBranch(const ast::Branch& branch) {
    Step step;
    if (branch.condition != nullptr) {
      Plan(step, [&](Binding& binding) {
        Scope scope(binding, nullptr);
        return BoundQuery{
            binding.NewFilter(MakeSingleRow(), BindCondition(scope, branch.condition, {"IF"}))};
      });
    }
    AddBody(branch.body, step.body);
    return step;
  }

  Step BindLoop(const ast::ForEach& loop) {
    Step step{.kind = Step::Kind::kForEach, .span = loop.target.span};
    Local turn{.name = loop.alias.text};
    Plan(step, [&](Binding& binding) { return BindList(binding, loop, step, turn); });
    step.variable = turn.parameter = AddVariable(std::string(turn.name));

    ++loops_;
    Step& guard = step.body.emplace_back(Step{.kind = Step::Kind::kTurn});
    Plan(guard, [&](Binding& binding) {
      Scope scope(binding, nullptr);
      PlanPtr scan = BindScan(scope, loop.target, loop.alias);
      std::get<Scan>(scan->node).pattern.changes.clear();
      return BoundQuery{KeepEntity(scope, std::move(scan),
                                   MakeVariable(turn.parameter, Type::entity), step.span)};
    });
    locals_.push_back(std::move(turn));
    AddBody(loop.body, guard.body);
    locals_.pop_back();
    --loops_;
    return step;
  }

  static BoundQuery BindList(Binding& binding, const ast::ForEach& loop, Step& step, Local& turn) {
    RequireWritable(binding, loop.target);
    Scope scope(binding, nullptr);
    PlanPtr rows = BindScan(scope, loop.target, loop.alias);
    Source& source = *scope.sources[0];
    if (!source.has_entity) {
      const Component& table = *source.members[0].component;
      Fail(ErrorCode::invalid_statement,
           Concat(table.name, " is a ", KindName(table), ", whose rows are not entities"),
           step.span, "FOR EACH gives turns to the entities of a pattern");
    }
    turn.members = source.members;
    const NamedExpr id = {kEntityName, ReadId(scope, source, step.span)};
    rows = binding.NewFilter(std::move(rows), BindCondition(scope, loop.where, {"WHERE"}));
    step.shuffles = IsShuffle(binding, loop.order_by);
    if (!step.shuffles) {
      scope.clause = {"ORDER BY"};
      std::vector<OrderKey> order = BindWriteOrder(scope, loop.order_by);
      rows = ProjectShared(binding, std::move(rows), TakeShared(scope));
      rows = SortRows(binding, std::move(rows), std::move(order));
    }
    return ProjectItems(scope, std::move(rows), {&id, 1});
  }

  const BindContext& context_;
  const ParsedStatement& parsed_;
  StatementPlan& whole_;
  std::vector<Local> locals_;
  int loops_ = 0;
  std::size_t step_count_ = 0;
  std::size_t columns_ = 0;
};

}  // namespace

void ShowLocals(Binding& binding, std::span<const Local> locals) {
  binding.Keep(std::make_shared<Surroundings>(binding, locals));
}

[[gnu::noinline]] PlanPtr BindTurnTable(Scope& scope, const ast::Pattern& pattern,
                                        const ast::Name& alias, bool is_target) {
  if (pattern.braces || !pattern.schema.empty()) return nullptr;
  for (Scope* around = scope.binding.Surroundings(); around != nullptr; around = around->outer) {
    if (around->sources.empty()) continue;
    const Source& turn = *around->sources[0];
    const std::string_view name = pattern.terms[0].name.text;
    if (!SameName(turn.name, name)) continue;
    if (scope.binding.catalog().HasName(name) && !(is_target && alias.empty() && turn.name == name))
      return nullptr;
    PlanPtr plan = scope.binding.NewPlan(Scan{});
    Source& source = scope.AddSource();
    source.name = alias.empty() ? turn.name : alias.text;
    source.has_alias = source.has_entity = true;
    source.members = turn.members;
    auto& scan = std::get<Scan>(plan->node);
    scan.alias = source.name;
    source.scanned = &scan.columns;
    return KeepEntity(scope, std::move(plan), turn.turn, pattern.span);
  }
  return nullptr;
}

StatementPlan BindProcedure(const BindContext& context, const ParsedStatement& parsed,
                            const ast::Statement& statement) {
  StatementPlan whole;
  ProcedureBinder(context, parsed, whole).Add(statement, whole.steps);
  return whole;
}

}  // namespace entable::internal::binder
