#include "engine/session/statements/rename.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

// Calls `rewrite` with each piece of the dependent's SQL, and the words around it that make it a
// statement. Gives what stores the pieces again.
template <typename Rewrite>
std::function<void(Store&)> RewriteSql(const Catalog& catalog, const Dependent& user,
                                       Rewrite rewrite) {
  if (user.kind == ast::ObjectKind::kView) {
    View view = *catalog.FindView(user.name);
    rewrite("", view.query_sql, "");
    return [view](Store& store) { store.SetViewQuery(view.name, view.query_sql); };
  }
  if (user.kind == ast::ObjectKind::kBundle) {
    Bundle bundle = *catalog.FindBundle(user.name);
    rewrite("INSERT INTO ", bundle.pattern_sql, " DEFAULT VALUES");
    return [bundle](Store& store) { store.SetBundlePattern(bundle.name, bundle.pattern_sql); };
  }
  if (user.kind == ast::ObjectKind::kFunction) {
    Function function = *catalog.FindFunction(user.name);
    rewrite(Concat("CREATE FUNCTION ", quote_name(function.name), "() AS "), function.body_sql, "");
    return [function](Store& store) { store.PutFunction(function); };
  }
  if (user.kind == ast::ObjectKind::kSystem) {
    const std::vector<const System*> order = catalog.systems();
    const auto place = std::ranges::find(order, catalog.FindSystem(user.name));
    System system = **place;
    if (!system.when_sql.empty()) rewrite("SELECT 1 WHERE ", system.when_sql, "");
    for (std::string& sql : system.body_sql) rewrite("", sql, "");
    return [system, position = place - order.begin()](Store& store) {
      store.PutSystem(system, position);
    };
  }
  Component component = *catalog.FindComponent(user.name);
  for (std::string& check : component.checks_sql)
    rewrite(Concat("SELECT 1 FROM ", quote_name(component.name), " WHERE "), check, "");
  for (Field& field : component.fields) {
    if (!field.default_sql.empty()) rewrite("SELECT ", field.default_sql, "");
  }
  return [component](Store& store) {
    store.SetChecks(component.id, component.checks_sql);
    for (std::uint32_t i = 0; i < component.fields.size(); ++i) {
      const std::string& sql = component.fields[i].default_sql;
      if (!sql.empty()) store.SetDefault({component.id, i}, sql);
    }
  };
}

struct Rewritten {
  std::function<void(Store&)> store;
  std::size_t mentions = 0;
};

Rewritten ReplaceMentions(Session& session, const Dependent& user, ComponentId id,
                          std::string_view name) {
  Rewritten rewritten;
  const auto replace = [&](std::string_view before, std::string& sql, std::string_view after) {
    Dependencies uses;
    BindContext context = session.Binding();
    context.dependencies = &uses;
    const ParsedStatement parsed = ScriptReader(Concat(before, sql, after)).Next().value();
    if (const auto* function = std::get_if<ast::CreateFunction>(&parsed->node)) {
      ValidateFunction(context, parsed, *function);
    } else {
      BindStatement(context, parsed, *parsed);
    }
    for (const auto& [begin, end] : std::views::reverse(uses.mentions[id])) {
      if (begin < before.size()) break;
      // A quoted name needs no space beside it, so one that takes its place is quoted too.
      const std::size_t start = begin - before.size();
      sql.replace(start, end - begin, sql[start] == '"' ? Quote(name, '"') : quote_name(name));
      ++rewritten.mentions;
    }
  };
  rewritten.store = RewriteSql(session.catalog(), user, replace);
  return rewritten;
}

}  // namespace

void RenameComponent(Session& session, const Component& component, const ast::Name& name,
                     std::span<const Dependent> dependents) {
  if (!SameName(name.text, component.name)) ClaimName(session, name, /*if_not_exists=*/false);
  std::vector<Dependent> users(dependents.begin(), dependents.end());
  const bool binds = FindUses(session, {KindOf(component), component.name}).has_value();
  if (binds) users.push_back({KindOf(component), component.name});
  std::vector<Rewritten> rewritten;
  for (const Dependent& user : users)
    rewritten.push_back(ReplaceMentions(session, user, component.id, name.text));
  session.store().RenameComponent(component.id, std::string(name.text));
  for (const Rewritten& each : rewritten) each.store(session.store());
  if (binds) users.back().name = name.text;

  RequireStillValid(session, users);
  for (std::size_t i = 0; i < users.size(); ++i) {
    if (ReplaceMentions(session, users[i], component.id, name.text).mentions ==
        rewritten[i].mentions)
      continue;
    Fail(ErrorCode::dependency,
         Concat(Describe(users[i]), " has another meaning for the name ", name.text), name.span,
         "choose another name");
  }
}

}  // namespace entable::internal
