#include "engine/exec/point_read.h"

#include <algorithm>
#include <cstring>
#include <variant>

#include "common/cell_text.h"
#include "engine/exec/cache/key_hash.h"
#include "planner/make.h"

namespace entable::internal {
namespace {

bool NamesOneRow(const Scan& scan) {
  return scan.must_look_up && scan.lookups[0].entities.size() + scan.lookups[0].ranges.size() == 1;
}

// The top of a plan, which may have a Project, then a Filter, and then perhaps a Scan.
struct PointPlan {
  explicit PointPlan(const Plan& root)
      : bottom(&root), project(Take<Project>()), filter(Take<Filter>()) {}

  template <typename Node>
  const Node* Take() {
    const auto* node = std::get_if<Node>(&bottom->node);
    if (node != nullptr) bottom = bottom->inputs[0].get();
    return node;
  }
  const Expr* ExprOf(ColumnId id) const {
    if (project == nullptr) return nullptr;
    const auto found = std::ranges::find(project->columns, id, &Computed::id);
    return found == project->columns.end() ? nullptr : found->expr.get();
  }

  const Plan* bottom;
  const Project* project;
  const Filter* filter;
};

}  // namespace

bool PointRead::Suits(const StatementPlan& plan, const State& state) {
  if (!plan.writes.empty()) return false;
  const PointPlan parts(*plan.query);
  // A column that is wanted twice would be computed twice.
  if (parts.project != nullptr && !HasIndependentExprs(*plan.query)) return false;
  const auto* scan = std::get_if<Scan>(&parts.bottom->node);
  if (scan == nullptr || scan->table || scan->past || !NamesOneRow(*scan)) return false;
  const Pattern& pattern = scan->pattern;
  const auto is_sparse = [&](ComponentId component) { return state.HasSideTable(component); };
  const auto is_in_archetype = [&](const ScanColumn& column) {
    return column.kind == ScanColumn::Kind::kId ||
           (column.kind == ScanColumn::Kind::kField && !is_sparse(column.field.component));
  };
  return pattern.any.empty() && pattern.links.empty() && pattern.changes.empty() &&
         std::ranges::none_of(pattern.all, is_sparse) &&
         std::ranges::none_of(pattern.none, is_sparse) &&
         std::ranges::all_of(scan->columns, is_in_archetype);
}

PointRead::PointRead(const StatementPlan& plan, const Scope& scope)
    : scan_(std::get<Scan>(PointPlan(*plan.query).bottom->node)),
      execution_(scope.execution()),
      matches_(execution_.matches.Of(scan_)) {
  const RowLookup& lookup = scan_.lookups[0];
  if (!lookup.ranges.empty()) index_ = lookup.ranges[0].index;
  for (const ExprPtr& expr : index_ ? lookup.ranges[0].equal : lookup.entities) {
    Key& key = keys_.emplace_back(Key{expr.get()});
    if (expr->kind != ExprKind::kParameter) key.value.emplace(*expr, scope);
  }
  if (index_) {
    entry_.emplace(layout_.emplace(execution_.state->index(*index_).layout()));
    key_values_.resize(keys_.size());
  }
  const auto read = [&](ColumnId id) {
    columns_.push_back(&*std::ranges::find(scan_.columns, id, &ScanColumn::id));
  };
  const PointPlan parts(*plan.query);
  if (parts.bottom == plan.query.get()) {
    for (const ResultColumn& column : plan.result) read(column.id);
  } else {
    columns_.reserve(parts.bottom->output.size());
    for (const ColumnId id : parts.bottom->output) read(id);
    inputs_.resize(columns_.size());
    evaluator_.emplace(scope, parts.bottom->output).ExpectSingleRows();
    for (const ResultColumn& column : plan.result) {
      const Expr* expr = parts.ExprOf(column.id);
      evaluator_->Add(expr != nullptr
                          ? *expr
                          : *picked_.emplace_back(MakeColumn(column.id, plan.TypeOf(column.id))));
    }
    filters_ = parts.filter != nullptr;
    if (filters_) evaluator_->AddPredicate(*parts.filter->predicate);
  }
  positions_.resize(columns_.size());
}

inline Vector PointRead::Key::Evaluate(const Execution& execution) {
  if (value) return value->Evaluate();
  const Value& parameter = execution.parameters[expr->index];
  if (parameter.is_null()) return NullVector(expr->type);
  VisitCell(expr->type, [&]<typename T>(T) {
    if constexpr (std::same_as<T, Text>) {
      cell = Text(BytesOf(parameter));
    } else {
      const T fixed = CellOf<T>(parameter);
      std::memcpy(static_cast<void*>(&cell), &fixed, sizeof fixed);
    }
  });
  return {&cell, nullptr, expr->type};
}

// Entities that were made together lie in order of slot. For those, the wait for the cells need not
// follow the wait for the directory.
inline void PointRead::FetchLikelyRow(std::uint32_t slot) const {
  const ArchetypeGraph& graph = execution_.state->archetypes();
  if (ToIndex(archetype_) >= graph.size() || graph[archetype_].serial() != serial_) return;
  const Table& table = graph[archetype_].table();
  const std::uint32_t row = slot - slot_minus_row_;
  if (row >= table.size()) return;
  for (const std::uint32_t position : positions_) {
    if (position != kNoColumn) Fetch(table.column(position).CellAt(row));
  }
  if (index_) Fetch(table.column(keys_[0].position).CellAt(row));
}

inline PointRead::Row PointRead::FindInSlot(std::uint32_t slot) {
  execution_.state->directory().Prefetch({slot, 0});
  FetchLikelyRow(slot);
  return RowOf(execution_.state->directory().LivingIdIn(slot));
}

inline PointRead::Row PointRead::RowOf(Entity id) {
  const State& state = *execution_.state;
  const Location location = state.Locate(id);
  if (!location.alive()) return {};
  const Archetype& archetype = state.archetype(location.archetype);
  if (archetype.serial() != serial_ && !Meet(location.archetype, archetype)) return {};
  slot_minus_row_ = id.slot() - location.row;
  return {&archetype.table(), location.row};
}

inline bool PointRead::HasKeys(Row row) const {
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    const PagedArray& column = row.table->column(keys_[i].position);
    if (column.is_null(row.row) ||
        !AreSameCell(column.physical_type(), column.CellAt(row.row), key_values_[i].data)) {
      return false;
    }
  }
  return true;
}

