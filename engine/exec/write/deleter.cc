// DELETE. It finds every row first, and hands them all to the transaction in one step.
#include <array>

#include "common/strings.h"
#include "engine/exec/batches.h"
#include "engine/exec/group_table.h"
#include "engine/exec/write/writer.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

class Deleter final : public Writer {
 public:
  Deleter(const Write& write, const Scope& scope) : Writer(write, scope) {
    std::vector<ExprPtr> exprs = IdAndValues();
    AppendReturnedSourceColumns(exprs);
    rows_ = Rows(TypesOfExprs(exprs));
    source_ = BuildSource(std::move(exprs));
  }

 private:
  std::size_t Apply(WriteTransaction& transaction) override {
    rows_.Clear();
    Collect(execution_, *source_, rows_);
    execution_.held_bytes += rows_.bytes();
    if (rows_.size == 0) return 0;
    const std::span ids(rows_.columns[0].view().cells<Entity>(), rows_.size);
    if (write_.sole_component) RefuseOtherComponents(ids, *write_.sole_component);
    if (write_.returned) ReturnEachOnce();
    return write_.table ? transaction.DeleteLinks(*write_.table, ids) : transaction.Destroy(ids);
  }

  void RefuseOtherComponents(std::span<const Entity> ids, ComponentId component) const {
    const State& state = *execution_.state;
    for (const Entity id : ids) {
      if (!state.HasOtherThan(id, component)) continue;
      const std::string name = quote_name(state.catalog().component(component).name);
      Fail(ErrorCode::invalid_statement,
           Concat("entity ", to_string(id), " has other components than ", name,
                  ", which would be destroyed with it"),
           {},
           Concat("DELETE FROM {", name, "} destroys the entities whole; UPDATE ", name, " REMOVE ",
                  name, " takes just that component off them"));
    }
  }

  void ReturnEachOnce() {
    GroupTable seen(std::array{Type::entity});
    GroupTable::Lookup lookup;
    Array<Bool> mask;
    ColumnPicker slicer(rows_.columns.size());
    ColumnPicker first_seen(rows_.columns.size());
    for (std::size_t morsel = 0; morsel < MorselsFor(rows_.size); ++morsel) {
      const Batch batch =
          slicer.Slice(rows_, morsel * kBatchRows, RowsInMorsel(morsel, rows_.size));
      const std::size_t known = seen.size();
      const auto groups = seen.FindOrAdd({batch.size, batch.columns.first(1)}, lookup);
      const Batch kept =
          first_seen.Keep(batch, MarkFirstAppearances(groups, known, seen.size(), mask));
      if (kept.size == 0) continue;
      Report(*execution_.state, {kept.columns[0].cells<Entity>(), kept.size},
             kept.columns.subspan(1));
    }
  }

  OperatorPtr source_;
  Rows rows_;
};

}  // namespace

std::unique_ptr<Writer> MakeDeleter(const Write& write, const Scope& scope) {
  return std::make_unique<Deleter>(write, scope);
}

}  // namespace entable::internal
