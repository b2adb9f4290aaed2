// The statements of everyday.h in DuckDB.
#include <memory>
#include <string>

#include "bench/database.h"
#include "bench/everyday.h"

namespace entable::bench {
namespace {

Trial Everyday(const EverydayStatement& statement, std::int64_t entities) {
  const std::shared_ptr<Database> database = OpenDatabase();
  for (const std::string& sql : statement.Setup(entities, database->Range(entities))) {
    database->Prepare(sql)->Run();
  }
  const std::shared_ptr<PeerStatement> timed =
      database->Prepare(statement.peer_sql.empty() ? statement.sql : statement.peer_sql);
  const auto answer = [=] {
    if (statement.check.empty()) return timed->digest();
    const auto check = database->Prepare(statement.check);
    check->Run();
    return check->digest();
  };
  return {.run = [=] { timed->Run(); }, .answer = answer};
}

const Registration kEveryday(EverydayWorkloads(Everyday));

}  // namespace
}  // namespace entable::bench
