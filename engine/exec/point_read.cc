#include "engine/exec/point_read.h"

#include <algorithm>
#include <variant>

#include "planner/make.h"

namespace entable::internal {
namespace {

bool NamesOneRow(const Scan& scan, const Catalog& catalog) {
  if (!scan.index) return scan.entities.size() == 1;
  const IndexSchema& index = catalog.index(*scan.index);
  return index.unique && scan.ranges.size() == 1 &&
         scan.ranges[0].equal.size() == index.keys.size();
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

std::optional<std::size_t> ParameterOfKey(const Scan& scan) {
  if (scan.index && scan.ranges[0].equal.size() != 1) return std::nullopt;
  const Expr& key = scan.index ? *scan.ranges[0].equal[0] : *scan.entities[0];
  if (key.kind != ExprKind::kParameter || HasTextCells(key.type)) return std::nullopt;
  return key.index;
}

}  // namespace

bool PointRead::Suits(const StatementPlan& plan, const State& state) {
  if (!plan.writes.empty()) return false;
  const PointPlan parts(*plan.query);
  // A column that is wanted twice would be computed twice.
  if (parts.project != nullptr && !HasIndependentExprs(*plan.query)) return false;
  const auto* scan = std::get_if<Scan>(&parts.bottom->node);
  if (scan == nullptr || scan->table || scan->past || !NamesOneRow(*scan, state.catalog()))
    return false;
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
      matches_(execution_.matches.Of(scan_)),
      parameter_(ParameterOfKey(scan_)) {
  if (!parameter_) finder_.emplace(scan_, scope);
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
    evaluator_.emplace(scope, parts.bottom->output);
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

inline Entity PointRead::FindId() {
  if (finder_) {
    finder_->Find(ids_);
    return ids_.empty() ? Entity() : ids_[0];
  }
  const Value& key = execution_.parameters[*parameter_];
  if (key.is_null()) return {};
  if (!scan_.index) return key.as<Entity>();
  const std::uint64_t bits = VisitCell(scan_.ranges[0].equal[0]->type, [&]<typename T>(T) {
    if constexpr (std::same_as<T, Text>) {
      return std::uint64_t{0};
    } else {
      return std::uint64_t{OrderedBits(CellOf<T>(key))};
    }
  });
  return execution_.state->index(*scan_.index).FindUnique(bits);
}

// Entities that were made together lie in order of slot. For those, the wait for the cells need not
// follow the wait for the directory.
inline void PointRead::FetchLikelyRow(Entity id) const {
  const ArchetypeGraph& graph = execution_.state->archetypes();
  if (ToIndex(archetype_) >= graph.size()) return;
  const Table& table = graph[archetype_].table();
  const std::uint32_t row = id.slot() - slot_minus_row_;
  if (row >= table.size()) return;
  for (const std::uint32_t position : positions_) {
    if (position < table.column_count()) Fetch(table.column(position).CellAt(row));
  }
}

bool PointRead::Meet(ArchetypeId id, const Archetype& archetype) {
  matches_.Refresh(*execution_.state);
  if (!matches_.Contains(id)) return false;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const bool is_id = columns_[i]->kind == ScanColumn::Kind::kId;
    positions_[i] = is_id ? kIdColumn : archetype.ColumnOf(columns_[i]->field);
  }
  archetype_ = id;
  serial_ = archetype.serial();
  return true;
}

void PointRead::Compute(const Table& table, std::uint32_t row, Rows& result) {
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

void PointRead::Run(Rows& result) {
  const Entity id = FindId();
  execution_.state->directory().Prefetch(id);
  FetchLikelyRow(id);
  const Location location = execution_.state->Locate(id);
  if (!location.alive()) return;
  const Archetype& archetype = execution_.state->archetype(location.archetype);
  if (archetype.serial() != serial_ && !Meet(location.archetype, archetype)) return;
  slot_minus_row_ = id.slot() - location.row;
  if (evaluator_) return Compute(archetype.table(), location.row, result);
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    if (positions_[i] == kNoColumn) {
      result.columns[i].AppendNulls(1);
    } else {
      result.columns[i].AppendOne(archetype.table().column(positions_[i]).RowVector(location.row));
    }
  }
  ++result.size;
}

}  // namespace entable::internal
