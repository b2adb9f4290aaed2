// pattern AS OF SNAPSHOT s, and pattern AS OF TICK n.
#include <memory>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/strings.h"
#include "planner/bind/expressions.h"
#include "planner/bind/patterns.h"
#include "planner/bind/types.h"

namespace entable::internal::binder {
namespace {

void RequirePastPattern(const ast::Pattern& pattern) {
  if (!pattern.schema.empty())
    Fail(ErrorCode::unsupported, "AS OF does not apply to the tables of sys", pattern.span);
  for (const ast::Term& term : pattern.terms) {
    if (term.kind == ast::TermKind::kAdded || term.kind == ast::TermKind::kChanged) {
      Fail(ErrorCode::unsupported, "ADDED and CHANGED do not apply to the past", term.span,
           "join two moments and compare them");
    }
  }
}

// Leaves the catalogue null if the moment is not known yet.
Past BindMoment(Scope& scope, const ast::AsOf& as_of) {
  const Environment& environment = scope.binding.context().environment;
  Past past{.snapshot = std::string(as_of.snapshot.text)};
  ExprPtr tick;
  if (as_of.tick != nullptr) {
    scope.clause = {"AS OF"};
    tick = BindExpr(scope, *as_of.tick);
    past.tick = Expect(scope.binding, tick, Type::int64, "AS OF TICK");
  }
  try {
    if (tick == nullptr) {
      past.catalog = environment.SnapshotCatalog(past.snapshot);
    } else if (tick->kind == ExprKind::kConstant && IsInteger(tick->value.type())) {
      past.catalog = environment.TickCatalog(tick->value.as<std::int64_t>());
    }
  } catch (Failure& failure) {
    failure.span = tick == nullptr ? as_of.snapshot.span : as_of.tick->span;
    throw;
  }
  return past;
}

}  // namespace

[[gnu::noinline]] PlanPtr BindPastScan(Scope& scope, const ast::PatternTable& table,
                                       const ast::Name& alias) {
  Binding& binding = scope.binding;
  RequirePastPattern(table.pattern);
  Past past = BindMoment(scope, *table.as_of);
  binding.Keep(past.catalog);
  binding.past = past.catalog.get();
  PlanPtr plan = BindScan(scope, table.pattern, alias);
  binding.past = nullptr;
  scope.sources.back()->is_past = true;

  auto& scan = std::get<Scan>(plan->node);
  if (past.catalog == nullptr) past.catalog = std::make_shared<const Catalog>(binding.catalog());
  past.table = std::exchange(scan.table, std::nullopt);
  past.pattern = std::exchange(scan.pattern, {});
  scan.past = std::move(past);
  return plan;
}

}  // namespace entable::internal::binder