[[gnu::noinline, gnu::flatten]] PointRead::Row PointRead::FindByKeys() {
  entry_->Clear();
  for (std::size_t i = 0; i < keys_.size(); ++i) key_values_[i] = keys_[i].Evaluate(execution_);
  for (const Vector& key : key_values_) {
    if (key.is_null(0)) return {};
    entry_->AddKey(key);
  }
  KeyHash* hash = nullptr;
  if (execution_.key_hashes != nullptr) {
    hash = &execution_.key_hashes->Of(execution_.state->catalog(), *index_);
    const Row guess = FindInSlot(hash->Guess(layout_->HashKeys(entry_->view())));
    if (guess.table != nullptr && HasKeys(guess)) return guess;
  }
  const Index& index = execution_.state->index(*index_);
  const std::uint32_t slot = index.FindKeys(entry_->view());
  if (slot != 0 && hash != nullptr) hash->Learn(index, entry_->view(), slot);
  return FindInSlot(slot);
}

[[gnu::noinline]] bool PointRead::Meet(ArchetypeId id, const Archetype& archetype) {
  matches_.Refresh(*execution_.state);
  if (!matches_.Contains(id)) return false;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const bool is_id = columns_[i]->kind == ScanColumn::Kind::kId;
    positions_[i] = is_id ? kIdColumn : archetype.ColumnOf(columns_[i]->field);
  }
  for (std::size_t i = 0; index_ && i < keys_.size(); ++i) {
    const IndexSchema& index = execution_.state->catalog().index(*index_);
    keys_[i].position = archetype.ColumnOf({index.component, index.keys[i].field});
    ENTABLE_ASSERT(keys_[i].position != kNoColumn);
  }
  archetype_ = id;
  serial_ = archetype.serial();
  return true;
}

[[gnu::noinline]] void PointRead::Compute(const Table& table, std::uint32_t row, Rows& result) {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    inputs_[i] = positions_[i] == kNoColumn ? NullVector(execution_.plan.TypeOf(columns_[i]->id))
                                            : table.column(positions_[i]).RowVector(row);
  }
  evaluator_->Load({1, inputs_});
  const std::size_t count = result.columns.size();
  if (filters_ && evaluator_->Test(count)[0] == 0) return;
  for (std::size_t i = 0; i < count; ++i) result.columns[i].AppendOne(evaluator_->Evaluate(i));
  ++result.size;
}

[[gnu::noinline, gnu::flatten]] void PointRead::Run(Rows& result) {
  Row found;
  if (index_) {
    found = FindByKeys();
  } else if (const Vector key = keys_[0].Evaluate(execution_); !key.is_null(0)) {
    Entity id;
    std::memcpy(&id, key.data, sizeof id);
    FetchLikelyRow(id.slot());
    found = RowOf(id);
  }
  if (found.table == nullptr) return;
  if (evaluator_) return Compute(*found.table, found.row, result);
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    if (positions_[i] == kNoColumn) {
      result.columns[i].AppendNulls(1);
    } else {
      result.columns[i].AppendOne(found.table->column(positions_[i]).RowVector(found.row));
    }
  }
  ++result.size;
}

}  // namespace entable::internal
