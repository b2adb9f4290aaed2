// The queries of analytic.h in Entable.
#include <string>

#include "bench/analytic.h"
#include "bench/entable_world.h"

namespace entable::bench {
namespace {

Trial Analytic(const std::string& query, std::int64_t lines) {
  const WorldPtr world = EmptyWorld();
  for (const std::string& sql : WarehouseSetup(lines)) world->query(sql).value();
  return Query(world, query);
}

const Registration kAnalytic(AnalyticWorkloads(Analytic));

}  // namespace
}  // namespace entable::bench
