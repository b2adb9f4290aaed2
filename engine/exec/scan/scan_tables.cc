#include "engine/exec/scan/scan_tables.h"

namespace entable::internal {

bool ScanTables::Start() {
  if (terms_) terms_->Start();
  if (finder_.Start()) return false;
  side_table_ = terms_ ? terms_->SmallerSparseSet() : scan_.table;
  if (!side_table_) return true;
  side_positions_.clear();
  for (const ScanColumn& column : scan_.columns) {
    if (column.kind == ScanColumn::Kind::kId) {
      side_positions_.push_back(kIdColumn);
    } else if (column.field.component != side_table_) {
      side_positions_.push_back(kFetchedColumn);
    } else if (column.kind == ScanColumn::Kind::kPresence) {
      side_positions_.push_back(kPresentColumn);
    } else {
      side_positions_.push_back(kFirstFieldColumn + column.field.position);
    }
  }
  return true;
}

}  // namespace entable::internal
