// DROP.
#include <algorithm>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/dependents.h"
#include "engine/session/statements/statements.h"

namespace entable::internal {
namespace {

bool IsStoredTable(ast::ObjectKind kind) {
  return kind == ast::ObjectKind::kComponent || kind == ast::ObjectKind::kRelation ||
         kind == ast::ObjectKind::kSingleton;
}

void DropByName(Store& store, std::string_view name) {
  if (const Component* component = store.catalog().FindComponent(name)) {
    store.DropComponent(component->id);
  } else if (store.catalog().FindView(name) != nullptr) {
    store.DropView(name);
  } else if (store.catalog().FindBundle(name) != nullptr) {
    store.DropBundle(name);
  }
}

void DropIndexNamed(Store& store, const ast::Drop& drop, const ast::Name& name) {
  if (const IndexSchema* index = store.catalog().FindIndex(name.text)) {
    store.DropIndex(index->id);
  } else if (!drop.if_exists) {
    FailUnknown(store.catalog(), drop.kind, name);
  }
}

// Adds the thing to `doomed`, with those that need it if they may go too.
void Condemn(Session& session, const ast::Drop& drop, const ast::Name& name,
             std::vector<Dependent>& doomed) {
  const std::optional<ast::ObjectKind> kind = KindOfName(session.catalog(), name.text);
  if (!kind && drop.if_exists) return;
  // TABLE, which arrives as kComponent, is also what SQL calls a relation or a singleton.
  if (!kind ||
      (*kind != drop.kind && !(drop.kind == ast::ObjectKind::kComponent && IsStoredTable(*kind)))) {
    FailUnknown(session.catalog(), drop.kind, name);
  }
  const Dependent target{*kind, std::string(name.text)};
  for (const Dependent& dependent : FindDependents(session, target)) {
    const auto names_it = [&](const ast::Name& other) {
      return dependent.kind != ast::ObjectKind::kSystem && SameName(other.text, dependent.name);
    };
    const bool cascades = !IsStoredTable(dependent.kind);
    if (!(drop.cascade && cascades) && std::ranges::none_of(drop.names, names_it)) {
      Fail(ErrorCode::dependency,
           Concat("cannot drop ", Describe(target), ": ", Describe(dependent), " needs it"), {},
           Concat("drop that first", cascades ? ", or add CASCADE" : ""));
    }
    doomed.push_back(dependent);
  }
  doomed.push_back(target);
}

void DropSystemNamed(Session& session, const ast::Drop& drop, const ast::Name& name) {
  if (drop.if_exists && session.catalog().FindSystem(name.text) == nullptr) return;
  session.store().DropSystem(RequireSystem(session.catalog(), name).id);
  session.systems().ResetStatistics(name.text);
}

void DropIndexes(Session& session, const ast::Drop& drop) {
  const std::vector<Dependent> dependents = ValidViewsAndSystems(session);
  for (const ast::Name& name : drop.names)
    At(name.span, [&] { DropIndexNamed(session.store(), drop, name); });
  RequireStillValid(session, dependents);
}

void DropSnapshots(Session& session, const ast::Drop& drop) {
  ChangeTimeline(session, [&] {
    for (const ast::Name& name : drop.names) {
      if (!drop.if_exists) At(name.span, [&] { session.timeline().RequireSnapshot(name.text); });
      session.timeline().DropSnapshot(name.text);
    }
  });
}

// Stored SQL needs a type if it casts to it.
void DropTypes(Session& session, const ast::Drop& drop) {
  const std::vector<Dependent> dependents = AllValidSql(session);
  for (const ast::Name& name : drop.names) {
    if (drop.if_exists && session.catalog().FindType(name.text) == nullptr) continue;
    At(name.span, [&] { session.store().DropType(RequireType(session.catalog(), name)->name); });
  }
  RequireStillValid(session, dependents);
}

void DropWithDependents(Session& session, const ast::Drop& drop) {
  std::vector<Dependent> doomed;
  for (const ast::Name& name : drop.names)
    At(name.span, [&] { Condemn(session, drop, name, doomed); });
  for (const Dependent& thing : doomed) {
    if (thing.kind != ast::ObjectKind::kSystem) {
      DropByName(session.store(), thing.name);
    } else if (const System* system = session.catalog().FindSystem(thing.name)) {
      session.store().DropSystem(system->id);
    }
  }
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::Drop& drop) {
  Session& session = request.session;
  Atomically(session.store(), [&] {
    if (drop.kind == ast::ObjectKind::kIndex) {
      DropIndexes(session, drop);
    } else if (drop.kind == ast::ObjectKind::kSnapshot) {
      DropSnapshots(session, drop);
    } else if (drop.kind == ast::ObjectKind::kType) {
      DropTypes(session, drop);
    } else if (drop.kind == ast::ObjectKind::kSystem) {
      for (const ast::Name& name : drop.names) DropSystemNamed(session, drop, name);
    } else {
      DropWithDependents(session, drop);
    }
  });
  return nullptr;
}

}  // namespace entable::internal
