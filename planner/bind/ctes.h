// WITH. Each item is bound once, and each use of it starts as a CteScan. When the clause closes, an
// item that is read once takes its reader's place, and any other is held and shared.
#ifndef ENTABLE_PLANNER_BIND_CTES_H_
#define ENTABLE_PLANNER_BIND_CTES_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

struct CommonTable {
  // The middle two are an item of WITH RECURSIVE while its own query is bound.
  enum class State : std::uint8_t { kUnbound, kInSeed, kInStep, kBound };

  const ast::CommonTable* syntax = nullptr;
  WithClause* clause = nullptr;
  State state = State::kUnbound;
  CteId cte{};
  // No plan for an INSERT without RETURNING. In the step, the columns of the round before.
  BoundQuery rows;
  // Weak, as a plan that binding threw away reads nothing.
  std::vector<std::weak_ptr<Plan>> readers;

  CteId working_cte{};
  int working_reads = 0;
};

class WithClause {
 public:
  enum class Position : std::uint8_t { kNested, kTopQuery, kTopWrite };

  // Binds the items and brings them into sight. nullptr if there are none.
  static std::unique_ptr<WithClause> Open(Binding& binding, Scope* outer, const ast::With& with,
                                          Position position);
  // Ends the clause around `body`, which is nullptr for kTopWrite.
  void Close(PlanPtr* body, Span span);

  WithClause(Binding& binding, Scope* outer, const ast::With& with, Position position);

  // Here or in a clause around this one.
  CommonTable* Find(std::string_view name);
  // For a read of one of its items at `span`. Under RECURSIVE that may be a later one.
  void MakeReadable(CommonTable& table, Span span);

 private:
  void Name(CommonTable& table);
  void Define(CommonTable& table);

  Binding& binding_;
  WithClause* outer_;
  Scope* outer_scope_;
  Position position_;
  bool is_recursive_;
  // The statement writes, so what is held must serve several plans.
  bool is_shared_;
  std::vector<CommonTable> tables_;
  NameMap<CommonTable*> names_;
  const CommonTable* being_defined_ = nullptr;
  std::vector<CommonTable*> defined_;  // each after those that it reads
};

// nullptr if no such item is in sight.
CommonTable* FindCommonTable(Binding& binding, std::string_view name);
BoundQuery ReadCommonTable(Binding& binding, CommonTable& table, Span span);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_CTES_H_
