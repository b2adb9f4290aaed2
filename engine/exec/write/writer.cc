#include "engine/exec/write/writer.h"

#include <algorithm>
#include <utility>

#include "engine/exec/batches.h"
#include "planner/make.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

// Gives the values of some expressions for each row of a plan.
class ComputingOperator final : public Operator {
 public:
  ComputingOperator(const Plan& source, std::span<const ExprPtr> exprs, const Scope& scope)
      : source_(source),
        exprs_(exprs),
        scope_(scope),
        input_(BuildOperator(source, scope)),
        independent_(
            std::ranges::all_of(exprs, [](const ExprPtr& e) { return IsIndependent(*e); })),
        locals_(scope.execution()) {}

  Work Open() override {
    const Work work = input_->Open();
    return {work.morsels, work.cost, work.independent && independent_};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    Evaluator& evaluator = locals_.Get(worker, scope_, source_.output, exprs_);
    return input_->Produce(
        morsel, worker, [&](const Batch& batch) { return consumer(evaluator.EvaluateAll(batch)); });
  }

 private:
  const Plan& source_;
  std::span<const ExprPtr> exprs_;
  const Scope& scope_;
  OperatorPtr input_;
  bool independent_;
  PerWorker<Evaluator> locals_;
};

}  // namespace

Writer::Writer(const Write& write, const Scope& scope)
    : write_(write), scope_(scope), execution_(scope.execution()) {
  for (const Check& check : write.checks) checks_.emplace_back(check, scope);
  if (!write.returned) return;
  const Catalog& catalog = execution_.state->catalog();
  returned_fields_.emplace(catalog, write.returned->fields);
  returned_.columns.emplace_back(Type::entity);
  for (const FieldId field : write.returned->fields)
    returned_.columns.emplace_back(catalog.field(field).type);
  for (const Type type : execution_.TypesOf(write.returned->source_columns))
    returned_.columns.emplace_back(type);
}

std::size_t Writer::Run(WriteTransaction& transaction) {
  returned_.Clear();
  try {
    const std::size_t changed = Apply(transaction);
    execution_.held_bytes += returned_.bytes();
    return changed;
  } catch (Failure& failure) {
    if (failure.span.empty()) failure.span = write_.span;
    throw;
  }
}

OperatorPtr Writer::BuildSource(std::vector<ExprPtr> exprs) {
  source_exprs_ = std::move(exprs);
  return std::make_unique<ComputingOperator>(*write_.source, source_exprs_, scope_);
}

std::vector<ExprPtr> Writer::IdAndValues() const {
  std::vector<ExprPtr> exprs;
  if (write_.id != nullptr) exprs.push_back(write_.id);
  for (const Assignment& assignment : write_.assignments) exprs.push_back(assignment.value);
  return exprs;
}

void Writer::AppendReturnedSourceColumns(std::vector<ExprPtr>& exprs) const {
  if (!write_.returned) return;
  for (const ColumnId column : write_.returned->source_columns) {
    exprs.push_back(MakeColumn(column, execution_.plan.TypeOf(column)));
  }
}

ChangePlan::Spec Writer::SpecOf(ChangePlan::Kind kind,
                                std::span<const Assignment> assignments) const {
  ChangePlan::Spec spec{kind, write_.table};
  for (const Assignment& assignment : assignments) {
    spec.fields.push_back({assignment.field, assignment.only_if_added});
  }
  return spec;
}

void Writer::RequireDistinctRows(const State& state, std::span<const Entity> ids) const {
  RequireDistinctLiving(write_.table ? state.DirectoryOf(*write_.table) : state.directory(), ids);
}

void Writer::Report(const State& state, std::span<const Entity> ids,
                    std::span<const Vector> source_columns) {
  for (CheckVerifier& check : checks_) check.Verify(state, ids);
  if (execution_.written != nullptr)
    execution_.written->push_back({&write_, {ids.begin(), ids.end()}});
  if (!returned_fields_ || ids.empty()) return;
  std::vector<Vector> columns{{ids.data(), nullptr, Type::entity}};
  const Batch fields = returned_fields_->FetchAll(state, ids);
  columns.insert(columns.end(), fields.columns.begin(), fields.columns.end());
  columns.insert(columns.end(), source_columns.begin(), source_columns.end());
  returned_.Append({ids.size(), columns});
}

}  // namespace entable::internal
