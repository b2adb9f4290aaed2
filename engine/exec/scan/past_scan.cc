#include "engine/exec/scan/past_scan.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "common/strings.h"
#include "engine/exec/cache/matches.h"
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/operators/operators.h"
#include "planner/past.h"
#include "storage/schema/user_types.h"
#include "storage/state/timeline.h"

namespace entable::internal {
namespace {

bool IsReadableAs(const Field& then, const Field& wanted) {
  if (then.enumeration == nullptr || wanted.enumeration == nullptr)
    return then.type == wanted.type && then.enumeration == wanted.enumeration;
  return IsPrefixOf(*then.enumeration, *wanted.enumeration);
}

// Finds by name, in the schema of one moment, what a scan names in the schema that it was bound to.
class SchemaTranslator {
 public:
  SchemaTranslator(const Catalog& bound, const State& moment) : bound_(bound), moment_(moment) {}

  void Translate(Scan& scan) const {
    const auto translate_all = [&](std::vector<ComponentId>& ids) {
      for (ComponentId& id : ids) id = Find(id).id;
    };
    if (scan.table) scan.table = Find(*scan.table).id;
    translate_all(scan.pattern.all);
    translate_all(scan.pattern.none);
    for (std::vector<ComponentId>& any : scan.pattern.any) translate_all(any);
    if (scan.pattern.only) translate_all(*scan.pattern.only);
    for (LinkTerm& link : scan.pattern.links) link.relation = Find(link.relation).id;
    for (ScanColumn& column : scan.columns) {
      if (column.kind == ScanColumn::Kind::kField) column.field = Find(column.field);
      if (column.kind == ScanColumn::Kind::kPresence)
        column.field = {Find(column.field.component).id};
    }
  }

 private:
  const Component& Find(ComponentId id) const {
    const Component& wanted = bound_.component(id);
    const Component* found = moment_.catalog().FindComponent(wanted.name);
    if (found == nullptr || found->kind != wanted.kind) FailMissing(wanted.name);
    return *found;
  }

  FieldId Find(FieldId id) const {
    const Field& wanted = bound_.field(id);
    const Component& component = Find(id.component);
    const std::optional<std::uint32_t> position = FindField(component, wanted.name);
    if (!position || !IsReadableAs(component.fields[*position], wanted)) {
      FailMissing(Concat(component.name, '.', wanted.name, ' ', TypeNameOf(wanted)));
    }
    return {component.id, *position};
  }

  [[noreturn]] void FailMissing(std::string_view what) const {
    Fail(ErrorCode::unknown_name,
         Concat("there was no ", what, " at tick ", moment_.counters().tick), {},
         "a tick that is written as a number is read by its own schema");
  }

  const Catalog& bound_;
  const State& moment_;
};

// Visits what the scan evaluates as it starts. That belongs to the present.
template <typename Visit>
void ForEachFixedValue(Scan& scan, Visit visit) {
  for (RowLookup& lookup : scan.lookups) std::ranges::for_each(lookup.entities, visit);
  for (LinkTerm& link : scan.pattern.links) {
    if (link.target != nullptr) visit(link.target);
  }
}

class PastScanOperator final : public Operator {
 public:
  PastScanOperator(const Plan& plan, const Scan& scan, const Scope& scope)
      : plan_(plan), past_(*scan.past), execution_(scope.execution()), own_(InItsOwnTime(scan)) {
    if (past_.tick != nullptr) tick_.emplace(*past_.tick, scope);
    ForEachFixedValue(own_, [&](ExprPtr& expr) {
      const auto index = static_cast<std::uint32_t>(fixed_.size());
      fixed_.emplace_back(*expr, scope);
      expr = std::make_shared<Expr>(
          Expr{.kind = ExprKind::kParameter, .type = expr->type, .index = index});
    });
  }

  Work Open() override {
    try {
      const State* moment = FindMoment();
      if (moment == nullptr) return {};
      if (inner_ == nullptr || inner_->catalog_version != moment->catalog().version())
        Rebuild(*moment);
      values_.clear();
      for (FixedValue& value : fixed_) values_.push_back(value.Evaluate().ValueAt(0));
      Execution& execution = inner_->execution;
      execution.state = moment;
      execution.parameters = values_;
      execution.run_started = ++execution.clock;
      return inner_->source->Open();
    } catch (Failure& failure) {
      if (failure.span.empty() && past_.tick != nullptr) failure.span = past_.tick->span;
      throw;
    }
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    return inner_->source->Produce(morsel, worker, consumer);
  }

 private:
  struct Inner {
    Inner(Scan scan, const StatementPlan& plan) : scan(std::move(scan)), execution(plan, matches) {}

    Scan scan;
    std::uint64_t catalog_version = 0;
    CacheCounts counts;
    MatchCache matches{counts};
    Execution execution;
    Scope scope{execution};
    OperatorPtr source;
  };

  // The timeline keeps it while the statement runs.
  const State* FindMoment() {
    if (!tick_) return execution_.timeline->RequireSnapshot(past_.snapshot).get();
    const Vector tick = tick_->Evaluate();
    return tick.is_null(0) ? nullptr
                           : execution_.timeline->RequireTick(tick.cells<std::int64_t>()[0]).get();
  }

  void Rebuild(const State& moment) {
    auto inner = std::make_unique<Inner>(own_, execution_.plan);
    SchemaTranslator(*past_.catalog, moment).Translate(inner->scan);
    inner->catalog_version = moment.catalog().version();
    inner->execution.state = &moment;
    inner->execution.workers = execution_.workers;
    inner->source = MakeOperator(plan_, inner->scan, inner->scope);
    inner_ = std::move(inner);
  }

  const Plan& plan_;
  const Past& past_;
  const Execution& execution_;
  Scan own_;  // with parameters in the place of fixed_
  std::optional<FixedValue> tick_;
  std::vector<FixedValue> fixed_;
  std::vector<Value> values_;
  std::unique_ptr<Inner> inner_;
};

}  // namespace

OperatorPtr MakePastScan(const Plan& plan, const Scan& scan, const Scope& scope) {
  return std::make_unique<PastScanOperator>(plan, scan, scope);
}

}  // namespace entable::internal
