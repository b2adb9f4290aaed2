// ALTER COMPONENT.
#include <algorithm>
#include <concepts>
#include <optional>
#include <ranges>
#include <variant>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/alter_field.h"
#include "engine/session/statements/binding_guard.h"
#include "engine/session/statements/creation_order.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/dependents.h"
#include "engine/session/statements/field_mentions.h"
#include "engine/session/statements/rename.h"
#include "engine/session/statements/statements.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

// `component` is a copy, since changing the catalogue moves what it holds.
void Alter(const Request& request, const Component& component, const ast::AddField& add) {
  if (add.if_not_exists && FindDeclaredFields(component, add.field.name.text).count > 0) return;
  Store& store = request.session.store();
  Component grown = component;
  DefineField(request, grown, add.field);
  std::vector<FieldId> added;
  for (const Field& field : std::span(grown.fields).subspan(component.fields.size()))
    added.push_back(store.AddField(component.id, field));
  if (const ast::Expr* value = add.field.default_value) {
    At(value->span, [&] { RequireCreatable(request.session, component); });
    FillField(request, component, add.field.name.text, "DEFAULT", value->span);
  }
  for (const FieldId field : added) {
    if (add.field.not_null) At(add.field.span, [&] { store.SetNotNull(field); });
  }
  for (const ast::Constraint& constraint : add.constraints)
    AddConstraint(request, component.id, constraint);
}

void Alter(const Request& request, const Component& component, const ast::DropField& drop) {
  if (drop.if_exists && FindDeclaredFields(component, drop.name.text).count == 0) return;
  const FieldRange range = RequireWholeField(component, drop.name);
  std::vector<std::string> checks = component.checks_sql;
  std::erase_if(checks, [&](const std::string& check) {
    return !FindFieldMentions(check, component, drop.name.text).empty();
  });
  request.session.store().SetChecks(component.id, std::move(checks));
  for (std::uint32_t i = range.end(); i-- > range.first;)
    At(drop.name.span, [&] { request.session.store().DropField({component.id, i}); });
}

void Alter(const Request& request, const Component& component, const ast::RenameField& rename) {
  const FieldRange range = RequireWholeField(component, rename.from);
  if (IsLinkEnd(component, range.first)) {
    Fail(ErrorCode::invalid_statement, "the two ends of a link cannot be renamed",
         rename.from.span);
  }
  Component others = component;
  others.fields.erase(others.fields.begin() + range.first, others.fields.begin() + range.end());
  CheckFieldName(others, rename.to);
  const bool is_composite = !component.fields[range.first].composite.empty();
  if (is_composite) At(rename.to.span, [&] { CheckCompositeName(others, rename.to, range.count); });
  const auto renamed = [&](std::string_view path) {
    return Concat(rename.to.text, path.substr(std::min(path.size(), rename.from.text.size())));
  };

  std::vector<std::string> checks = component.checks_sql;
  for (std::string& check : checks) {
    const std::vector<FieldMention> mentions =
        FindFieldMentions(check, component, rename.from.text);
    for (const auto& [span, path] : std::views::reverse(mentions)) {
      check.replace(span.begin, span.end - span.begin,
                    is_composite ? QuotePath(renamed(path)) : quote_name(renamed(path)));
    }
  }
  request.session.store().SetChecks(component.id, std::move(checks));
  for (std::uint32_t i = range.first; i < range.end(); ++i)
    request.session.store().RenameField({component.id, i}, renamed(component.fields[i].name));
}

void Alter(const Request& request, const Component& component, const ast::AlterField& alter) {
  AlterField(request, component, alter);
}

void Alter(const Request& request, const Component& component, const ast::AddConstraint& add) {
  AddConstraint(request, component.id, add.constraint);
}

void Alter(const Request& request, const Component& component, const ast::SetStorage& set) {
  if (component.kind == ComponentKind::kSingleton) {
    Fail(ErrorCode::invalid_statement, "a singleton has no choice of storage");
  }
  const bool sparse = set.storage == ast::Storage::kSparse;
  request.session.store().SetStorage(component.id,
                                     sparse ? StorageKind::kSparse : StorageKind::kArchetype);
}

void Alter(const Request& request, const Component& component, const ast::SetTracked& /*set*/) {
  if (component.kind != ComponentKind::kComponent) {
    Fail(ErrorCode::invalid_statement,
         Concat("only a component can be tracked, not a ", KindName(component)));
  }
  request.session.store().SetTracked(component.id);
}

// A * or an INSERT without a list of fields might still bind afterwards, but to other fields.
void RequireUnused(const Component& component, const ast::Name& field,
                   std::span<const Dependent> dependents) {
  const FieldRange range = FindDeclaredFields(component, field.text);
  for (const Dependent& dependent : dependents) {
    for (std::uint32_t i = range.first; i < range.end(); ++i) {
      if (!dependent.uses.fields.contains({component.id, i})) continue;
      Fail(ErrorCode::dependency,
           Concat("cannot drop ", component.name, '.', component.fields[i].name, ": ",
                  Describe(dependent), " needs it"),
           field.span, "drop that first");
    }
  }
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::AlterComponent& alter) {
  Session& session = request.session;
  const Component component = RequireComponent(session.catalog(), alter.name);
  if (alter.kind != ast::ObjectKind::kComponent && alter.kind != KindOf(component)) {
    FailUnknown(session.catalog(), alter.kind, alter.name);
  }
  Dependent itself{KindOf(component), component.name};
  const std::vector<Dependent> dependents = FindDependents(session, itself);
  if (const auto* drop = std::get_if<ast::DropField>(&alter.action))
    RequireUnused(component, drop->name, dependents);
  std::optional<BindingGuard> bindings;
  if (std::holds_alternative<ast::AddField>(alter.action) ||
      std::holds_alternative<ast::RenameField>(alter.action) ||
      std::holds_alternative<ast::RenameComponent>(alter.action)) {
    bindings.emplace(session, dependents);
  }
  const bool has_sound_checks = !component.checks_sql.empty() && FindUses(session, itself);
  Atomically(session.store(), [&] {
    std::visit(
        [&]<typename Action>(const Action& action) {
          if constexpr (std::same_as<Action, ast::RenameComponent>) {
            RenameComponent(session, component, action.to, dependents);
            itself.name = action.to.text;
          } else {
            Alter(request, component, action);
          }
        },
        alter.action);
    if (bindings) bindings->Enforce();
    RequireStillValid(session, dependents);
    if (has_sound_checks) RequireStillValid(session, {&itself, 1});
  });
  return nullptr;
}

}  // namespace entable::internal
