// CREATE FUNCTION.
#include <utility>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/dependents.h"
#include "engine/session/statements/statements.h"

namespace entable::internal {

ResultPtr Execute(const Request& request, const ast::CreateFunction& create) {
  Session& session = request.session;
  if (session.catalog().FindFunction(create.name.text) != nullptr && !create.or_replace) {
    if (create.if_not_exists) return nullptr;
    Fail(ErrorCode::duplicate_name,
         Concat("there is a function named ", create.name.text, " already"), create.name.span,
         "CREATE OR REPLACE FUNCTION replaces it");
  }
  Function function = DeclareFunction(session.catalog(), request.parsed, create);
  const std::vector<Dependent> dependents = AllValidSql(session);
  Atomically(session.store(), [&] {
    session.store().PutFunction(std::move(function));
    ValidateFunction(request.Binding(), request.parsed, create);
    RequireStillValid(session, dependents);
  });
  return nullptr;
}

}  // namespace entable::internal
