// COPY pattern TO.
#include <algorithm>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "common/strings.h"
#include "planner/bind/from.h"
#include "planner/bind/queries.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

// A field whose name another of the pattern has is written as Component.field.
void QualifySharedNames(Binding& binding, const Source& source, std::vector<NamedExpr>& items) {
  NameMap<std::size_t> uses;
  for (const Member& member : source.members) {
    for (const Field& field : member.component->fields) ++uses[field.name];
  }
  for (NamedExpr& item : items) {
    if (uses[item.name] < 2 || item.expr->kind != ExprKind::kColumn) continue;
    const auto column = std::ranges::find(*source.scanned, item.expr->column, &ScanColumn::id);
    item.name = binding.Keep(
        Concat(binding.catalog().component(column->field.component).name, '.', item.name));
  }
}

void AddOptionalTags(Scope& scope, Source& source, Span span, std::vector<NamedExpr>& items) {
  for (const Member& member : source.members) {
    if (!member.optional || !member.component->fields.empty()) continue;
    const std::string& name = member.component->name;
    if (std::ranges::any_of(items,
                            [&](const NamedExpr& item) { return SameName(item.name, name); })) {
      scope.binding.Warn(Concat("the tag ", name, " is left out, since a field has its name"));
    } else {
      items.push_back({name, MakeHas(ReadId(scope, source, span), member.component->id, span)});
    }
  }
}

}  // namespace

BoundQuery BindCopiedPattern(Binding& binding, const ast::Select& select) {
  Scope scope(binding, nullptr);
  PlanPtr rows = BindFrom(scope, select.from);
  std::vector<NamedExpr> items = BindItems(scope, select.items);
  Source& source = *scope.sources[0];
  QualifySharedNames(binding, source, items);
  const ast::Expr& first = *select.items[0].expr;
  if (std::holds_alternative<ast::Star>(first.node))
    AddOptionalTags(scope, source, first.span, items);
  return ProjectItems(scope, std::move(rows), items);
}

}  // namespace entable::internal::binder
