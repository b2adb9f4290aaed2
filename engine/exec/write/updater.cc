// UPDATE. It writes pages directly where it can; otherwise it computes every row's values first,
// and hands them all to the Store in one call.
#include "engine/exec/batches.h"
#include "engine/exec/write/direct_update.h"
#include "engine/exec/write/writer.h"

namespace entable::internal {
namespace {

class Updater final : public Writer {
 public:
  Updater(const Write& write, const Scope& scope, const Store& store) : Writer(write, scope) {
    if (execution_.plan.writes.size() == 1 && DirectUpdate::Suits(write, store)) {
      direct_.emplace(write, scope);
    }
  }

  DirectUpdate* direct() override { return direct_ ? &*direct_ : nullptr; }

 private:
  std::size_t Apply(Undo& undo) override {
    if (direct_ && direct_->Start()) return direct_->Run(undo);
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
    ChangeRows(undo.store(), ids, write_.add, write_.remove, Pair(write_.assignments, values));
    Report(undo.store().state(), ids, values.subspan(write_.assignments.size()));
    return ids.size();
  }

  std::optional<DirectUpdate> direct_;
  OperatorPtr source_;
  Rows rows_;
  std::vector<Vector> columns_;
};

}  // namespace

std::unique_ptr<Writer> MakeUpdater(const Write& write, const Scope& scope, const Store& store) {
  return std::make_unique<Updater>(write, scope, store);
}

}  // namespace entable::internal
