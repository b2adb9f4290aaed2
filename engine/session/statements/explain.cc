// EXPLAIN, EXPLAIN ANALYZE and EXPLAIN SYSTEMS.
#include "planner/explain.h"

#include <chrono>

#include "common/strings.h"
#include "engine/session/analysis.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/statements.h"
#include "engine/session/systems/system_matches.h"

namespace entable::internal {
namespace {

// What the caches would do for the statement if it were run on its own.
std::string DescribeCacheUse(const Request& request, const ast::Statement& statement,
                             Compiled& fresh) {
  Session& session = request.session;
  const auto placed = session.plans().Find(request.parsed.Text(statement.span));
  Compiled* kept = placed ? placed->command->FindPlan(session, request.parameters) : nullptr;
  std::string_view result = "miss";
  if (!session.settings().result_cache) {
    result = "off";
  } else if (fresh.cache_client(session) == nullptr) {
    result = "not used";
  } else if (const CacheClient* client = kept != nullptr ? kept->cache_client(session) : nullptr) {
    if (session.results().Holds(*client, session.state(), request.parameters)) result = "hit";
  }
  return Concat("Plan cache: ", kept != nullptr ? "hit" : "miss", ", result cache: ", result);
}

std::vector<PlanLine> Analyze(const Request& request, const ast::Statement& statement,
                              Compiled& compiled) {
  Session& session = request.session;
  const State before = session.state();
  const std::string cache_use = DescribeCacheUse(request, statement, compiled);
  const auto start = std::chrono::steady_clock::now();
  const ResultPtr result = compiled.Run(session, request.parameters);
  const auto time = std::chrono::steady_clock::now() - start;

  std::vector<PlanLine> lines = DescribeRun(compiled.execution(), before, request.parameter_names);
  lines.push_back({.kind = PlanLine::Kind::kSummary, .text = cache_use});
  lines.push_back(DescribeOutcome(result->rows.size, result->changed, time));
  return lines;
}

ResultPtr ListPlan(const std::vector<PlanLine>& lines, std::vector<std::string> warnings) {
  auto result = std::make_shared<ResultData>(std::vector<Column>{{"plan", Type::text}});
  for (const PlanLine& line : lines) result->rows.AppendRow(std::array{Value(TextOf(line))});
  result->plan = lines;
  result->warnings = std::move(warnings);
  return result;
}

ResultPtr ExplainRun(Session& session, const ast::Run& run, bool analyze) {
  const System& system = RequireSystem(session.catalog(), run.system);
  std::vector<PlanLine> lines;
  std::vector<std::string> warnings;
  const SystemReport report{&warnings, &lines};
  if (!analyze) {
    session.systems().Explain(system, report);
    return ListPlan(lines, std::move(warnings));
  }
  session.RequireWritable();
  return Atomically(session.store(), [&] {
    session.systems().Run(system, report);
    return ListPlan(lines, std::move(warnings));
  });
}

// Runs the update in a fork.
ResultPtr ExplainSystems(const Request& request, const ast::Statement& update) {
  const Session& session = request.session;
  const std::shared_ptr<Session> trial = session.Fork();
  const std::vector<Type> types = TypesOfValues(request.parameters);
  Compiled compiled(*trial, BindStatement(trial->Binding(types), request.parsed, update));
  compiled.Run(*trial, request.parameters);
  std::vector<ComponentId> components = compiled.plan().writes.back().add;
  std::ranges::copy(compiled.plan().writes.back().remove, std::back_inserter(components));

  auto result = std::make_shared<ResultData>(std::vector<Column>{
      {"system", Type::text}, {"change", Type::text}, {"entities", Type::int64}});
  for (const MatchChange& change :
       CompareMatches(session.Binding(), session.state(), trial->state(), components)) {
    const auto list = [&](std::string_view verb, std::size_t entities) {
      if (entities == 0) return;
      result->rows.AppendRow(std::array{Value(change.system), Value(verb),
                                        Value(static_cast<std::int64_t>(entities))});
    };
    list("starts", change.starts);
    list("stops", change.stops);
  }
  return result;
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::Explain& explain) {
  const ast::Statement& statement = *explain.statement;
  if (explain.mode == ast::ExplainMode::kSystems) return ExplainSystems(request, statement);
  if (const auto* run = std::get_if<ast::Run>(&statement.node))
    return ExplainRun(request.session, *run, explain.mode == ast::ExplainMode::kAnalyze);
  if (!IsPlanned(statement)) {
    Fail(ErrorCode::invalid_statement,
         "only a query, INSERT, UPDATE, DELETE or RUN has a plan to explain", statement.span,
         "for a system, write EXPLAIN RUN and its name; sys.systems has the names");
  }
  Session& session = request.session;
  Profile profile;
  Compiled compiled(session, BindStatement(request.Binding(), request.parsed, statement), &profile);
  return Atomically(session.store(), [&] {
    const std::vector<PlanLine> lines =
        explain.mode == ast::ExplainMode::kAnalyze
            ? Analyze(request, statement, compiled)
            : Explain(compiled.plan(), session.state(), nullptr, request.parameter_names);
    return ListPlan(lines, compiled.plan().warnings);
  });
}

}  // namespace entable::internal
