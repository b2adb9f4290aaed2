#include "engine/session/changes/mirror.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "planner/matching.h"

namespace entable::internal {

Mirror::Mirror(const State& state, const Scan& scan) : pattern_(scan.pattern) {
  std::set<ComponentId> read(pattern_.all.begin(), pattern_.all.end());
  read.insert(pattern_.none.begin(), pattern_.none.end());
  for (const std::vector<ComponentId>& any : pattern_.any) read.insert(any.begin(), any.end());
  if (scan.table) read.insert(*scan.table);
  for (const ScanColumn& column : scan.columns) {
    if (column.kind != ScanColumn::Kind::kId) read.insert(column.field.component);
    if (column.kind == ScanColumn::Kind::kField) fields_.push_back(column.field);
  }
  reads_archetypes_ = !scan.table && (pattern_.all.empty() || pattern_.only);
  for (const ComponentId id : read) {
    reads_archetypes_ |= !state.HasSideTable(id);
    if (!state.HasSideTable(id)) continue;
    tables_.push_back(CopyOf(
        state, [&](ComponentId each) { return each == id ? kFirstFieldColumn : kNoColumn; }));
    tables_.back().side_table = id;
  }
}

Mirror::TableCopy Mirror::CopyOf(const State& state,
                                 absl::FunctionRef<std::uint32_t(ComponentId)> first_column) const {
  TableCopy copy;
  copy.columns.push_back({kIdColumn, {Type::entity, state.page_shift()}});
  for (const FieldId field : fields_) {
    if (const std::uint32_t first = first_column(field.component); first != kNoColumn)
      copy.columns.push_back(
          {first + field.position, {state.catalog().field(field).type, state.page_shift()}});
  }
  return copy;
}

void Mirror::ListArchetypes(const State& state) {
  const ArchetypeGraph& graph = state.archetypes();
  const std::uint64_t last = graph[static_cast<ArchetypeId>(graph.size() - 1)].serial();
  if (!reads_archetypes_ || (graph.epoch() == graph_epoch_ && last == last_serial_)) return;
  graph_epoch_ = 0;
  std::erase_if(tables_,
                [](const TableCopy& each) { return !each.side_table && each.old_size() == 0; });
  std::unordered_map<std::uint64_t, std::size_t> by_serial;
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    by_serial[tables_[i].serial] = i;
    tables_[i].archetype = kNoArchetype;
  }
  ForEachMatchingArchetype(state, pattern_, 0, [&](ArchetypeId id) {
    const Archetype& archetype = graph[id];
    const auto known = by_serial.find(archetype.serial());
    TableCopy& copy = known != by_serial.end()
                          ? tables_[known->second]
                          : tables_.emplace_back(CopyOf(state, [&](ComponentId each) {
                              return archetype.FirstColumn(each);
                            }));
    copy.serial = archetype.serial();
    copy.archetype = id;
  });
  graph_epoch_ = graph.epoch();
  last_serial_ = last;
}

// Also reserves for Commit.
void Mirror::CompareColumn(ColumnCopy& copy, const PagedArray& column) {
  const std::size_t common = std::min(copy.cells.size(), column.size());
  copy.written_pages.clear();
  const std::size_t known = std::min(copy.page_versions.size(), column.page_count());
  const std::uint64_t* versions = copy.page_versions.data();
  const PagedArray::Page* pages = column.pages();
  for (std::uint32_t page = 0; page < known; ++page) {
    if (versions[page] != pages[page].version) [[unlikely]]
      copy.written_pages.push_back(page);
  }
  for (const std::size_t page : copy.written_pages) {
    const std::size_t first = page * column.page_rows();
    AppendDifferingRows(copy.cells, column, first, std::min(common, first + column.page_rows()),
                        copy.differing);
  }
  copy.page_versions.reserve(column.page_count());
  ForListedAndLater(copy.differing, common, column.size(), [&](Selection rows) {
    copy.cells.Reserve(rows, stamp_);
    if (column.AnyNull(rows)) copy.cells.ReserveNulls(rows, stamp_);
  });
}

std::span<Mirror::TableCopy* const> Mirror::Compare(const State& state) {
  state.layout().CloseVersion();
  changed_.clear();
  ListArchetypes(state);
  for (TableCopy& copy : tables_) {
    copy.table = copy.side_table                  ? &state.table(*copy.side_table)
                 : copy.archetype != kNoArchetype ? &state.archetype(copy.archetype).table()
                                                  : nullptr;
    bool differs = copy.size() != copy.old_size();
    for (ColumnCopy& column : copy.columns) {
      column.differing.clear();
      if (copy.size() == 0) continue;
      const PagedArray& live = copy.table->column(column.position);
      if (live.version() == column.version && live.size() == column.cells.size()) continue;
      CompareColumn(column, live);
      differs = true;
    }
    if (differs) changed_.push_back(&copy);
  }
  return changed_;
}

void Mirror::Commit() noexcept {
  for (TableCopy* copy : changed_) {
    for (ColumnCopy& column : copy->columns) {
      const std::size_t old_size = column.cells.size();
      if (copy->size() != 0) {
        const PagedArray& live = copy->table->column(column.position);
        if (live.version() == column.version && live.size() == old_size) continue;
        ForListedAndLater(column.differing, old_size, live.size(),
                          [&](Selection rows) { column.cells.Copy(rows, live, rows); });
        column.version = live.version();
        for (const std::uint32_t page : column.written_pages)
          column.page_versions[page] = live.PageVersion(page);
        while (column.page_versions.size() < live.page_count())
          column.page_versions.push_back(live.PageVersion(column.page_versions.size()));
      }
      column.cells.Resize(copy->size());
      column.cells.Trim(old_size);
      column.page_versions.resize(column.cells.page_count());
      if (column.differing.size() > kBatchRows) column.differing = {};
    }
  }
  changed_.clear();
}

}  // namespace entable::internal
