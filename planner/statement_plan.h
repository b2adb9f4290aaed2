// A whole planned statement: a query, writes that may return rows, or a procedure of such.
//
// Every expression and plan in it reads the world as it was before the statement. New values are
// seen only through FetchedField.
#ifndef ENTABLE_PLANNER_STATEMENT_PLAN_H_
#define ENTABLE_PLANNER_STATEMENT_PLAN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "planner/expr.h"
#include "planner/plan.h"
#include "storage/schema/ids.h"

namespace entable::internal {

// `value` is over the source's row and has the field's type. It is written where the entity has
// the component once the change is made.
struct Assignment {
  FieldId field;
  ExprPtr value;
  // A default or a bundle's value: written only where this change adds the component.
  bool only_if_added = false;
};

// A field read from storage for each written row; NULL where the entity lacks the component.
struct FetchedField {
  ColumnId id{};
  FieldId field;
};

// Must not be false for any written entity that has the component afterwards.
struct Check {
  ComponentId component{};
  std::vector<FetchedField> fields;
  ExprPtr predicate;  // over `fields`
  std::string sql;
};

// COPY's OPTIONAL components: added only for the rows where `condition` is true.
struct ConditionalComponent {
  ComponentId component{};
  ExprPtr condition;
};

struct OnConflict {
  // A proposed row conflicts with one that has its key in any of these unique indexes, or, with
  // `on_entity`, if the entity that it names has one of the components already.
  std::vector<IndexId> indexes;
  bool on_entity = false;

  // The rest is for DO UPDATE, which has one index or `on_entity`. Its expressions read these:
  ColumnId existing_id{};
  std::vector<FetchedField> existing;
  std::vector<ColumnId> proposed;       // `excluded`: one for each of the Write's assignments
  std::vector<Assignment> assignments;  // empty: DO NOTHING
  ExprPtr where;                        // may be null
};

// The rows that a Write leaves for a CteScan of `cte`, one for each row written. Their columns are
// the id, then `fields` (after the write; before it for a delete), then `source_columns`.
// The id of a clone is that of the copy.
struct Returned {
  CteId cte{};
  std::vector<FieldId> fields;
  std::vector<ColumnId> source_columns;  // always empty for an insert
};

// An entity is written after the one that `parent` names, if that one is written too.
struct TopDown {
  ExprPtr parent;  // a column of the source
  // For the assignments to read: the parent's new values, or its old ones if it is not written.
  std::vector<FetchedField> inherited;
};

struct Write {
  enum class Kind : std::uint8_t { kInsert, kUpdate, kDelete, kClone };

  Kind kind = Kind::kInsert;
  Span span;
  PlanPtr source;
  // The relation or singleton that is written; otherwise entities are.
  std::optional<ComponentId> table;
  // Over the source: the row to change. Null for an insert that creates its entities or links.
  // The source of an update gives each id once; that of a delete may repeat one.
  ExprPtr id;

  std::vector<ComponentId> add;  // for an insert, the components of its pattern
  std::vector<ConditionalComponent> add_if;
  std::vector<ComponentId> remove;
  // At most one a field. A field of an added component that has none is NULL.
  std::vector<Assignment> assignments;
  std::vector<Check> checks;
  std::optional<OnConflict> on_conflict;
  std::optional<TopDown> top_down;
  // DELETE FROM C, without braces: an error if a matched entity has any other component.
  std::optional<ComponentId> sole_component;
  std::optional<Returned> returned;
};

struct ResultColumn {
  std::string name;
  ColumnId id{};
  // What a component that is made from the result keeps: the enum whose labels the TEXT gives, and
  // that this is a leaf of a composite or a vector.
  std::shared_ptr<const UserType> enumeration;
  bool is_leaf = false;
};

struct ColumnInfo {
  std::string name;  // for EXPLAIN
  Type type = Type::null;
  std::shared_ptr<const UserType> enumeration;  // as in Expr
};

// A WITH item of a writing statement, held once for all of its writes and its result.
struct SharedCte {
  CteId cte{};
  PlanPtr definition;
  std::vector<ColumnId> columns;
  std::string name;
};

// The size of a table, or the number of distinct values in one of its fields, to within a factor of
// four, on which the optimiser based a choice.
struct AssumedSize {
  std::optional<ComponentId> table;
  Pattern pattern;
  std::optional<FieldId> distinct_in;
  std::size_t rows = 0;
};

struct Step;

struct StatementPlan {
  ColumnId AddColumn(std::string name, Type type) {
    columns.push_back({std::move(name), type});
    return static_cast<ColumnId>(columns.size() - 1);
  }
  Type TypeOf(ColumnId id) const { return columns[ToIndex(id)].type; }

  bool only_reads() const { return writes.empty() && steps.empty(); }

  std::vector<ColumnInfo> columns;  // by ColumnId
  std::uint32_t cte_count = 0;
  std::vector<SharedCte> shared_ctes;

  // Run in order: those in WITH, then the statement's own if it is a write.
  std::vector<Write> writes;
  // Run after the writes. RETURNING is a query over a CteScan. Null if no rows are returned.
  PlanPtr query;
  std::vector<ResultColumn> result;  // may name one column twice

  // A procedure has these in the place of all the above. Its variables are further parameters.
  std::vector<Step> steps;
  std::uint32_t first_variable = 0;
  std::vector<std::string> variables;  // their names

  std::vector<AssumedSize> assumed_sizes;
  std::vector<std::string> warnings;
  // The last so many are the optimiser's, and depend on the data.
  std::size_t size_warnings = 0;
  // Binding read a file, so the plan serves one run only.
  bool single_use = false;
  // It meets OBJECT values, so it runs on one thread and keeps nothing from run to run.
  bool carries_objects = false;
};

// One statement of a procedure. It sees what those before it wrote.
struct Step {
  enum class Kind : std::uint8_t {
    // Any rows that it returns are dropped.
    kRun,
    // The query's one row goes to the variables from `variable` on. They are NULL if it has none.
    kLet,
    // The body runs if the query has a row. A kElse is passed over if a body has run since the last
    // kIf, and may have no query. A kTurn tests whether the entity of a kForEach still matches.
    kIf,
    kElse,
    kTurn,
    // The body runs with each entity that the query gives in `variable`.
    kForEach,
  };

  Kind kind = Kind::kRun;
  Span span;
  StatementPlan plan;
  // Inside a kForEach: the same again, as it was bound, for PlanByRow.
  std::optional<StatementPlan> by_row;
  std::uint32_t variable = 0;
  bool shuffles = false;
  std::vector<Step> body;
};

// Visits the steps at any depth, each before its body. `Steps` is a vector of them.
template <typename Steps, typename Visit>
void ForEachStep(Steps& steps, const Visit& visit) {
  for (auto& step : steps) {
    visit(step);
    ForEachStep(step.body, visit);
  }
}

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_STATEMENT_PLAN_H_
