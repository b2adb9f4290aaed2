// Reads JSON and JSON Lines: one walk over the records finds every key and its type, and a second
// fills the columns. Nested objects are flattened, and arrays are kept as JSON text.
#ifndef ENTABLE_ENGINE_FORMATS_JSON_READER_H_
#define ENTABLE_ENGINE_FORMATS_JSON_READER_H_

#include <span>

#include "engine/formats/source_text.h"
#include "engine/formats/table_file.h"

namespace entable::internal {

// Warnings are left in `source`.
TableData ReadJson(SourceText& source, const FileOptions& options,
                   std::span<const WantedField> wanted, const FileProgress& progress);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_JSON_READER_H_
