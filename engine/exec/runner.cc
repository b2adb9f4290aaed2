#include "engine/exec/runner.h"

#include <algorithm>
#include <list>
#include <optional>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "engine/exec/operators/ctes.h"
#include "engine/exec/operators/operators.h"
#include "engine/exec/point_read.h"
#include "engine/exec/turns/procedure.h"
#include "engine/exec/write/page_update.h"
#include "engine/exec/write/writer.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

constexpr std::size_t kMostBytesKept = std::size_t{1} << 20;

std::unique_ptr<Writer> MakeWriter(const Write& write, const Scope& scope, ClaimedRows& claimed) {
  switch (write.kind) {
    case Write::Kind::kInsert:
      return MakeInserter(write, scope, claimed);
    case Write::Kind::kUpdate:
      return write.top_down ? MakeTopDownUpdater(write, scope) : MakeUpdater(write, scope);
    case Write::Kind::kClone:
      return MakeCloner(write, scope);
    case Write::Kind::kDelete:
      break;
  }
  return MakeDeleter(write, scope);
}

// Whether it reads anything but the rows that the writes return, and the parameters.
bool ReadsTheWorld(const Plan& query, const Scope& scope) {
  bool reads = false;
  ForEachNode(query, [&](const Plan& node) {
    reads = reads || !HasRowLocalExprs(node, scope) ||
            (node.inputs.empty() && !std::holds_alternative<CteScan>(node.node));
  });
  return reads;
}

}  // namespace

class Runner::Operators {
 public:
  [[gnu::noinline]] explicit Operators(Execution& execution) : root_(execution) {
    const StatementPlan& plan = execution.plan;
    if (execution.profile == nullptr && plan.shared_ctes.empty() &&
        PointRead::Suits(plan, *execution.state)) {
      point_read_.emplace(plan, root_);
      return;
    }
    // Which item may read which was settled by the binder, so all can be in one scope.
    for (std::size_t i = 0; i < plan.writes.size(); ++i) {
      if (!plan.writes[i].returned) continue;
      root_.Share(
          returned_.emplace_back(root_, plan.writes[i].returned->cte,
                                 [this, i]() -> const Rows& { return writers_[i]->returned(); }));
    }
    for (const SharedCte& shared : plan.shared_ctes) {
      root_.Share(
          ctes_.emplace_back(shared.cte, *shared.definition, shared.columns, root_).scope());
    }
    for (const Write& write : plan.writes) writers_.push_back(MakeWriter(write, root_, claimed_));
    reads_after_writing_ =
        writers_.size() > 1 || (!writers_.empty() && plan.query != nullptr &&
                                (!ctes_.empty() || ReadsTheWorld(*plan.query, root_)));
    if (plan.query == nullptr) return;
    std::vector<ColumnId> columns;
    columns.reserve(plan.result.size());
    for (const ResultColumn& column : plan.result) columns.push_back(column.id);
    query_ = BuildOperatorGiving(*plan.query, columns, root_);
  }

  [[gnu::noinline]] ~Operators() = default;

  std::uint64_t Run(Store& store, Rows& result) {
    if (point_read_) {
      point_read_->Run(result);
      return 0;
    }
    return RunInBatches(store, result);
  }

  [[gnu::noinline]] std::uint64_t RunInBatches(Store& store, Rows& result) {
    Execution& execution = root_.execution();
    for (HeldCte& cte : ctes_) cte.Start();
    if (writers_.empty()) {
      Collect(execution, *query_, result);
      return 0;
    }
    WriteTransaction transaction(store);
    const absl::Cleanup leave_checkpoint = [&] { execution.state = &store.state(); };
    if (query_ != nullptr) transaction.EnableUndo();
    if (reads_after_writing_) execution.state = &transaction.Checkpoint();
    claimed_.clear();
    std::uint64_t changed = 0;
    for (const auto& writer : writers_) changed += writer->Run(transaction);
    if (query_ != nullptr) Collect(execution, *query_, result);
    transaction.Commit();
    return changed;
  }

