// ALTER COMPONENT.
#include <algorithm>
#include <optional>
#include <variant>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/binding_guard.h"
#include "engine/session/statements/creation_order.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/dependents.h"
#include "engine/session/statements/field_mentions.h"
#include "engine/session/statements/statements.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

void FillWithDefault(const Request& request, FieldId field, Span span) {
  const Catalog& catalog = request.session.catalog();
  const std::string sql = Concat("UPDATE ", quote_name(catalog.component(field.component).name),
                                 " SET ", quote_name(catalog.field(field).name), " = DEFAULT");
  try {
    const ParsedStatement update = ScriptReader(sql).Next().value();
    request.Run(BindStatement(request.Binding(), update, *update));
  } catch (Failure& failure) {
    failure.span = span;
    throw;
  }
}

// `component` is a copy, since changing the catalogue moves what it holds.
void Alter(const Request& request, const Component& component, const ast::AddField& add) {
  if (add.if_not_exists && FindField(component, add.field.name.text)) return;
  Store& store = request.session.store();
  const FieldId field = store.AddField(component.id, DefineField(request, component, add.field));
  if (const ast::Expr* value = add.field.default_value) {
    At(value->span, [&] { RequireCreatable(request.session, component); });
    FillWithDefault(request, field, value->span);
  }
  if (add.field.not_null) At(add.field.span, [&] { store.SetNotNull(field); });
  for (const ast::Constraint& constraint : add.constraints)
    AddConstraint(request, component.id, constraint);
}

void Alter(const Request& request, const Component& component, const ast::DropField& drop) {
  if (drop.if_exists && !FindField(component, drop.name.text)) return;
  const FieldId field{component.id, RequireField(component, drop.name)};
  std::vector<std::string> checks = component.checks_sql;
  std::erase_if(checks, [&](const std::string& check) {
    return !FindFieldMentions(check, drop.name.text).empty();
  });
  request.session.store().SetChecks(component.id, std::move(checks));
  At(drop.name.span, [&] { request.session.store().DropField(field); });
}

void Alter(const Request& request, const Component& component, const ast::RenameField& rename) {
  const FieldId field{component.id, RequireField(component, rename.from)};
  if (component.kind == ComponentKind::kRelation && field.position <= kTargetField) {
    Fail(ErrorCode::invalid_statement, "the two ends of a link cannot be renamed",
         rename.from.span);
  }
  Component others = component;
  others.fields.erase(others.fields.begin() + field.position);
  CheckFieldName(others, rename.to);

  std::vector<std::string> checks = component.checks_sql;
  for (std::string& check : checks) {
    const std::vector<Span> mentions = FindFieldMentions(check, rename.from.text);
    for (auto mention = mentions.rbegin(); mention != mentions.rend(); ++mention) {
      check.replace(mention->begin, mention->end - mention->begin, quote_name(rename.to.text));
    }
  }
  request.session.store().SetChecks(component.id, std::move(checks));
  request.session.store().RenameField(field, std::string(rename.to.text));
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
  const std::optional<std::uint32_t> position = FindField(component, field.text);
  for (const Dependent& dependent : dependents) {
    if (!position || !dependent.uses.fields.contains({component.id, *position})) continue;
    Fail(ErrorCode::dependency,
         Concat("cannot drop ", component.name, '.', component.fields[*position].name, ": ",
                Describe(dependent), " needs it"),
         field.span, "drop that first");
  }
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::AlterComponent& alter) {
  Session& session = request.session;
  const Component component = RequireComponent(session.catalog(), alter.name);
  if (alter.kind != ast::ObjectKind::kComponent && alter.kind != KindOf(component)) {
    FailUnknown(session.catalog(), alter.kind, alter.name);
  }
  const Dependent itself{KindOf(component), component.name};
  const std::vector<Dependent> dependents = FindDependents(session, itself);
  if (const auto* drop = std::get_if<ast::DropField>(&alter.action))
    RequireUnused(component, drop->name, dependents);
  std::optional<BindingGuard> bindings;
  if (std::holds_alternative<ast::AddField>(alter.action) ||
      std::holds_alternative<ast::RenameField>(alter.action)) {
    bindings.emplace(session, dependents);
  }
  const bool has_sound_checks = !component.checks_sql.empty() && FindUses(session, itself);
  Atomically(session.store(), [&] {
    std::visit([&](const auto& action) { Alter(request, component, action); }, alter.action);
    if (bindings) bindings->Enforce();
    RequireStillValid(session, dependents);
    if (has_sound_checks) RequireStillValid(session, {&itself, 1});
  });
  return nullptr;
}

}  // namespace entable::internal
