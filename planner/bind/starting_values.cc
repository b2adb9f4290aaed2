#include "planner/bind/starting_values.h"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "planner/bind/writes.h"
#include "planner/make.h"

namespace entable::internal {
namespace {

PlanPtr AsManyRowsAsAsked(binder::Binding& binding) {
  auto count = std::make_shared<Expr>(Expr{.kind = ExprKind::kParameter, .type = Type::int64});
  return binding.NewPlan(Range{binding.AddColumn("i", Type::int64),
                               MakeConstant(std::int64_t{0}, Type::int64), std::move(count),
                               MakeConstant(std::int64_t{1}, Type::int64)});
}

}  // namespace

BoundStartingValues BindStartingValues(const BindContext& context,
                                       std::span<const ComponentId> components,
                                       std::span<const FieldId> given, std::string_view bundle) {
  BoundStartingValues bound{.components = {components.begin(), components.end()}};
  binder::Binding binding(context, nullptr, bound.plan);
  binder::Additions additions;
  if (!bundle.empty()) {
    const ast::Term term{.name = {bundle, {}}};
    additions = binder::BindAdditions(binding, {&term, 1}, "a bundle");
  }
  for (const binder::Member& member : additions.members) {
    if (std::ranges::count(components, member.component->id) == 0)
      bound.components.push_back(member.component->id);
  }
  const std::set<FieldId> skipped(given.begin(), given.end());
  std::vector<Computed> columns;
  for (const ComponentId id : bound.components) {
    const Component& component = context.catalog.component(id);
    for (std::uint32_t i = 0; i < component.fields.size(); ++i) {
      if (skipped.contains({id, i})) continue;
      ExprPtr value = binder::BindStartingValue(binding, {&component, i}, additions.values, {});
      if (value == nullptr) continue;
      const Field& field = component.fields[i];
      columns.push_back({binding.AddColumn(field.name, field.type), std::move(value)});
      bound.plan.result.push_back({field.name, columns.back().id});
      bound.fields.push_back({id, i});
    }
  }
  bound.plan.query = binding.NewProject(AsManyRowsAsAsked(binding), std::move(columns));
  return bound;
}

}  // namespace entable::internal
