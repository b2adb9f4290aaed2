#include "engine/session/statements/dependents.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/exhaustion.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/systems/system_sql.h"

namespace entable::internal {
namespace {

void Rebind(const BindContext& context, const Dependent& dependent) {
  if (dependent.kind == ast::ObjectKind::kView) {
    RebindView(context, *context.catalog.FindView(dependent.name));
  } else if (dependent.kind == ast::ObjectKind::kBundle) {
    RebindBundle(context, *context.catalog.FindBundle(dependent.name));
  } else if (dependent.kind == ast::ObjectKind::kFunction) {
    RebindFunction(context, *context.catalog.FindFunction(dependent.name));
  } else if (dependent.kind == ast::ObjectKind::kSystem) {
    BindSystem(context, *context.catalog.FindSystem(dependent.name));
  } else {
    RebindComponent(context, *context.catalog.FindComponent(dependent.name));
  }
}

std::vector<Dependent> PossibleDependents(const Catalog& catalog, const Dependent& needed) {
  std::vector<Dependent> possible;
  for (const View* view : catalog.views()) possible.push_back({ast::ObjectKind::kView, view->name});
  for (const Bundle* bundle : catalog.bundles())
    possible.push_back({ast::ObjectKind::kBundle, bundle->name});
  // A default or a check reaches other components only by naming them, or through a function.
  const std::vector<const Function*> functions = catalog.functions();
  const std::string name = FoldCase(needed.name.substr(0, needed.name.find('"')));
  const auto mentions = [&](std::string_view sql) {
    return (!functions.empty() && sql.find('(') != std::string_view::npos) ||
           (sql.size() > name.size() && FoldCase(sql).find(name) != std::string::npos);
  };
  for (const Component* component : catalog.components()) {
    if (std::ranges::any_of(component->checks_sql, mentions) ||
        std::ranges::any_of(component->fields, mentions, &Field::default_sql)) {
      possible.push_back({KindOf(*component), component->name});
    }
  }
  std::erase_if(possible,
                [&](const Dependent& other) { return SameName(other.name, needed.name); });
  for (const Function* function : functions)
    possible.push_back({ast::ObjectKind::kFunction, function->name});
  for (const System* system : catalog.systems())
    possible.push_back({ast::ObjectKind::kSystem, system->name});
  return possible;
}

bool Needs(const Dependencies& used, const Catalog& catalog, const Dependent& needed) {
  if (const View* view = catalog.FindView(needed.name)) return used.views.contains(view->name);
  if (const Bundle* bundle = catalog.FindBundle(needed.name))
    return used.bundles.contains(bundle->name);
  return used.components.contains(catalog.FindComponent(needed.name)->id);
}

}  // namespace

std::optional<Dependencies> FindUses(const Session& session, const Dependent& user) {
  CheckInterrupt();
  Dependencies uses;
  BindContext context = session.Binding();
  context.dependencies = &uses;
  try {
    Rebind(context, user);
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    return std::nullopt;
  }
  return uses;
}

std::vector<Dependent> FindDependents(Session& session, const Dependent& needed) {
  std::vector<Dependent> dependents;
  for (const Dependent& other : PossibleDependents(session.catalog(), needed)) {
    std::optional<Dependencies> uses = FindUses(session, other);
    if (uses && Needs(*uses, session.catalog(), needed))
      dependents.push_back({other.kind, other.name, std::move(*uses)});
  }
  return dependents;
}

std::vector<Dependent> ValidViewsAndSystems(Session& session) {
  std::vector<Dependent> valid;
  const auto add_if_valid = [&](Dependent dependent) {
    if (FindUses(session, dependent)) valid.push_back(std::move(dependent));
  };
  for (const View* view : session.catalog().views())
    add_if_valid({ast::ObjectKind::kView, view->name});
  for (const System* system : session.catalog().systems())
    add_if_valid({ast::ObjectKind::kSystem, system->name});
  return valid;
}

std::vector<Dependent> AllValidSql(Session& session) {
  std::vector<Dependent> valid = ValidViewsAndSystems(session);
  const auto add_if_valid = [&](Dependent dependent) {
    if (FindUses(session, dependent)) valid.push_back(std::move(dependent));
  };
  for (const Bundle* bundle : session.catalog().bundles())
    add_if_valid({ast::ObjectKind::kBundle, bundle->name});
  for (const Function* function : session.catalog().functions())
    add_if_valid({ast::ObjectKind::kFunction, function->name});
  for (const Component* component : session.catalog().components())
    add_if_valid({KindOf(*component), component->name});
  return valid;
}

void RequireStillValid(Session& session, std::span<const Dependent> dependents) {
  for (const Dependent& dependent : dependents) {
    try {
      Rebind(session.Binding(), dependent);
    } catch (const Failure& failure) {
      RethrowIfExhausted(failure);
      Fail(ErrorCode::dependency,
           Concat("the change would break ", Describe(dependent), ": ", failure.message), {},
           dependent.kind == ast::ObjectKind::kComponent
               ? ""
               : Concat("drop ", Describe(dependent), " first, and create it again afterwards"));
    }
  }
}

void ChangeTimeline(Session& session, absl::FunctionRef<void()> change) {
  const std::vector<Dependent> dependents = ValidViewsAndSystems(session);
  absl::Cleanup undo = [&session, before = session.timeline()] { session.timeline() = before; };
  change();
  RequireStillValid(session, dependents);
  std::move(undo).Cancel();
}

std::string Describe(const Dependent& dependent) {
  return Concat(KindName(dependent.kind), ' ', dependent.name);
}

}  // namespace entable::internal
