#include "planner/bind/ctes.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "common/strings.h"
#include "planner/bind/queries.h"
#include "planner/bind/writes.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

[[gnu::noinline]] BoundQuery BindWritingItem(Binding& binding, const ast::Statement& change,
                                             WithClause::Position position) {
  const auto* insert = std::get_if<ast::Insert>(&change.node);
  if (insert == nullptr) {
    Fail(ErrorCode::unsupported, "WITH may hold an INSERT, but no UPDATE or DELETE", change.span,
         "run it as a statement of its own, in a transaction");
  }
  if (position == WithClause::Position::kNested) {
    Fail(ErrorCode::invalid_statement, "only the WITH that starts a statement may hold an INSERT",
         change.span);
  }
  if (!insert->with.tables.empty()) {
    Fail(ErrorCode::unsupported, "an INSERT inside WITH cannot start with a WITH of its own",
         change.span, "move its items to the outer WITH");
  }
  return BindInsert(binding, *insert, change.span);
}

[[noreturn, gnu::noinline]] void FailDefinedTwice(const ast::Name& name) {
  Fail(ErrorCode::duplicate_name, Concat("WITH defines ", name.text, " twice"), name.span);
}

void ReplaceReader(Binding& binding, Plan& reader, BoundQuery& rows) {
  Project rename;
  const std::vector<ColumnId>& ids = std::get<CteScan>(reader.node).columns;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    rename.columns.push_back({ids[i], binding.Read(rows.columns[i].id)});
  }
  reader.node = std::move(rename);
  reader.inputs.push_back(std::move(rows.plan));
}

}  // namespace

std::unique_ptr<WithClause> WithClause::Open(Binding& binding, Scope* outer, const ast::With& with,
                                             Position position) {
  if (with.tables.empty()) return nullptr;
  const auto writes = [](const ast::CommonTable& table) { return table.change != nullptr; };
  auto clause = std::make_unique<WithClause>(
      binding, position == Position::kTopWrite || std::ranges::any_of(with.tables, writes));
  binding.with = clause.get();
  clause->tables_.resize(with.tables.size());
  for (std::size_t i = 0; i < with.tables.size(); ++i) {
    clause->tables_[i].syntax = &with.tables[i];
    clause->Define(outer, clause->tables_[i], with.recursive, position);
  }
  return clause;
}

void WithClause::Define(Scope* outer, CommonTable& table, bool recursive, Position position) {
  const ast::CommonTable& syntax = *table.syntax;
  const std::string_view name = syntax.name.text;
  if (names_.contains(name)) FailDefinedTwice(syntax.name);
  if (recursive) names_[name] = &table;
  table.rows = syntax.change != nullptr
                   ? BindWritingItem(binding_, *syntax.change, position)
                   : BindNestedQuery(binding_, outer, *syntax.query, recursive ? &table : nullptr);
  if (table.working_reads > 0 && !syntax.query->order_by.empty()) {
    Fail(ErrorCode::unsupported, "a recursive query cannot have an ORDER BY",
         syntax.query->order_by[0].expr->span, "sort in the query that reads it");
  }
  RenameColumns(table.rows.columns, syntax.columns);
  table.cte = binding_.NewCte();
  table.state = CommonTable::State::kBound;
  names_[name] = &table;
}

[[gnu::noinline]] void WithClause::Close(PlanPtr* body, Span span) {
  binding_.with = outer_;
  // From the last, as dropping an unread item may leave an earlier one unread.
  std::vector<bool> is_held(tables_.size());
  for (std::size_t i = tables_.size(); i-- > 0;) {
    CommonTable& table = tables_[i];
    std::erase_if(table.readers, [](const std::weak_ptr<Plan>& each) { return each.expired(); });
    if (table.readers.empty()) table.rows.plan = nullptr;
    // A lone reader may run many times, and would draw anew each time.
    is_held[i] = table.readers.size() > 1 || (table.rows.plan && IsVolatile(*table.rows.plan));
  }
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    CommonTable& table = tables_[i];
    if (table.rows.plan == nullptr) continue;
    binding_.CheckDepth(*table.rows.plan, table.syntax->name.span);
    if (!is_held[i]) {
      ReplaceReader(binding_, *table.readers[0].lock(), table.rows);
    } else if (is_shared_) {
      binding_.plan().shared_ctes.push_back({table.cte, std::move(table.rows.plan),
                                             IdsOf(table.rows.columns),
                                             std::string(table.syntax->name.text)});
    }
  }
  for (std::size_t i = tables_.size(); i-- > 0;) {
    CommonTable& table = tables_[i];
    if (table.rows.plan == nullptr) continue;
    *body = binding_.NewPlan(
        With{table.cte, IdsOf(table.rows.columns), std::string(table.syntax->name.text)},
        std::move(table.rows.plan), std::move(*body));
    binding_.CheckDepth(**body, span);
  }
}

CommonTable* WithClause::Find(std::string_view name) {
  for (WithClause* clause = this; clause != nullptr; clause = clause->outer_) {
    const auto found = clause->names_.find(name);
    if (found != clause->names_.end()) return found->second;
  }
  return nullptr;
}

CommonTable* FindCommonTable(Binding& binding, std::string_view name) {
  return binding.with == nullptr ? nullptr : binding.with->Find(name);
}

BoundQuery ReadCommonTable(Binding& binding, CommonTable& table, Span span) {
  const std::string_view name = table.syntax->name.text;
  const bool in_step = table.state == CommonTable::State::kInStep;
  if (table.state == CommonTable::State::kInSeed || (in_step && ++table.working_reads > 1)) {
    Fail(ErrorCode::invalid_statement,
         Concat(name, " may read itself only once, in the last part of a UNION"), span,
         Concat("write ", name, " AS (SELECT ... UNION ALL SELECT ... FROM ", name, ")"));
  }
  if (!in_step && table.rows.plan == nullptr) {
    Fail(ErrorCode::invalid_statement, Concat(name, " gives no rows to read"), span,
         "add RETURNING to its INSERT");
  }
  BoundQuery query = {nullptr, CopyColumns(binding, table.rows.columns)};
  query.plan = binding.NewPlan(
      CteScan{in_step ? table.working_cte : table.cte, IdsOf(query.columns), std::string(name)});
  if (!in_step) table.readers.push_back(query.plan);
  return query;
}

}  // namespace entable::internal::binder