  PageUpdate* PrepareInSteps(Store& store, Work& work) {
    PageUpdate* update = writers_[0]->page_update();
    if (update == nullptr || !update->is_timeless() || !update->Start()) return nullptr;
    work = update->Prepare(transaction_of_steps_.emplace(store));
    return update;
  }

 private:
  Scope root_;
  std::optional<PointRead> point_read_;
  ClaimedRows claimed_;
  std::list<Scope> returned_;
  std::list<HeldCte> ctes_;
  std::vector<std::unique_ptr<Writer>> writers_;
  OperatorPtr query_;
  bool reads_after_writing_ = false;
  // It has nothing to undo, so it need not commit.
  std::optional<WriteTransaction> transaction_of_steps_;
};

Runner::Runner(const StatementPlan& plan, CacheCounts& match_counts, Profile* profile)
    : matches_(match_counts), execution_(plan, matches_), match_counts_(match_counts) {
  execution_.profile = profile;
  execution_.followed = &followed_;
  execution_.routines = &routines_;
}

Runner::~Runner() = default;

std::unique_ptr<Runner::Operators> Runner::Begin(const State& state, const RunOptions& options) {
  execution_.state = &state;
  execution_.timeline = options.timeline;
  execution_.changes_since = options.changes_since;
  execution_.parameters = options.parameters;
  const bool carries_objects = execution_.plan.carries_objects;
  execution_.threads =
      execution_.profile == nullptr && !carries_objects ? options.threads : nullptr;
  execution_.partials = options.partials;
  execution_.key_hashes = options.key_hashes;
  execution_.eager = options.eager;
  execution_.spatial_join = options.spatial_join;
  execution_.loops = options.loops;
  execution_.written = options.written;
  execution_.next_draw = options.first_draw;
  execution_.run_started = ++execution_.clock;
  execution_.held_bytes = execution_.reusable_bytes = 0;
  execution_.join_tables = options.join_tables;

  const std::size_t workers = execution_.threads == nullptr ? 1 : execution_.threads->workers();
  std::unique_ptr<Operators> operators = std::move(operators_);
  if (operators == nullptr || workers != execution_.workers) {
    execution_.workers = workers;
    operators = std::make_unique<Operators>(execution_);
  }
  return operators;
}

[[gnu::flatten]] std::uint64_t Runner::Run(Store& store, const RunOptions& options, Rows& result) {
  // World::get must ask the library, which refuses it to the host's functions.
  const LayoutEpoch::Concealment concealment(store.state().layout());
  if (!execution_.plan.steps.empty()) return RunProcedure(store, options);
  const absl::Cleanup unpack = [&] { followed_.EndRun(); };
  std::unique_ptr<Operators> operators = Begin(store.state(), options);
  const std::uint64_t changed = operators->Run(store, result);
  const bool runs_often = std::exchange(has_run_, true);
  if (runs_often && execution_.held_bytes <= kMostBytesKept &&
      execution_.reusable_bytes <= std::max(kMostBytesKept, options.reusable_bytes) &&
      !execution_.plan.carries_objects) {
    operators_ = std::move(operators);
  }
  return changed;
}

[[gnu::noinline]] std::uint64_t Runner::RunProcedure(Store& store, const RunOptions& options) {
  std::unique_ptr<Procedure> procedure = std::move(procedure_);
  if (procedure == nullptr) procedure = std::make_unique<Procedure>(execution_, match_counts_);
  const std::uint64_t changed = procedure->Run(store, options);
  if (options.reusable_bytes != 0 && !execution_.plan.carries_objects)
    procedure_ = std::move(procedure);
  return changed;
}

PageUpdate* Runner::PrepareInSteps(Store& store, const RunOptions& options, Work& work) {
  operators_ = Begin(store.state(), options);
  return operators_->PrepareInSteps(store, work);
}

void Runner::EndSteps(bool keeps_operators) noexcept {
  followed_.EndRun();
  if (!keeps_operators) DropOperators();
}

void Runner::DropOperators() noexcept {
  operators_ = nullptr;
  procedure_ = nullptr;
}

}  // namespace entable::internal
