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

[[noreturn]] void FailNeeded(const Dependent& target, const Dependent& user, Span span = {}) {
  Fail(ErrorCode::dependency,
       Concat("cannot drop ", Describe(target), ": ", Describe(user), " needs it"), span,
       Concat("drop that first", IsStoredTable(user.kind) ? "" : ", or add CASCADE"));
}

void DropIfThere(Store& store, const Dependent& thing) {
  const std::string& name = thing.name;
  if (thing.kind == ast::ObjectKind::kSystem) {
    if (const System* system = store.catalog().FindSystem(name)) store.DropSystem(system->id);
  } else if (thing.kind == ast::ObjectKind::kFunction) {
    if (store.catalog().FindFunction(name) != nullptr) store.DropFunction(name);
  } else if (const Component* component = store.catalog().FindComponent(name)) {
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
      return dependent.kind < ast::ObjectKind::kIndex && SameName(other.text, dependent.name);
    };
    const bool cascades = !IsStoredTable(dependent.kind);
    if (!(drop.cascade && cascades) && std::ranges::none_of(drop.names, names_it))
      FailNeeded(target, dependent);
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
    const UserTypePtr type = RequireType(session.catalog(), name);
    for (const Function* function : session.catalog().functions()) {
      const auto takes_it = [&](const TypeMember& each) {
        return each.type.user_type == type->name;
      };
      if (std::ranges::none_of(function->parameters, takes_it)) continue;
      Fail(ErrorCode::dependency,
           Concat("cannot drop type ", type->name, ": function ", function->name, " needs it"),
           name.span, "drop that first");
    }
    At(name.span, [&] { session.store().DropType(type->name); });
  }
  RequireStillValid(session, dependents);
}

void DropFunctions(Session& session, const ast::Drop& drop) {
  std::vector<Dependent> users = AllValidSql(session);
  for (Dependent& user : users) user.uses = FindUses(session, user).value_or(Dependencies());
  const auto is_named = [&](const Dependent& user) {
    return user.kind == ast::ObjectKind::kFunction &&
           std::ranges::any_of(drop.names,
                               [&](auto name) { return SameName(name.text, user.name); });
  };
  for (const ast::Name& name : drop.names) {
    const Function* function = session.catalog().FindFunction(name.text);
    if (function == nullptr && drop.if_exists) continue;
    if (function == nullptr) FailUnknown(session.catalog(), drop.kind, name);
    const Dependent target{drop.kind, function->name};
    for (const Dependent& user : users) {
      if (!user.uses.functions.contains(target.name) || is_named(user)) continue;
      const bool cascades = !IsStoredTable(user.kind);
      if (!drop.cascade || !cascades) FailNeeded(target, user, name.span);
      DropIfThere(session.store(), user);
    }
    DropIfThere(session.store(), target);
  }
}

void DropWithDependents(Session& session, const ast::Drop& drop) {
  std::vector<Dependent> doomed;
  for (const ast::Name& name : drop.names)
    At(name.span, [&] { Condemn(session, drop, name, doomed); });
  for (const Dependent& thing : doomed) DropIfThere(session.store(), thing);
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
    } else if (drop.kind == ast::ObjectKind::kFunction) {
      DropFunctions(session, drop);
    } else if (drop.kind == ast::ObjectKind::kSystem) {
      for (const ast::Name& name : drop.names) DropSystemNamed(session, drop, name);
    } else {
      DropWithDependents(session, drop);
    }
  });
  return nullptr;
}

}  // namespace entable::internal
