// The tables of `sys`: the catalogue, the archetype graph, the caches and the settings as rows.
#ifndef ENTABLE_ENGINE_SESSION_SYS_SYSTEM_TABLES_H_
#define ENTABLE_ENGINE_SESSION_SYS_SYSTEM_TABLES_H_

#include <initializer_list>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "entable/query_result.h"

namespace entable::internal {

class Session;
class State;

// Takes a value for each column. Any integer serves for a BIGINT.
using AddRow = absl::FunctionRef<void(std::initializer_list<Value>)>;

struct SystemTableInfo {
  std::string_view name;
  std::vector<Column> columns;
  void (*list)(const Session& session, const State& state, AddRow add);
};

// By name.
const std::vector<SystemTableInfo>& SystemTables();

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYS_SYSTEM_TABLES_H_
