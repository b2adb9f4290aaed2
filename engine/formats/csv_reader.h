// Reads CSV and TSV.
//
// One pass reads each column as the type that its first values suggest, and checks every cell
// against that. Only columns that turn out otherwise cost more: a pass that surveys all their
// cells, and one that reads them again.
#ifndef ENTABLE_ENGINE_FORMATS_CSV_READER_H_
#define ENTABLE_ENGINE_FORMATS_CSV_READER_H_

#include <span>

#include "engine/formats/source_text.h"
#include "engine/formats/table_file.h"

namespace entable::internal {

// Warnings are left in `source`.
TableData ReadCsv(SourceText& source, const FileOptions& options,
                  std::span<const WantedField> wanted, const FileProgress& progress);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_CSV_READER_H_
