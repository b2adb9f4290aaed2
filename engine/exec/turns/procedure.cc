#include "engine/exec/turns/procedure.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "common/exhaustion.h"
#include "common/strings.h"
#include "engine/exec/expr/node.h"
#include "engine/exec/turns/row_scan.h"
#include "engine/functions/random_draws.h"

namespace entable::internal {
namespace {

constexpr std::size_t kEveryRow = std::numeric_limits<std::size_t>::max();

}  // namespace

Procedure::Procedure(const Execution& execution, CacheCounts& match_counts)
    : plan_(execution.plan), match_counts_(match_counts) {
  const std::size_t count = plan_.first_variable + plan_.variables.size();
  context_.parameters.resize(count);
  context_.profile = execution.profile;
  context_.routines = execution.routines;
  types_.resize(count, Type::null);
  texts_.resize(count);
  values_.resize(count);
}

Procedure::~Procedure() = default;

std::vector<Procedure::Task> Procedure::MakeTasks(const std::vector<Step>& steps) {
  std::vector<Task> tasks;
  for (const Step& step : steps) {
    Task task{&step, MakeTasks(step.body)};
    for (const ResultColumn& column : step.plan.result)
      task.rows.columns.emplace_back(step.plan.TypeOf(column.id));
    if (step.kind == Step::Kind::kTurn && step.by_row) {
      const auto& scan = std::get<Scan>(BelowRowByRow(*step.by_row->query).node);
      if (scan.pattern.links.empty()) task.members.emplace(*context_.state, scan);
    }
    if (step.by_row) {
      task.by_row = std::make_unique<RowStatement>(*step.by_row, context_);
      std::ranges::copy(task.by_row->scans(), std::back_inserter(scans_));
    }
    tasks.push_back(std::move(task));
  }
  return tasks;
}

void Procedure::FindAffectedScans(std::vector<Task>& tasks) {
  for (Task& task : tasks) {
    FindAffectedScans(task.body);
    for (const Write& write : task.step->plan.writes) {
      CheckInterrupt();
      std::ranges::copy_if(scans_, std::back_inserter(task.affected.emplace_back()),
                           [&](const RowScan* scan) { return scan->IsAffectedBy(write); });
    }
  }
}

void Procedure::ChooseMethods(std::vector<Task>& tasks, std::size_t turns) {
  for (Task& task : tasks) {
    task.runs_by_row =
        task.by_row != nullptr &&
        std::ranges::all_of(task.by_row->scans(), [&](RowScan* scan) { return scan->Pays(turns); });
    if (task.step->kind != Step::Kind::kForEach) ChooseMethods(task.body, turns);
  }
}

std::uint64_t Procedure::Run(Store& store, const RunOptions& options) {
  store_ = &store;
  options_ = options;
  options_.parameters = values_;
  options_.partials = nullptr;
  context_.state = &store.state();
  context_.loops = options.loops;
  context_.next_draw = options.first_draw;
  if (tasks_.empty()) {
    tasks_ = MakeTasks(plan_.steps);
    FindAffectedScans(tasks_);
  }
  for (std::size_t i = 0;
       i < std::min<std::size_t>(options.parameters.size(), plan_.first_variable); ++i) {
    ColumnBuffer cell(options.parameters[i].type());
    cell.Append(options.parameters[i]);
    SetVariable(i, cell.type(), Scalar::At(cell.view(), 0));
  }
  turns_ = 1;
  changed_ = 0;
  Atomically(store, [&] {
    for (RowScan* scan : scans_) scan->Begin();
    RunAll(tasks_);
    for (RowScan* scan : scans_) scan->End();
  });
  return changed_;
}

inline void Procedure::SetVariable(std::size_t index, Type type, Scalar value) {
  types_[index] = type;
  if (HasTextCells(type)) texts_[index].Clear();
  context_.parameters[index] = Keep(type, value, texts_[index]);
}

void Procedure::RunAll(std::vector<Task>& tasks) {
  bool has_branched = false;
  for (Task& task : tasks) {
    const Step& step = *task.step;
    if (step.kind == Step::Kind::kRun) {
      RunStatement(task);
    } else if (step.kind == Step::Kind::kLet) {
      Let(task);
    } else if (step.kind == Step::Kind::kForEach) {
      TakeTurns(task);
    } else if (step.kind != Step::Kind::kElse || !has_branched) {
      std::size_t rows = 1;
      if (step.plan.query != nullptr) Query(task, 1, rows);
      has_branched = rows != 0;
      if (has_branched) RunAll(task.body);
    }
  }
}

inline std::span<const Scalar> Procedure::Query(Task& task, std::size_t most, std::size_t& rows) {
  if (task.runs_by_row) [[likely]] {
    rows = task.by_row->Find(most);
    return task.by_row->cells();
  }
  RunInBatches(task);
  rows = std::min(most, task.rows.size);
  task.cells.clear();
  for (std::size_t row = 0; row < rows; ++row) {
    for (const ColumnBuffer& column : task.rows.columns)
      task.cells.push_back(Scalar::At(column.view(), row));
  }
  return task.cells;
}

void Procedure::RunStatement(Task& task) {
  if (!task.runs_by_row) return RunInBatches(task);
  RowStatement& statement = *task.by_row;
  if (statement.Find(kEveryRow) == 0 || task.affected.empty()) return;
  changed_ += statement.Apply(*store_);
  for (RowScan* scan : task.affected[0])
    scan->Refresh(task.step->plan.writes[0], statement.written());
  if (statement.cascaded()) ExpectLosses();
}

void Procedure::RunInBatches(Task& task) {
  const StatementPlan& plan = task.step->plan;
  if (task.in_batches == nullptr)
    task.in_batches = std::make_unique<Runner>(plan, match_counts_, context_.profile);
  for (std::size_t i = 0; i < values_.size(); ++i)
    values_[i] = context_.parameters[i].view(types_[i]).ValueAt(0);
  const bool tells = !std::ranges::all_of(task.affected, &std::vector<RowScan*>::empty);
  written_.clear();
  options_.written = tells ? &written_ : nullptr;
  options_.first_draw = MixBits(context_.next_draw++);
  task.rows.Clear();
  changed_ += task.in_batches->Run(*store_, options_, task.rows);
  for (const auto& [write, ids] : written_) {
    for (RowScan* scan : task.affected[write - plan.writes.data()]) scan->Refresh(*write, ids);
  }
  for (const Write& write : plan.writes) {
    if (write.kind == Write::Kind::kDelete) ExpectLosses();
  }
}

void Procedure::ExpectLosses() {
  for (RowScan* scan : scans_) scan->ExpectLosses();
}

inline void Procedure::Let(Task& task) {
  std::size_t rows = 0;
  const std::span<const Scalar> cells = Query(task, 2, rows);
  if (rows > 1) FailSeveralRows(task.step->span);
  for (std::size_t i = 0; i < task.rows.columns.size(); ++i)
    SetVariable(task.step->variable + i, task.rows.columns[i].type(),
                rows == 0 ? Scalar() : cells[i]);
}

void Procedure::TakeTurns(Task& task) {
  Array<Entity>& turns = task.turns;
  turns.clear();
  if (task.runs_by_row) {
    task.by_row->Find(kEveryRow);
    for (const Scalar& id : task.by_row->cells()) turns.push_back(id.as<Entity>());
  } else {
    RunInBatches(task);
    turns.append(std::span(task.rows.columns[0].view().cells<Entity>(), task.rows.size));
  }
  for (std::size_t left = turns.size(); task.step->shuffles && left > 1; --left)
    std::swap(turns[left - 1],
              turns[DrawBelow(context_.next_draw++, static_cast<std::uint32_t>(left))]);
  const std::size_t outer_turns = std::exchange(turns_, std::min(turns_, kMaxRows) * turns.size());
  ChooseMethods(task.body, turns_);
  Task& test = task.body[0];
  for (const Entity id : turns) {
    SetVariable(task.step->variable, Type::entity, Scalar::Of(id));
    context_.arena.Clear();
    try {
      if (!test.members) {
        RunAll(task.body);
      } else if (test.members->Contains(*context_.state, id)) {
        context_.NextRow();
        RunAll(test.body);
      }
    } catch (Failure& failure) {
      RethrowIfExhausted(failure);
      failure.message += Concat(", in the turn of entity ", to_string(id));
      failure.row.reset();
      throw;
    }
  }
  turns_ = outer_turns;
}

}  // namespace entable::internal
