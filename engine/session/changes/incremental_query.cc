#include "engine/session/changes/incremental_query.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <variant>

#include "engine/exec/group_table.h"
#include "engine/session/changes/totals.h"
#include "engine/session/session.h"
#include "planner/make.h"
#include "planner/optimize/optimizer.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

bool FollowsFromRow(const Expr& expr) {
  using enum ExprKind;
  if (expr.subquery != nullptr || expr.kind == kAlive || expr.kind == kHas || expr.kind == kFollow)
    return false;
  return std::ranges::all_of(expr.args, [](const ExprPtr& arg) { return FollowsFromRow(*arg); });
}

std::optional<TotalKind> KindOfTotal(const AggregateCall& call) {
  const std::string_view name = call.function->name;
  if (call.distinct) return std::nullopt;
  if (name == "count" || name == "count_if") return TotalKind::kCount;
  if (name == "sum") return TotalKind::kSum;
  return name == "avg" ? std::optional(TotalKind::kAverage) : std::nullopt;
}

// What the call counts or adds, which is NULL for a row that it leaves out.
ExprPtr TermOf(const AggregateCall& call) {
  const auto only_if = [](const ExprPtr& condition, const ExprPtr& value) {
    return MakeExpr(ExprKind::kCase, value->type,
                    {condition, value, MakeConstant({}, value->type)});
  };
  ExprPtr term = call.args.empty() ? MakeBool(true) : call.args[0];
  if (call.function->name == "count_if") term = only_if(term, MakeBool(true));
  return call.filter != nullptr ? only_if(call.filter, term) : term;
}

}  // namespace

class IncrementalQuery::Groups {
 public:
  Groups(Session& session, const StatementPlan& plan, Plan& node) : table_(KeyTypes(plan, node)) {
    const auto& aggregate = std::get<Aggregate>(node.node);
    key_count_ = aggregate.keys.size();
    std::vector<ColumnId> inputs;
    for (const Computed& key : aggregate.keys) inputs.push_back(key.id);
    for (const AggregateCall& call : aggregate.calls) {
      inputs.push_back(call.id);
      kinds_.push_back(*KindOfTotal(call));
    }
    result.emplace(session, plan, node, std::move(inputs));
  }

  // The rows have the keys, and then a term for each call.
  void Prepare(Session& session, std::span<const Value> parameters, const Rows& before,
               const Rows& after, bool takes_all) {
    for (const std::uint32_t group : touched_) groups_[group].draft = kNoRow;
    touched_.clear();
    drafts_.clear();
    if (key_count_ == 0) groups_.resize(1);
    for (std::uint32_t group = 0; takes_all && group < groups_.size(); ++group) DraftOf(group);
    Add(before, -1);
    Add(after, 1);
    Rows& input = result->input();
    input.Clear();
    for (std::size_t i = 0; i < touched_.size(); ++i) {
      if (drafts_[i].rows == 0 && key_count_ != 0) continue;
      const Entity key(touched_[i], 0);
      for (std::size_t k = 0; k < key_count_; ++k)
        input.columns[k].AppendOne(table_.keys().columns[k].view().From(touched_[i]));
      for (std::size_t c = 0; c < kinds_.size(); ++c)
        input.columns[key_count_ + c].Append(
            drafts_[i].totals[c].Read(kinds_[c], after.columns[key_count_ + c].type()));
      input.columns.back().AppendOne({&key, nullptr, Type::entity});
      ++input.size;
    }
    result->Prepare(session, parameters, touched_);
  }

  void Commit() noexcept {
    for (std::size_t i = 0; i < touched_.size(); ++i) {
      Group& group = groups_[touched_[i]];
      filled_ += (drafts_[i].rows != 0 ? 1 : 0) - (group.rows != 0 ? 1 : 0);
      group = std::move(drafts_[i]);
    }
    result->Commit();
  }

  bool is_worn() const { return is_damaged_ || groups_.size() > 2 * filled_ + kBatchRows; }

  std::optional<KeptResult> result;

 private:
  struct Group {
    std::size_t rows = 0;
    std::vector<RunningTotal> totals;
    std::uint32_t draft = kNoRow;
  };

  static std::vector<Type> KeyTypes(const StatementPlan& plan, const Plan& node) {
    std::vector<Type> types;
    for (const Computed& key : std::get<Aggregate>(node.node).keys)
      types.push_back(plan.TypeOf(key.id));
    return types;
  }

