// One statement of a turn, run a row at a time. As in batches, it finds all its rows before it
// writes any. It leaves nothing to undo, so the caller must hold a checkpoint.
#ifndef ENTABLE_ENGINE_EXEC_TURNS_ROW_STATEMENT_H_
#define ENTABLE_ENGINE_EXEC_TURNS_ROW_STATEMENT_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/turns/row_compiler.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

class RowStatement final : private RowSink {
 public:
  RowStatement(const StatementPlan& plan, RowContext& context);

  std::span<RowScan* const> scans() const { return compiler_.scans(); }

  // Gives how many rows it found, which are at most `most`.
  std::size_t Find(std::size_t most) {
    end_ = cells_.data();
    rows_ = 0;
    most_ = most;
    source_->Run();
    return rows_;
  }
  // Those of the result, row after row.
  std::span<const Scalar> cells() const { return {cells_.data(), end_}; }

  // For a write, once its rows are found. Gives how many it changed.
  std::size_t Apply(Store& store);
  std::span<const Entity> written() const { return ids_; }
  // Whether that write may have destroyed other rows too.
  bool cascaded() const { return cascaded_; }

 private:
  struct Output {
    Operand value;
    Type type;
  };

  bool Push() override;
  bool TryOne(Store& store);
  void WriteValues(WriteTransaction& transaction);

  RowContext& context_;
  RowCompiler compiler_;
  const Write* write_;
  std::vector<Output> outputs_;  // of a write, its values and then any id
  bool has_text_ = false;
  RowQuery* source_ = nullptr;
  Array<Scalar> cells_;  // with room for a row past `end_`
  Scalar* end_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t most_ = 0;

  std::optional<ChangePlan> plan_;
  std::vector<ComponentId> checked_;
  RecentEdge recent_;
  std::vector<const void*> row_cells_;
  std::vector<Vector> values_;
  Array<Entity> ids_;
  bool cascaded_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_TURNS_ROW_STATEMENT_H_
