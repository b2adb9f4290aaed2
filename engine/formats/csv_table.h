// The header of a CSV file, and passes over its rows a batch at a time. Empty rows are left out,
// and a row that is malformed or does not fit the header fails.
#ifndef ENTABLE_ENGINE_FORMATS_CSV_TABLE_H_
#define ENTABLE_ENGINE_FORMATS_CSV_TABLE_H_

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/csv_layout.h"
#include "engine/formats/csv_scanner.h"
#include "engine/formats/csv_text.h"
#include "engine/formats/source_text.h"
#include "engine/formats/table_file.h"

namespace entable::internal {

// One column of a batch of rows.
struct CsvCells {
  const CsvCell* first = nullptr;
  std::size_t stride = 0;
  std::size_t size = 0;

  const CsvCell& operator[](std::size_t row) const { return first[row * stride]; }
};

struct CsvBatch {
  std::span<const CsvCell> cells;
  std::size_t width = 0;
  std::size_t bytes_done = 0;

  std::size_t size() const { return cells.size() / width; }
  CsvCells column(std::size_t index) const { return {cells.data() + index, width, size()}; }
};

class CsvTable {
 public:
  CsvTable(SourceText& source, const FileOptions& options);

  const FileOptions& options() const { return options_; }
  const CsvLayout& layout() const { return layout_; }
  // One for each column, as the file has it. Without a header all are empty.
  const std::vector<std::string>& names() const { return names_; }
  // The columns after these come from delimiters at the end of the first line.
  std::size_t least_width() const { return least_width_; }

  void ForEachBatch(absl::FunctionRef<void(const CsvBatch&)> visit) const;

  // NULL whatever the type. In all types but TEXT, a quoted empty cell is NULL too.
  bool IsNull(const CsvCell& cell) const {
    if (cell.size == 0) return !cell.quoted;
    if (cell.quoted && !layout_.quotes_everything) return false;
    return cell.text() == kNullMark || cell.text() == options_.null;
  }
  // The cell as TEXT, which may live in `scratch`.
  std::string_view TextOf(const CsvCell& cell, std::string& scratch) const;

 private:
  void Scan(CsvScanner& scanner, Array<CsvCell>& cells) const;
  bool IsEmptyRow(std::span<const CsvCell> row) const;
  void CheckWidth(std::span<const CsvCell> row) const;

  SourceText& source_;
  const FileOptions& options_;
  CsvLayout layout_;
  std::string_view rows_;
  std::vector<std::string> names_;
  std::size_t least_width_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_CSV_TABLE_H_
