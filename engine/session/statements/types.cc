// CREATE TYPE and ALTER TYPE.
#include <utility>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/statements.h"
#include "parser/type_names.h"
#include "storage/schema/user_types.h"

namespace entable::internal {

ResultPtr Execute(const Request& request, const ast::CreateType& create) {
  const Catalog& catalog = request.session.catalog();
  const ast::Name& name = create.name;
  if (FindBuiltinType(name.text) || catalog.FindType(name.text) != nullptr) {
    if (create.if_not_exists) return nullptr;
    Fail(ErrorCode::duplicate_name, Concat("there is a type named ", name.text, " already"),
         name.span);
  }
  UserType type{.name = std::string(name.text)};
  for (const ast::String& label : create.labels) type.labels.emplace_back(label.text);
  for (const ast::TypeMember& member : create.members)
    type.members.push_back({std::string(member.name.text), ResolveType(catalog, member.type)});
  request.session.store().CreateType(std::move(type));
  return nullptr;
}

ResultPtr Execute(const Request& request, const ast::AlterType& alter) {
  const UserTypePtr type = RequireType(request.session.catalog(), alter.name);
  if (!type->is_enum()) {
    Fail(ErrorCode::invalid_statement, Concat(type->name, " is not an enum, so it has no labels"),
         alter.name.span);
  }
  if (alter.if_not_exists && FindLabel(*type, alter.label.text)) return nullptr;
  At(alter.label.span,
     [&] { request.session.store().AddLabel(type->name, std::string(alter.label.text)); });
  return nullptr;
}

}  // namespace entable::internal
