// A read-only table over the host's memory, and the operator that scans it.
//
// A scan asks where the data is once each time that its statement runs. It lends the arrays that
// are columns already, and gathers the others a batch at a time, if they are read.
#ifndef ENTABLE_ENGINE_EXEC_HOST_ATTACHED_TABLE_H_
#define ENTABLE_ENGINE_EXEC_HOST_ATTACHED_TABLE_H_

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "engine/exec/operator.h"
#include "planner/plan.h"

namespace entable::internal {

struct ColumnLocator;

class AttachedTable final : public ExternalTable {
 public:
  // Fails unless there are columns, and their names differ.
  AttachedTable(std::string name, std::vector<std::shared_ptr<ColumnLocator>> locators);

  std::string name() const override { return name_; }
  const std::vector<Column>& columns() const override { return columns_; }
  // Always fails: the rows are never held.
  std::shared_ptr<const Rows> Read(const State& state) const override;
  // The size is not known before a run. A large guess has joins stream the table, not copy it.
  double EstimatedRows() const override { return 100'000; }

  // `positions` are those of the columns to give. The table must outlive the operator.
  OperatorPtr MakeScan(std::vector<std::size_t> positions, const Execution& execution) const;
  // Lets go of the host's callables, which stale plans would keep. No scan may run afterwards.
  void Close() { locators_.clear(); }

 private:
  class ScanOperator;

  std::string name_;
  std::vector<Column> columns_;
  std::vector<std::shared_ptr<ColumnLocator>> locators_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_HOST_ATTACHED_TABLE_H_
