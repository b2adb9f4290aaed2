#include "engine/exec/scan/scan_reader.h"

#include "engine/exec/scan/fetch_ahead.h"
#include "engine/functions/simd.h"

namespace entable::internal {

inline Vector ScanReader::Lend(const ScanPage& page, std::size_t column) const {
  const std::uint32_t position = page.positions[column];
  if (position < kFetchedColumn) [[likely]] {
    return page.table->column(position).PageVector(page.page);
  }
  const ScanColumn& wanted = scan_.columns[column];
  if (wanted.kind == ScanColumn::Kind::kPresence) return BoolVector(position == kPresentColumn);
  return NullVector(execution_.plan.TypeOf(wanted.id));
}

Batch ScanReader::Read(const ScanPage& given) {
  const ScanPage page = given;  // or each store would have it loaded again
  const PagedArray* const stored = &page.table->ids();
  const std::span columns(columns_);
  FieldFetcher* fetcher = nullptr;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (page.positions[i] < kFetchedColumn) [[likely]] {
      columns[i] = stored[page.positions[i]].PageVector(page.page);
    } else if (page.positions[i] != kFetchedColumn) {
      columns[i] = Lend(given, i);
    } else {
      if (fetcher == nullptr) fetcher = &LoadFetcher(given.ids());
      columns[i] = fetcher->Fetch(i);
    }
  }
  return {page.rows(), columns};
}

Batch ScanReader::Read(const ScanPage& page, const Bool* mask) {
  if (mask == nullptr) return Read(page);
  const std::span<const std::uint32_t> rows = selector_.Of(mask, page.rows());
  if (rows.size() == page.rows()) return Read(page);
  if (rows.empty()) return {};
  MakeBuffers();
  FieldFetcher* fetcher = nullptr;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (page.positions[i] != kFetchedColumn) {
      const Vector whole = Lend(page, i);
      columns_[i] = whole.constant ? whole : gathered_[i].Gather(whole, rows);
      continue;
    }
    if (fetcher == nullptr) fetcher = &LoadFetcher(Select(page.ids(), rows));
    columns_[i] = fetcher->Fetch(i);
  }
  return {rows.size(), columns_};
}

Batch ScanReader::ReadTogether(std::span<const ScanPage> pages) {
  MakeBuffers();
  for (ColumnBuffer& column : gathered_) column.Clear();
  std::size_t rows = 0;
  for (std::size_t next = 0; next < pages.size(); ++next) {
    FetchPagesAhead(pages, next, columns_.size());
    const std::size_t count = pages[next].rows();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (count == 1) {
        gathered_[i].AppendOne(Lend(pages[next], i));
      } else {
        gathered_[i].Append(Lend(pages[next], i), count);
      }
    }
    rows += count;
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i] = gathered_[i].view();
  return {rows, columns_};
}

Batch ScanReader::Read(std::span<const Entity> ids, const Bool* mask) {
  const bool all = mask == nullptr || (ids.size() == 1 && mask[0] != 0);
  if (!all) ids = Select(ids, selector_.Of(mask, ids.size()));
  if (ids.empty()) return {};
  FieldFetcher& fetcher = LoadFetcher(ids);
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i] = fetcher.Fetch(i);
  return {ids.size(), columns_};
}

void ScanReader::MakeBuffers() {
  while (gathered_.size() < columns_.size()) {
    gathered_.emplace_back(execution_.plan.TypeOf(scan_.columns[gathered_.size()].id));
  }
}

FieldFetcher& ScanReader::LoadFetcher(std::span<const Entity> ids) {
  if (!fetcher_) fetcher_.emplace(execution_.state->catalog(), scan_.columns);
  fetcher_->Load(*execution_.state, ids);
  return *fetcher_;
}

std::span<const Entity> ScanReader::Select(std::span<const Entity> ids,
                                           std::span<const std::uint32_t> rows) {
  return {kept_ids_.Gather({ids.data(), nullptr, Type::entity}, rows).cells<Entity>(), rows.size()};
}

}  // namespace entable::internal
