// The catalogue as the statements that would create it.
#ifndef ENTABLE_ENGINE_SESSION_SYS_SCHEMA_SQL_H_
#define ENTABLE_ENGINE_SESSION_SYS_SCHEMA_SQL_H_

#include <string>
#include <vector>

#include "parser/ast_statements.h"
#include "storage/schema/catalog.h"

namespace entable::internal {

class Session;

struct Definition {
  ast::ObjectKind kind{};
  std::string name;
  std::string sql;  // without a semicolon
};

// In an order in which they can run: types; components, relations, singletons and bundles; then
// indexes, views, and the systems that are SQL.
std::vector<Definition> SchemaSql(const Session& session);

// "INT", or the name of an enum or a composite.
std::string TypeSql(const DeclaredType& type);
std::string CreateTypeSql(const UserType& type);
std::string CreateComponentSql(const Catalog& catalog, const Component& component);
// "team, hp DESC".
std::string KeysSql(const Catalog& catalog, const IndexSchema& index);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYS_SCHEMA_SQL_H_
