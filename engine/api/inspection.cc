#include "entable/detail/inspection.h"

#include <algorithm>
#include <array>
#include <variant>

#include "absl/cleanup/cleanup.h"
#include "engine/api/guard.h"
#include "engine/session/changes/recording.h"
#include "engine/session/save/save_load.h"
#include "engine/session/sys/system_tables.h"
#include "engine/session/systems/system_access.h"
#include "engine/session/systems/system_matches.h"
#include "parser/parser.h"
#include "planner/matching.h"

namespace entable::internal {
namespace {

template <typename Call>
auto Inspect(World& world, std::string_view sql, Call call) {
  Session& session = WorldAccess::SessionOf(world);
  return Guard(&session, sql, [&] {
    session.BeginCall();
    session.StartClock();
    return call(session);
  });
}

// `fill` is given a function that adds a row.
template <typename Fill>
Result<QueryResult> InspectRows(World& world, std::string_view sql, std::vector<Column> columns,
                                Fill fill) {
  return Inspect(world, sql, [&](Session& session) {
    auto result = std::make_shared<ResultData>(std::move(columns));
    fill(session, [&](std::initializer_list<Value> row) { result->rows.AppendRow(row); });
    return ResultAccess::Wrap(std::move(result));
  });
}

Value AsBigint(std::size_t number) { return static_cast<std::int64_t>(number); }

StatementOutline OutlineOf(const Catalog& catalog, const ast::Statement& statement,
                           std::string_view sql) {
  const auto text_of = [&](const auto* node) {
    return node == nullptr ? "" : sql.substr(node->span.begin, node->span.end - node->span.begin);
  };
  const auto& node = statement.node;
  const auto* explain = std::get_if<ast::Explain>(&node);
  const bool analyzes = explain != nullptr && explain->mode == ast::ExplainMode::kAnalyze;
  const auto* run = std::get_if<ast::Run>(analyzes ? &explain->statement->node : &node);
  const auto* tick = std::get_if<ast::Tick>(&node);
  const auto is_run_by_host = [&](const System* system) {
    return system->host != nullptr &&
           (tick != nullptr || (run != nullptr && system == catalog.FindSystem(run->system.text)));
  };
  return {.text = text_of(&statement),
          .asks = explain != nullptr || std::holds_alternative<ast::QueryStatement>(node) ||
                  std::holds_alternative<ast::ExplainNormalForm>(node) ||
                  std::holds_alternative<ast::Describe>(node) ||
                  std::holds_alternative<ast::ShowTables>(node),
          .has_plan = IsPlanned(statement),
          .explains = explain != nullptr,
          .runs_systems = tick != nullptr || run != nullptr,
          .calls_host = std::ranges::any_of(catalog.systems(), is_run_by_host),
          .ticks = tick != nullptr,
          .count = text_of(tick != nullptr ? tick->count : nullptr),
          .until = text_of(tick != nullptr ? tick->until : nullptr)};
}

std::vector<Pattern> PatternsOfScript(Session& session, std::string_view sql) {
  std::vector<Pattern> patterns;
  bool may_bind = true;
  ScriptReader reader(sql);
  while (const std::optional<ParsedStatement> parsed = reader.Next()) {
    CheckInterrupt();
    const auto* explain = std::get_if<ast::Explain>(&(*parsed)->node);
    const ast::Statement& statement = explain != nullptr ? *explain->statement : **parsed;
    may_bind = may_bind && IsPlanned(statement) && reader.parameter_names().empty();
    if (!may_bind) continue;
    const StatementPlan plan = session.Finish(BindStatement(session.Binding(), *parsed, statement));
    std::ranges::move(PatternsOf(plan), std::back_inserter(patterns));
  }
  return patterns;
}

}  // namespace

Result<std::vector<StatementOutline>> OutlineScript(World& world, std::string_view sql) {
  return Inspect(world, sql, [&](Session& session) {
    std::vector<StatementOutline> statements;
    ScriptReader reader(sql);
    while (const std::optional<ParsedStatement> parsed = reader.Next()) {
      CheckInterrupt();
      statements.push_back(OutlineOf(session.catalog(), **parsed, sql));
    }
    return statements;
  });
}

std::span<const PlanLine> PlanOf(const QueryResult& result) {
  const ResultData* data = ResultAccess::DataOf(result);
  return data != nullptr ? std::span(data->plan) : std::span<const PlanLine>();
}

Result<QueryResult> MatchesOfScript(World& world, std::string_view sql) {
  return InspectRows(world, sql, {{"archetype", Type::int64}, {"entities", Type::int64}},
                     [&](Session& session, AddRow add) {
                       for (const auto& [archetype, entities] :
                            CountMatches(session.state(), PatternsOfScript(session, sql))) {
                         add({AsBigint(ToIndex(archetype)), AsBigint(entities)});
                       }
                     });
}

Result<QueryResult> MatchesOfSystems(World& world) {
  return InspectRows(
      world, {}, {{"system", Type::text}, {"archetype", Type::int64}, {"entities", Type::int64}},
      [](Session& session, AddRow add) {
        for (const System* system : session.catalog().systems()) {
          for (const auto& [archetype, entities] :
               CountMatches(session.state(), AccessOf(session.Binding(), *system).patterns)) {
            add({system->name, AsBigint(ToIndex(archetype)), AsBigint(entities)});
          }
        }
      });
}

Result<QueryResult> MembersOfArchetypes(World& world) {
  return InspectRows(
      world, {}, {{"archetype", Type::int64}, {"name", Type::text}, {"target", Type::entity}},
      [](Session& session, AddRow add) {
        const auto name = [&](ComponentId id) { return session.catalog().component(id).name; };
        for (const ArchetypeId id : MatchingArchetypes(session.state(), {})) {
          const Archetype& archetype = session.state().archetype(id);
          for (const ComponentId component : archetype.components())
            add({AsBigint(ToIndex(id)), name(component), Value()});
          for (const LinkKey& link : archetype.links())
            add({AsBigint(ToIndex(id)), name(link.relation), link.target});
        }
      });
}

Result<QueryResult> LocateEntities(World& world, std::span<const Entity> entities) {
  return InspectRows(
      world, {}, {{"entity", Type::entity}, {"archetype", Type::int64}, {"component", Type::text}},
      [&](Session& session, AddRow add) {
        for (const Entity id : entities) {
          CheckInterrupt();
          if (!session.state().Alive(id)) continue;
          const Value archetype = AsBigint(ToIndex(session.state().Locate(id).archetype));
          const std::vector<std::string> names = world.components(id).value();
          if (names.empty()) add({id, archetype, Value()});
          for (const std::string& name : names) add({id, archetype, name});
        }
      });
}

std::vector<std::string_view> SystemTableNames() {
  std::vector<std::string_view> names;
  for (const SystemTableInfo& table : SystemTables()) names.push_back(table.name);
  return names;
}

bool IsInTransaction(World& world) { return WorldAccess::SessionOf(world).transactions().active(); }

Result<void> RequireWritable(World& world) {
  return Inspect(world, {}, [](Session& session) { session.RequireWritable(); });
}

Result<std::optional<TickRange>> RecordedTicks(std::string_view bytes) {
  return Catching([&]() -> std::optional<TickRange> {
    const std::optional<Interval> ticks = TicksOfRecording({bytes.size(), ReaderOf(bytes)});
    if (!ticks) return std::nullopt;
    return TickRange{ticks->low, ticks->high};
  });
}

Result<void> LoadAtTick(World& world, std::string_view recording, std::int64_t tick) {
  return Inspect(world, {}, [&](Session& session) { LoadFromMemory(session, recording, tick); });
}

Result<QueryResult> QueryWithFile(World& world, std::string_view sql, std::string_view name,
                                  std::string_view bytes) {
  Session& session = WorldAccess::SessionOf(world);
  session.Lend(LentFile{name, bytes});
  const absl::Cleanup take_back = [&] { session.Lend(std::nullopt); };
  return world.query(sql);
}

void CancelWhen(World& world, bool (*is_cancelled)()) {
  WorldAccess::SessionOf(world).interrupt().CancelWhen(is_cancelled);
}

}  // namespace entable::internal
