// A private copy of the ids and of some fields in the tables that a scan depends on, to tell which
// rows have changed since. It shares no page, so writers pay nothing for it.
//
// A comparison costs a look at each column's version, then at each page's, and then reads the pages
// that were written. It holds for one version of the catalogue.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_MIRROR_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_MIRROR_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "planner/plan.h"
#include "storage/state/difference.h"

namespace entable::internal {

class Mirror {
 public:
  struct ColumnCopy {
    std::uint32_t position;
    PagedArray cells;
    std::uint64_t version = 0;
    Array<std::uint64_t> page_versions;
    Array<std::uint32_t> written_pages;
    // Among the rows that both have.
    RowNumbers differing;
  };
  struct TableCopy {
    std::size_t old_size() const { return columns[0].cells.size(); }
    std::size_t size() const { return table == nullptr ? 0 : table->size(); }
    std::size_t common() const { return std::min(old_size(), size()); }

    std::uint64_t serial = 0;  // of an archetype
    ArchetypeId archetype = kNoArchetype;
    std::optional<ComponentId> side_table;
    const Table* table = nullptr;  // null if it has gone
    // The ids, and then those of the fields that it has.
    std::vector<ColumnCopy> columns;
  };

  // It starts with no rows.
  Mirror(const State& state, const Scan& scan);

  // The tables that may differ, which are good until the State is written. It may be called again
  // without Commit.
  std::span<TableCopy* const> Compare(const State& state);
  // Takes over what the last comparison found.
  void Commit() noexcept;

  std::span<const TableCopy> tables() const { return tables_; }

 private:
  TableCopy CopyOf(const State& state,
                   absl::FunctionRef<std::uint32_t(ComponentId)> first_column) const;
  void ListArchetypes(const State& state);
  void CompareColumn(ColumnCopy& copy, const PagedArray& column);

  Pattern pattern_;
  std::vector<FieldId> fields_;
  bool reads_archetypes_ = false;
  std::uint64_t graph_epoch_ = 0;
  std::uint64_t last_serial_ = 0;
  std::vector<TableCopy> tables_;
  std::vector<TableCopy*> changed_;
  LayoutEpoch layout_;
  WriteStamp stamp_ = {layout_.open_version(), 0, &layout_};
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_MIRROR_H_
