// UPDATE. One that sets fields of the pages that it scans writes those; any other computes every
// row's values first, and hands them to the transaction in one step.
#include "engine/exec/batches.h"
#include "engine/exec/write/page_update.h"
#include "engine/exec/write/writer.h"

namespace entable::internal {
namespace {

class Updater final : public Writer {
 public:
  Updater(const Write& write, const Scope& scope)
      : Writer(write, scope), plan_(*execution_.state, Spec()) {
    if (PageUpdate::ScansWhatItWrites(write, plan_, execution_))
      by_page_.emplace(write, scope, plan_);
  }

  PageUpdate* page_update() override { return by_page_ ? &*by_page_ : nullptr; }

 private:
  ChangePlan::Spec Spec() const {
    ChangePlan::Spec spec = SpecOf(ChangePlan::Kind::kUpdate, write_.assignments);
    spec.add = write_.add;
    spec.remove = write_.remove;
    return spec;
  }

  std::size_t Apply(WriteTransaction& transaction) override {
    if (by_page_ && execution_.written == nullptr && by_page_->Start())
      return by_page_->Run(transaction);
    if (source_ == nullptr) {
      std::vector<ExprPtr> exprs = IdAndValues();
      AppendReturnedSourceColumns(exprs);
      rows_ = Rows(TypesOfExprs(exprs));
      source_ = BuildSource(std::move(exprs));
    }
    rows_.Clear();
    Collect(execution_, *source_, rows_);
    execution_.held_bytes += rows_.bytes();
    ViewColumns(rows_, columns_);
    const std::span ids(columns_[0].cells<Entity>(), rows_.size);
    const std::span values = std::span(columns_).subspan(1);
    // An earlier write of the statement may have destroyed some.
    if (execution_.plan.writes.size() > 1) RequireDistinctRows(transaction.state(), ids);
    if (!write_.checks.empty()) transaction.EnableUndo();
    transaction.Update(plan_, ids, values);
    Report(transaction.state(), ids, values.subspan(write_.assignments.size()));
    return ids.size();
  }

  ChangePlan plan_;
  std::optional<PageUpdate> by_page_;
  OperatorPtr source_;
  Rows rows_;
  std::vector<Vector> columns_;
};

}  // namespace

std::unique_ptr<Writer> MakeUpdater(const Write& write, const Scope& scope) {
  return std::make_unique<Updater>(write, scope);
}

}  // namespace entable::internal
