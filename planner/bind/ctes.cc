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

[[noreturn, gnu::noinline]] void FailMutual(const ast::Name& first, const ast::Name& second,
                                            Span span) {
  Fail(ErrorCode::invalid_statement,
       Concat(first.text, " and ", second.text, " read each other, directly or not"), span,
       "an item of WITH RECURSIVE may read itself, but not through another");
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

WithClause::WithClause(Binding& binding, Scope* outer, const ast::With& with, Position position)
    : binding_(binding),
      outer_(binding.with),
      outer_scope_(outer),
      position_(position),
      is_recursive_(with.recursive),
      is_shared_(position == Position::kTopWrite) {
  for (const ast::CommonTable& syntax : with.tables) {
    tables_.push_back({&syntax, this});
    is_shared_ = is_shared_ || syntax.change != nullptr;
  }
}

std::unique_ptr<WithClause> WithClause::Open(Binding& binding, Scope* outer, const ast::With& with,
                                             Position position) {
  if (with.tables.empty()) return nullptr;
  auto clause = std::make_unique<WithClause>(binding, outer, with, position);
  binding.with = clause.get();
  if (with.recursive) {
    for (CommonTable& table : clause->tables_) clause->Name(table);
  }
  for (CommonTable& table : clause->tables_) {
    if (table.state == CommonTable::State::kUnbound) clause->Define(table);
    if (!with.recursive) clause->Name(table);
  }
  return clause;
}

[[gnu::noinline]] void WithClause::Name(CommonTable& table) {
  const ast::Name& name = table.syntax->name;
  if (!names_.emplace(name.text, &table).second) {
    Fail(ErrorCode::duplicate_name, Concat("WITH defines ", name.text, " twice"), name.span);
  }
}

void WithClause::MakeReadable(CommonTable& table, Span span) {
  if (table.state == CommonTable::State::kUnbound) {
    WithClause* const innermost = std::exchange(binding_.with, this);
    binding_.Nest(span);
    Define(table);
    binding_.Unnest();
    binding_.with = innermost;
  } else if (table.state != CommonTable::State::kBound && &table != being_defined_) {
    FailMutual(table.syntax->name, being_defined_->syntax->name, span);
  }
}

void WithClause::Define(CommonTable& table) {
  const ast::CommonTable& syntax = *table.syntax;
  const CommonTable* const reader = std::exchange(being_defined_, &table);
  table.state = CommonTable::State::kInSeed;
  table.rows = syntax.change != nullptr ? BindWritingItem(binding_, *syntax.change, position_)
                                        : BindNestedQuery(binding_, outer_scope_, *syntax.query,
                                                          is_recursive_ ? &table : nullptr);
  if (table.working_reads > 0 && !syntax.query->order_by.empty()) {
    Fail(ErrorCode::unsupported, "a recursive query cannot have an ORDER BY",
         syntax.query->order_by[0].expr->span, "sort in the query that reads it");
  }
  RenameColumns(table.rows.columns, syntax.columns);
  table.cte = binding_.NewCte();
  table.state = CommonTable::State::kBound;
  defined_.push_back(&table);
  being_defined_ = reader;
}

[[gnu::noinline]] void WithClause::Close(PlanPtr* body, Span span) {
  binding_.with = outer_;
  // From the last, as dropping an unread item may leave an earlier one unread.
  std::vector<bool> is_held(defined_.size());
  for (std::size_t i = defined_.size(); i-- > 0;) {
    CommonTable& table = *defined_[i];
    std::erase_if(table.readers, [](const std::weak_ptr<Plan>& each) { return each.expired(); });
    if (table.readers.empty()) table.rows.plan = nullptr;
    // A lone reader may run many times, and would draw anew each time.
    is_held[i] = table.readers.size() > 1 || (table.rows.plan && IsVolatile(*table.rows.plan));
  }
  for (std::size_t i = 0; i < defined_.size(); ++i) {
    CommonTable& table = *defined_[i];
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
  for (std::size_t i = defined_.size(); i-- > 0;) {
    CommonTable& table = *defined_[i];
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
  table.clause->MakeReadable(table, span);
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