  Group& DraftOf(std::uint32_t number) {
    Group& group = groups_[number];
    if (group.draft == kNoRow) {
      touched_.push_back(number);
      drafts_.push_back(group);
      drafts_.back().totals.resize(kinds_.size());
      group.draft = static_cast<std::uint32_t>(drafts_.size() - 1);
    }
    return drafts_[group.draft];
  }

  void Add(const Rows& rows, int sign) {
    for (std::size_t first = 0; first < rows.size; first += kBatchRows) {
      CheckInterrupt();
      const std::size_t count = std::min(kBatchRows, rows.size - first);
      views_.clear();
      for (const ColumnBuffer& column : rows.columns) views_.push_back(column.view().From(first));
      std::span<const std::uint32_t> numbers;
      if (key_count_ != 0) {
        is_damaged_ = true;  // a table is of no use once it has thrown
        numbers = table_.FindOrAdd({count, std::span(views_).first(key_count_)}, lookup_);
        groups_.resize(table_.size());
        is_damaged_ = false;
      }
      for (std::size_t row = 0; row < count; ++row) {
        Group& group = DraftOf(numbers.empty() ? 0 : numbers[row]);
        group.rows += sign;
        for (std::size_t c = 0; c < kinds_.size(); ++c)
          group.totals[c].Add(kinds_[c], views_[key_count_ + c], row, sign);
      }
    }
  }

  GroupTable table_;
  GroupTable::Lookup lookup_;
  bool is_damaged_ = false;
  std::size_t key_count_ = 0;
  std::vector<TotalKind> kinds_;
  std::vector<Group> groups_;
  std::size_t filled_ = 0;
  // The groups that change, and what they become.
  Array<std::uint32_t> touched_;
  std::vector<Group> drafts_;
  std::vector<Vector> views_;
};

std::unique_ptr<IncrementalQuery> IncrementalQuery::Make(Session& session, StatementPlan bound) {
  if (!bound.only_reads() || !bound.shared_ctes.empty() || IsVolatile(*bound.query)) return nullptr;
  Optimize(bound, session.state(), session.functions(), {.use_indexes = false});
  PruneColumns(bound);
  Plan* aggregate = nullptr;
  Plan* node = bound.query.get();
  for (; node->inputs.size() == 1; node = node->inputs[0].get()) {
    bool fits =
        std::holds_alternative<Filter>(node->node) || std::holds_alternative<Project>(node->node);
    if (const auto* grouping = std::get_if<Aggregate>(&node->node)) {
      fits = std::exchange(aggregate, node) == nullptr &&
             std::ranges::all_of(grouping->calls, [](const AggregateCall& call) {
               return KindOfTotal(call).has_value();
             });
    }
    ForEachExpr(*node, [&](const ExprPtr& expr) { fits &= FollowsFromRow(*expr); });
    if (!fits) return nullptr;
  }
  const auto* scan = std::get_if<Scan>(&node->node);
  if (scan == nullptr || scan->past || scan->must_look_up || !scan->pattern.links.empty() ||
      !scan->pattern.changes.empty()) {
    return nullptr;
  }
  return std::make_unique<IncrementalQuery>(session, std::move(bound), *node, aggregate);
}

IncrementalQuery::IncrementalQuery(Session& session, StatementPlan plan, Plan& scan,
                                   Plan* aggregate)
    : scan_(std::get<Scan>(scan.node)),
      members_(session.state(), scan_),
      mirror_(session.state(), scan_) {
  ForEachNode(*plan.query, [&](const Plan& node) { NoteReads(node); });
  if (aggregate != nullptr) {
    const PlanPtr below = aggregate->inputs[0];
    const Aggregate grouping = std::get<Aggregate>(aggregate->node);
    groups_ = std::make_unique<Groups>(session, plan, *aggregate);
    std::vector<Computed> terms;
    const auto add = [&](const ExprPtr& term) {
      terms.push_back({plan.AddColumn("term", term->type), term});
    };
    for (const Computed& key : grouping.keys) add(key.expr);
    for (const AggregateCall& call : grouping.calls) add(TermOf(call));
    plan.result.clear();
    for (const Computed& term : terms) plan.result.push_back({.name = "term", .id = term.id});
    plan.query = MakeProject(below, std::move(terms));
  }
  std::vector<ColumnId> inputs;
  for (const ScanColumn& column : scan_.columns) inputs.push_back(column.id);
  rows_.emplace(session, std::move(plan), scan, std::move(inputs));
}

IncrementalQuery::~IncrementalQuery() = default;

KeptResult& IncrementalQuery::last_stage() {
  return groups_ != nullptr ? *groups_->result : *rows_;
}

