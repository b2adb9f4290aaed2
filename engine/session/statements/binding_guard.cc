#include "engine/session/statements/binding_guard.h"

#include <map>
#include <utility>
#include <variant>

#include "common/exhaustion.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/systems/system_sql.h"
#include "planner/optimize/optimizer.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// Lists what a statement uses, in terms that hold from one binding of it to the next.
class UseLister {
 public:
  // Pruning leaves out what a * gives in vain, as under EXISTS.
  UseLister(StatementPlan& plan, std::vector<std::string>& uses) : plan_(plan), uses_(uses) {
    PruneColumns(plan);
    for (const SharedCte& cte : plan.shared_ctes) ctes_[cte.cte] = &cte.columns;
    for (const SharedCte& cte : plan.shared_ctes) Add(*cte.definition);
    for (const Write& write : plan.writes) Add(write);
    if (plan.query != nullptr) Add(*plan.query);
  }

  void Add(ColumnId column) { uses_.push_back(Origin(column)); }

 private:
  static std::string Label(FieldId field) {
    return Concat(ToIndex(field.component), '.', field.position);
  }

  std::string Origin(ColumnId column) const {
    const auto found = origins_.find(column);
    return found == origins_.end() ? plan_.columns[ToIndex(column)].name : found->second;
  }

  void Add(const Expr& expr) {
    if (expr.subquery != nullptr) Add(*expr.subquery);
    for (const ExprPtr& arg : expr.args) Add(*arg);
    using enum ExprKind;
    if (expr.kind == kFollow || expr.kind == kSingleton) uses_.push_back(Label(expr.field));
    if (expr.kind == kColumn || expr.kind == kScalarSubquery || expr.kind == kInSubquery)
      Add(expr.column);
  }

  void Add(const Plan& plan) {
    if (const auto* with = std::get_if<With>(&plan.node)) ctes_[with->cte] = &with->columns;
    for (const PlanPtr& input : plan.inputs) Add(*input);
    std::visit([&](const auto& node) { AddColumnsOf(node); }, plan.node);
    ForEachExpr(plan, [&](const ExprPtr& expr) { Add(*expr); });
  }

  void AddColumnsOf(const Scan& scan) {
    for (const ScanColumn& column : scan.columns) {
      if (column.kind == ScanColumn::Kind::kField) origins_[column.id] = Label(column.field);
    }
  }

  void AddColumnsOf(const CteScan& scan) {
    const auto cte = ctes_.find(scan.cte);
    for (std::size_t i = 0; cte != ctes_.end() && i < scan.columns.size(); ++i) {
      std::string origin = Origin((*cte->second)[i]);
      origins_[scan.columns[i]] = std::move(origin);
    }
  }

  // Their names are their SQL, which a rename changes.
  void AddColumnsOf(const Project& project) {
    for (const Computed& column : project.columns) Number(column.id);
  }
  void AddColumnsOf(const Aggregate& aggregate) {
    for (const AggregateCall& call : aggregate.calls) Number(call.id);
  }
  void Number(ColumnId column) { origins_[column] = Concat('#', computed_++); }

  void AddColumnsOf(const Sort& sort) {
    for (const SortKey& key : sort.keys) Add(key.column);
  }

  void AddColumnsOf(const auto& node) {
    if constexpr (requires { node.input_columns; }) {
      for (const std::vector<ColumnId>& columns : node.input_columns) {
        for (const ColumnId column : columns) Add(column);
      }
    }
  }

  void Add(const std::vector<Assignment>& assignments) {
    for (const Assignment& assignment : assignments) {
      if (assignment.only_if_added) continue;
      uses_.push_back(Label(assignment.field));
      Add(*assignment.value);
    }
  }

  void Add(const Write& write) {
    Add(*write.source);
    if (write.id != nullptr) Add(*write.id);
    Add(write.assignments);
    if (!write.on_conflict) return;
    for (const FetchedField& read : write.on_conflict->existing)
      origins_[read.id] = Label(read.field);
    Add(write.on_conflict->assignments);
    if (write.on_conflict->where != nullptr) Add(*write.on_conflict->where);
  }

  const StatementPlan& plan_;
  std::vector<std::string>& uses_;
  std::map<CteId, const std::vector<ColumnId>*> ctes_;
  std::map<ColumnId, std::string> origins_;
  std::size_t computed_ = 0;
};

}  // namespace

BindingGuard::BindingGuard(Session& session, std::span<const Dependent> dependents)
    : session_(session) {
  for (const Dependent& dependent : dependents) {
    if (dependent.kind == ast::ObjectKind::kView) {
      const View& view = *session.catalog().FindView(dependent.name);
      all_.push_back({&dependent, BindingsOf(dependent), SpellOutStars(session.Binding(), view)});
    } else if (dependent.kind == ast::ObjectKind::kSystem) {
      all_.push_back({&dependent, BindingsOf(dependent)});
    }
  }
}

// Each view comes after those that it reads, and before the systems.
void BindingGuard::Enforce() const {
  for (const Before& before : all_) {
    if (IsUnchanged(before)) continue;
    const Dependent& dependent = *before.dependent;
    if (dependent.kind == ast::ObjectKind::kView) {
      const std::string written = session_.catalog().FindView(dependent.name)->query_sql;
      session_.store().SetViewQuery(dependent.name, before.spelled_out);
      if (IsUnchanged(before)) continue;
      session_.store().SetViewQuery(dependent.name, written);
    }
    RequireStillValid(session_, {&dependent, 1});
    Fail(ErrorCode::dependency,
         Concat("the change would alter which fields ", Describe(dependent), " uses"), {},
         Concat("drop ", Describe(dependent), " first, and create it again afterwards"));
  }
}

BindingGuard::Bindings BindingGuard::BindingsOf(const Dependent& dependent) const {
  const Catalog& catalog = session_.catalog();
  Bindings bindings;
  if (dependent.kind == ast::ObjectKind::kSystem) {
    for (StatementPlan& plan : BindSystem(session_.Binding(), *catalog.FindSystem(dependent.name)))
      UseLister(plan, bindings);
    return bindings;
  }
  StatementPlan plan = RebindView(session_.Binding(), *catalog.FindView(dependent.name));
  UseLister uses(plan, bindings);
  for (const ResultColumn& column : plan.result) {
    uses.Add(column.id);
    bindings.push_back(column.name);
  }
  return bindings;
}

bool BindingGuard::IsUnchanged(const Before& before) const {
  try {
    return BindingsOf(*before.dependent) == before.bindings;
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    return false;
  }
}

}  // namespace entable::internal
