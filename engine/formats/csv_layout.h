// Finds the table in a CSV file: its delimiter and its first row, from the first hundred records.
//
// Nothing is passed over silently but empty rows and a "sep=" line: titles leave a warning.
#ifndef ENTABLE_ENGINE_FORMATS_CSV_LAYOUT_H_
#define ENTABLE_ENGINE_FORMATS_CSV_LAYOUT_H_

#include <string_view>

#include "engine/formats/source_text.h"
#include "engine/formats/table_file.h"

namespace entable::internal {

struct CsvLayout {
  // From the header, or the first row if there is none, to the end of the file.
  std::string_view table;
  char delimiter = ',';
  // Then quotes do not mark a cell as text.
  bool quotes_everything = false;
  // The header lacks a cell for the first column.
  bool has_row_names = false;
};

CsvLayout FindCsvLayout(SourceText& source, const FileOptions& options);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_CSV_LAYOUT_H_
