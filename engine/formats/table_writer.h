// Writes rows as CSV, TSV, JSON or JSON Lines, in UTF-8, so that the readers give them back.
#ifndef ENTABLE_ENGINE_FORMATS_TABLE_WRITER_H_
#define ENTABLE_ENGINE_FORMATS_TABLE_WRITER_H_

#include <absl/functional/function_ref.h>

#include <span>
#include <string_view>

#include "engine/formats/table_file.h"

namespace entable::internal {

// Hands the text to `sink` in pieces, and holds only one at a time.
void WriteTable(const FileOptions& options, std::span<const Column> columns, const Rows& rows,
                absl::FunctionRef<void(std::string_view)> sink);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_TABLE_WRITER_H_
