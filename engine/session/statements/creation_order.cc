#include "engine/session/statements/creation_order.h"

#include <set>
#include <utility>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/dependents.h"

namespace entable::internal {
namespace {

std::vector<std::string> NamesNeededBy(const Session& session, const std::string& name) {
  const Catalog& catalog = session.catalog();
  const Dependencies uses =
      FindUses(session, {KindOfName(catalog, name).value(), name}).value_or(Dependencies());
  std::vector<std::string> names;
  for (const ComponentId id : uses.components) names.push_back(catalog.component(id).name);
  for (const std::string& bundle : uses.bundles) {
    if (bundle != name) names.push_back(bundle);
  }
  return names;
}

// `names` and all that they need, each after what it needs.
std::vector<std::string> WithNeedsFirst(const Session& session, std::vector<std::string> names) {
  struct Visit {
    std::string name;
    bool is_ready = false;
  };
  std::vector<Visit> pending;
  const auto push = [&](std::vector<std::string> more) {
    for (; !more.empty(); more.pop_back()) pending.push_back({std::move(more.back())});
  };
  std::set<std::string> seen;
  std::vector<std::string> order;
  for (push(std::move(names)); !pending.empty();) {
    Visit visit = std::move(pending.back());
    pending.pop_back();
    if (visit.is_ready) {
      order.push_back(std::move(visit.name));
    } else if (seen.insert(visit.name).second) {
      pending.push_back({visit.name, true});
      push(NamesNeededBy(session, visit.name));
    }
  }
  return order;
}

}  // namespace

std::vector<std::string> CreationOrder(const Session& session) {
  std::vector<std::string> names;
  for (const Component* component : session.catalog().components())
    names.push_back(component->name);
  for (const Bundle* bundle : session.catalog().bundles()) names.push_back(bundle->name);
  return WithNeedsFirst(session, std::move(names));
}

void RequireCreatable(const Session& session, const Component& component) {
  for (const std::string& name : WithNeedsFirst(session, NamesNeededBy(session, component.name))) {
    if (name != component.name) continue;
    Fail(ErrorCode::dependency, Concat("the defaults of ", name, " would need ", name, " itself"),
         {}, "add the field without this default, and fill it with UPDATE");
  }
}

}  // namespace entable::internal
