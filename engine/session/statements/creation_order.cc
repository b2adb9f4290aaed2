#include "engine/session/statements/creation_order.h"

#include <set>
#include <utility>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/dependents.h"

namespace entable::internal {
namespace {

std::vector<Dependent> NeededBy(const Session& session, const Dependent& user) {
  const Catalog& catalog = session.catalog();
  const Dependencies uses = FindUses(session, user).value_or(Dependencies());
  std::vector<Dependent> needed;
  for (const ComponentId id : uses.components)
    needed.push_back({KindOf(catalog.component(id)), catalog.component(id).name});
  const auto add = [&](ast::ObjectKind kind, const std::set<std::string>& names) {
    for (const std::string& name : names) {
      if (kind != user.kind || name != user.name) needed.push_back({kind, name});
    }
  };
  add(ast::ObjectKind::kBundle, uses.bundles);
  add(ast::ObjectKind::kView, uses.views);
  add(ast::ObjectKind::kFunction, uses.functions);
  return needed;
}

// `things` and all that they need, each after what it needs.
std::vector<Dependent> WithNeedsFirst(const Session& session, std::vector<Dependent> things) {
  struct Visit {
    Dependent thing;
    bool is_ready = false;
  };
  std::vector<Visit> pending;
  const auto push = [&](std::vector<Dependent> more) {
    for (; !more.empty(); more.pop_back()) pending.push_back({std::move(more.back())});
  };
  std::set<std::string> seen;
  std::vector<Dependent> order;
  for (push(std::move(things)); !pending.empty();) {
    Visit visit = std::move(pending.back());
    pending.pop_back();
    if (visit.is_ready) {
      order.push_back(std::move(visit.thing));
    } else if (seen.insert(Describe(visit.thing)).second) {
      pending.push_back({visit.thing, true});
      push(NeededBy(session, visit.thing));
    }
  }
  return order;
}

}  // namespace

std::vector<Dependent> CreationOrder(const Session& session) {
  const Catalog& catalog = session.catalog();
  std::vector<Dependent> all;
  for (const Component* each : catalog.components()) all.push_back({KindOf(*each), each->name});
  for (const Bundle* each : catalog.bundles())
    all.push_back({ast::ObjectKind::kBundle, each->name});
  for (const View* each : catalog.views()) all.push_back({ast::ObjectKind::kView, each->name});
  for (const Function* each : catalog.functions())
    all.push_back({ast::ObjectKind::kFunction, each->name});
  return WithNeedsFirst(session, std::move(all));
}

void RequireCreatable(const Session& session, const Component& component) {
  const std::string& name = component.name;
  for (const Dependent& each :
       WithNeedsFirst(session, NeededBy(session, {KindOf(component), name}))) {
    if (each.kind != KindOf(component) || each.name != name) continue;
    Fail(ErrorCode::dependency, Concat("the defaults of ", name, " would need ", name, " itself"),
         {}, "add the field without this default, and fill it with UPDATE");
  }
}

}  // namespace entable::internal
