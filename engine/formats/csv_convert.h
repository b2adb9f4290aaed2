// Turns CSV cells into the cells of a column. Each function appends all of `cells` to `values`, or
// returns the first that it cannot take and leaves `values` good only for discarding.
#ifndef ENTABLE_ENGINE_FORMATS_CSV_CONVERT_H_
#define ENTABLE_ENGINE_FORMATS_CSV_CONVERT_H_

#include "common/vector.h"
#include "engine/formats/csv_table.h"

namespace entable::internal {

// The quick way. It takes only spellings that leave no doubt about the type: 12, -0.5, 1e3, true.
const CsvCell* AppendPlainCells(const CsvTable& table, const CsvCells& cells, char decimal,
                                ColumnBuffer& values);

// Takes every spelling of the type: 007, 1.234,5 or yes.
const CsvCell* AppendAnyCells(const CsvTable& table, const CsvCells& cells, char decimal,
                              ColumnBuffer& values);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_CSV_CONVERT_H_
