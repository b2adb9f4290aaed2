// Gives the columns of a scan, for a page of a table or for a batch of ids, on one thread.
// Columns that are in the page are lent, and copied only if some of its rows do not match.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_SCAN_READER_H_
#define ENTABLE_ENGINE_EXEC_SCAN_SCAN_READER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/batches.h"
#include "engine/exec/scan/field_fetcher.h"
#include "engine/exec/scan/scan_page.h"
#include "engine/exec/scan/term_filter.h"

namespace entable::internal {

class ScanReader {
 public:
  ScanReader(const Scan& scan, const Execution& execution)
      : scan_(scan), execution_(execution), columns_(scan.columns.size()) {}

  // All the rows of the page. It allocates only for a column that is not in the table.
  Batch Read(const ScanPage& page);
  // Those that `mask` keeps, which may be none; a null mask keeps all.
  Batch Read(const ScanPage& page, const Bool* mask);
  // All the rows of several pages, which have every column and fit in a batch.
  Batch ReadTogether(std::span<const ScanPage> pages);
  Batch Read(std::span<const Entity> ids, const Bool* mask);

  TermFilter::Scratch scratch;

 private:
  Vector Lend(const ScanPage& page, std::size_t column) const;
  void MakeBuffers();
  FieldFetcher& LoadFetcher(std::span<const Entity> ids);
  std::span<const Entity> Select(std::span<const Entity> ids, std::span<const std::uint32_t> rows);

  const Scan& scan_;
  const Execution& execution_;
  std::vector<Vector> columns_;
  std::optional<FieldFetcher> fetcher_;
  Selector selector_;
  std::vector<ColumnBuffer> gathered_;
  ColumnBuffer kept_ids_{Type::entity};
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_SCAN_READER_H_
