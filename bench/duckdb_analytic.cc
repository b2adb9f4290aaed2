// The queries of analytic.h in DuckDB.
#include <memory>
#include <string>

#include "bench/analytic.h"
#include "bench/database.h"

namespace entable::bench {
namespace {

Trial Analytic(const std::string& query, std::int64_t lines) {
  const std::shared_ptr<Database> database = OpenDatabase();
  for (const std::string& sql : WarehouseSetup(lines)) database->Prepare(sql)->Run();
  const std::shared_ptr<PeerStatement> timed = database->Prepare(query);
  return {.run = [=] { timed->Run(); }, .answer = [=] { return timed->digest(); }};
}

const Registration kAnalytic(AnalyticWorkloads(Analytic));

}  // namespace
}  // namespace entable::bench
