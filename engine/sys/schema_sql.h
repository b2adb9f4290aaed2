// The catalogue as the statements that would create it.
#ifndef ENTABLE_ENGINE_SYS_SCHEMA_SQL_H_
#define ENTABLE_ENGINE_SYS_SCHEMA_SQL_H_

#include <string>
#include <vector>

#include "parser/ast_statements.h"
#include "storage/catalog.h"

namespace entable::internal {

struct Definition {
  ast::ObjectKind kind{};
  std::string name;
  std::string sql;  // without a semicolon
};

// Components, relations and singletons, then indexes, bundles and views, each in order of creation;
// then the systems that are SQL, in the order in which they run.
std::vector<Definition> SchemaSql(const Catalog& catalog);

// "team, hp DESC".
std::string KeysSql(const Catalog& catalog, const IndexSchema& index);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SYS_SCHEMA_SQL_H_
