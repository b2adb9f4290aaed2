// DESCRIBE and SHOW TABLES.
#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "engine/session/session.h"
#include "engine/session/statements/statements.h"
#include "storage/schema/user_types.h"

namespace entable::internal {

ResultPtr Execute(const Request& request, const ast::Describe& describe) {
  const StatementPlan plan = BindQuery(request.Binding(), request.parsed, *describe.query);
  auto result = std::make_shared<ResultData>(
      std::vector<Column>{{"column_name", Type::text}, {"column_type", Type::text}});
  for (const ResultColumn& column : plan.result) {
    const Field field = {.type = plan.TypeOf(column.id), .enumeration = column.enumeration};
    result->rows.AppendRow(std::array<Value, 2>{column.name, TypeNameOf(field)});
  }
  return result;
}

ResultPtr Execute(const Request& request, const ast::ShowTables& /*show*/) {
  const Catalog& catalog = request.session.catalog();
  std::vector<std::string> names;
  for (const Component* component : catalog.components()) names.push_back(component->name);
  for (const View* view : catalog.views()) names.push_back(view->name);
  std::ranges::sort(names);
  auto result = std::make_shared<ResultData>(std::vector<Column>{{"name", Type::text}});
  for (const std::string& name : names) result->rows.AppendRow(std::array<Value, 1>{name});
  return result;
}

}  // namespace entable::internal
