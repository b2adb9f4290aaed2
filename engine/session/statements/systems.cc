// CREATE SYSTEM, ALTER SYSTEM, TICK and RUN.
#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "common/cell_text.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/statements.h"

namespace entable::internal {
namespace {

std::size_t PositionOf(const std::vector<const System*>& order, const System* system) {
  return std::ranges::find(order, system) - order.begin();
}

// Among the other systems.
std::size_t ChoosePosition(const Catalog& catalog, const ast::CreateSystem& create) {
  std::vector<const System*> order = catalog.systems();
  const System* replaced = catalog.FindSystem(create.name.text);
  const ast::Name& neighbour = create.before.empty() ? create.after : create.before;
  if (neighbour.empty()) return PositionOf(order, replaced);
  if (SameName(neighbour.text, create.name.text)) {
    Fail(ErrorCode::invalid_statement, "a system cannot run before or after itself",
         neighbour.span);
  }
  std::erase(order, replaced);
  return PositionOf(order, &RequireSystem(catalog, neighbour)) + (create.before.empty() ? 1 : 0);
}

// They are kept and planned one by one, unless a LET or an IF ties them together.
ast::Body StatementsOf(const ast::CreateSystem& create) {
  const auto* block = std::get_if<ast::Block>(&create.body->node);
  const auto ties = [](const ast::Statement* statement) {
    return std::holds_alternative<ast::Let>(statement->node) ||
           std::holds_alternative<ast::IfStatement>(statement->node);
  };
  return block == nullptr || std::ranges::any_of(block->body, ties) ? ast::Body(&create.body, 1)
                                                                    : block->body;
}

std::int64_t CountOfTicks(const Request& request, const ast::Tick& tick) {
  if (tick.count == nullptr)
    return tick.until == nullptr ? 1 : std::numeric_limits<std::int64_t>::max();
  const Value count = request.Evaluate(*tick.count);
  if (!IsInteger(count.type()) || count.as<std::int64_t>() < 0) {
    Fail(ErrorCode::invalid_argument,
         Concat("TICK takes a whole number from 0 up, not ", DescribeValue(count)),
         tick.count->span);
  }
  return count.as<std::int64_t>();
}

std::shared_ptr<ResultData> MakeCountOfTicks() {
  auto result = std::make_shared<ResultData>(std::vector<Column>{{"ticks", Type::int64}});
  result->rows.AppendRow(std::array{Value(std::int64_t{0})});
  return result;
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::CreateSystem& create) {
  Session& session = request.session;
  const System* replaced = session.catalog().FindSystem(create.name.text);
  if (replaced != nullptr && !create.or_replace) {
    if (create.if_not_exists) return nullptr;
    Fail(ErrorCode::duplicate_name,
         Concat("there is a system named ", create.name.text, " already"), create.name.span,
         "CREATE OR REPLACE SYSTEM replaces it");
  }
  const std::size_t position = ChoosePosition(session.catalog(), create);
  System system{.name = std::string(create.name.text),
                .enabled = replaced == nullptr || replaced->enabled,
                .every = create.every};
  if (create.when != nullptr) {
    BindValueQuery(request.Binding(), request.parsed, *create.when, Type::boolean);
    system.when_sql = request.Text(create.when->span);
  }
  auto result = std::make_shared<ResultData>();
  for (const ast::Statement* statement : StatementsOf(create)) {
    if (!IsPlanned(*statement)) {
      Fail(ErrorCode::invalid_statement, "a system runs only queries, INSERT, UPDATE and DELETE",
           statement->span);
    }
    const StatementPlan plan = BindStatement(request.Binding(), request.parsed, *statement);
    result->warnings.insert(result->warnings.end(), plan.warnings.begin(), plan.warnings.end());
    system.body_sql.push_back(request.Text(statement->span));
  }
  session.systems().ResetStatistics(system.name);
  session.store().PutSystem(std::move(system), position);
  return result;
}

ResultPtr Execute(const Request& request, const ast::AlterSystem& alter) {
  const Catalog& catalog = request.session.catalog();
  const System& current = RequireSystem(catalog, alter.name);
  if (current.enabled == alter.enable) return nullptr;
  System system = current;
  system.enabled = alter.enable;
  request.session.store().PutSystem(std::move(system), PositionOf(catalog.systems(), &current));
  return nullptr;
}

ResultPtr Execute(const Request& request, const ast::Tick& tick) {
  Session& session = request.session;
  const auto count = static_cast<std::uint64_t>(CountOfTicks(request, tick));
  // Made first, so that nothing can fail once the world has changed.
  std::shared_ptr<ResultData> result =
      tick.until == nullptr ? session.systems().EmptyResult() : MakeCountOfTicks();
  for (std::uint64_t done = 0; done < count; ++done) {
    if (count > 1) session.ReportProgress({"ticking", done, tick.count == nullptr ? 0 : count});
    CheckInterrupt();
    session.KeepUpWithChanges();
    if (tick.until != nullptr) {
      if (request.Evaluate(*tick.until, Type::boolean) == Value(true)) break;
      ++result->rows.columns[0].cells<std::int64_t>()[0];
    }
    result->changed += session.systems().Tick({&result->warnings});
    session.subscriptions().Notify();
  }
  return result;
}

ResultPtr Execute(const Request& request, const ast::Run& run) {
  Session& session = request.session;
  std::shared_ptr<ResultData> result = session.systems().EmptyResult();
  result->changed =
      session.systems().Run(RequireSystem(session.catalog(), run.system), {&result->warnings});
  return result;
}

}  // namespace entable::internal