bool IncrementalQuery::is_worn() const { return groups_ != nullptr && groups_->is_worn(); }

void IncrementalQuery::NoteReads(const Plan& plan) {
  const auto note = [&](const Expr& each) -> ExprPtr {
    if (each.kind == ExprKind::kSingleton) singletons_.push_back(each.field);
    reads_tick_ |= each.kind == ExprKind::kCurrentTick;
    return nullptr;
  };
  ForEachExpr(plan, [&](const ExprPtr& expr) { ReplaceSubtrees(expr, note); });
}

void IncrementalQuery::ListGlobals(const State& state) {
  globals_.clear();
  if (reads_tick_) globals_.push_back(static_cast<std::uint64_t>(state.counters().tick));
  for (const FieldId field : singletons_)
    globals_.push_back(
        state.table(field.component).column(kFirstFieldColumn + field.position).version());
}

void IncrementalQuery::ListSlots(std::span<Mirror::TableCopy* const> changed, bool takes_all) {
  for (const std::uint32_t slot : slots_) is_listed_[slot] = false;
  slots_.clear();
  const auto list = [&](const PagedArray& ids, Selection rows) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      const std::uint32_t slot = ids.cells<Entity>()[rows[i]].slot();
      if (slot >= is_listed_.size()) is_listed_.resize(2 * std::size_t{slot} + 1);
      if (is_listed_[slot]) continue;
      slots_.push_back(slot);
      is_listed_[slot] = true;
    }
  };
  std::size_t all = 0;
  for (const Mirror::TableCopy& table : mirror_.tables()) {
    all += table.size();
    if (takes_all && table.size() != 0) list(table.table->ids(), Selection::Run(0, table.size()));
  }
  for (const Mirror::TableCopy* table : changed) {
    for (const Mirror::ColumnCopy& column : table->columns) {
      ForListedAndLater(column.differing, table->common(), table->size(),
                        [&](Selection rows) { list(table->table->ids(), rows); });
    }
    ForListedAndLater(table->columns[0].differing, table->common(), table->old_size(),
                      [&](Selection rows) { list(table->columns[0].cells, rows); });
  }
  // Keeping up with one row costs about as much as running the query on so many.
  constexpr std::size_t kRowsWorthChange = 32;
  is_bulk_ = last_globals_ && slots_.size() > (all + kBatchRows) / kRowsWorthChange;
}

void IncrementalQuery::GatherInput(const State& state) {
  Rows& input = rows_->input();
  ColumnBuffer& keys = input.columns.back();
  keys.Reset(slots_.size());
  const Directory& directory = scan_.table ? state.DirectoryOf(*scan_.table) : state.directory();
  input.size = 0;
  for (const std::uint32_t slot : slots_) {
    const Entity id = directory.LivingIdIn(slot);
    if (members_.Contains(state, id)) keys.cells<Entity>()[input.size++] = id;
  }
  keys.Resize(input.size);
  const std::span<const Entity> ids(keys.cells<Entity>(), input.size);
  std::optional<ComponentId> located;
  for (std::size_t i = 0; i < scan_.columns.size() && !ids.empty(); ++i) {
    const ScanColumn& column = scan_.columns[i];
    ColumnBuffer& out = input.columns[i];
    if (column.kind == ScanColumn::Kind::kId) {
      out.Clear();
      out.Append(keys.view(), ids.size());
    } else if (column.kind == ScanColumn::Kind::kPresence) {
      out.Reset(ids.size());
      state.Has(ids, column.field.component, out.cells<Bool>());
    } else {
      if (std::exchange(located, column.field.component) != column.field.component)
        state.Locate(ids, column.field.component, locations_);
      locations_.Gather(column.field.position, out);
    }
  }
}

bool IncrementalQuery::Prepare(Session& session, std::span<const Value> parameters) {
  const State& state = session.state();
  const std::span<Mirror::TableCopy* const> changed = mirror_.Compare(state);
  ListGlobals(state);
  const bool takes_all = last_globals_ != globals_;
  if (changed.empty() && !takes_all) return false;
  ListSlots(changed, takes_all);
  GatherInput(state);
  rows_->Prepare(session, parameters, slots_);
  if (groups_ != nullptr)
    groups_->Prepare(session, parameters, rows_->before(), rows_->after(), takes_all);
  return true;
}

void IncrementalQuery::Commit() noexcept {
  mirror_.Commit();
  rows_->Commit();
  if (groups_ != nullptr) groups_->Commit();
  if (!last_globals_) last_globals_.emplace();
  last_globals_->swap(globals_);
}

}  // namespace entable::internal
