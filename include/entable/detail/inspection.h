// What the engine tells the project's own tools as data, so that they read no SQL and no plan as
// text. This is not part of the API, and may change. Each call is like a statement of that world:
// it can be cancelled, and the place of an error is in the SQL that it was given.
#ifndef ENTABLE_DETAIL_INSPECTION_H_
#define ENTABLE_DETAIL_INSPECTION_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "entable/detail/plan_line.h"
#include "entable/world.h"

namespace entable::internal {

// Its views are into the script.
struct StatementOutline {
  std::string_view text;
  // A query, a DESCRIBE, a SHOW or an EXPLAIN. It may still write, in a WITH or under ANALYZE.
  bool asks = false;
  bool has_plan = false;
  bool explains = false;
  bool runs_systems = false;
  // Whether one of those is the host's.
  bool calls_host = false;
  bool ticks = false;
  // The parts of a TICK, which may be empty.
  std::string_view count = {};
  std::string_view until = {};
};

// Fails at a syntax error. Nothing is bound or run.
Result<std::vector<StatementOutline>> OutlineScript(World& world, std::string_view sql);

// Empty unless it is the result of an EXPLAIN.
std::span<const PlanLine> PlanOf(const QueryResult& result);

// (archetype, entities): how many of each match a pattern of the script, up to its first statement
// that has no plan. ADDED, CHANGED and a link to a computed target count as if they held. An empty
// archetype is listed if all that it could hold would match.
Result<QueryResult> MatchesOfScript(World& world, std::string_view sql);
// (system, archetype, entities), likewise.
Result<QueryResult> MatchesOfSystems(World& world);
// (archetype, name, target), where only a link has a target.
Result<QueryResult> MembersOfArchetypes(World& world);
// (entity, archetype, component) for those that are alive; a NULL component for one that has none.
Result<QueryResult> LocateEntities(World& world, std::span<const Entity> entities);

std::vector<std::string_view> SystemTableNames();
bool IsInTransaction(World& world);
// Fails as a write would, in a world that is read-only. load and apply do not.
Result<void> RequireWritable(World& world);

struct TickRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
};
// Nothing for a saved world that is no recording.
Result<std::optional<TickRange>> RecordedTicks(std::string_view bytes);
Result<void> LoadAtTick(World& world, std::string_view recording, std::int64_t tick);

// Runs `sql`, which may read these bytes as the file `name` even if it may reach no other. It
// must store no SQL, which would read the real file later.
Result<QueryResult> QueryWithFile(World& world, std::string_view sql, std::string_view name,
                                  std::string_view bytes);

// For a program with one thread: the world calls this wherever it could be cancelled, and is if it
// says so. nullptr ends that.
void CancelWhen(World& world, bool (*is_cancelled)());

}  // namespace entable::internal

#endif  // ENTABLE_DETAIL_INSPECTION_H_
