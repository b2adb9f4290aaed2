#include "storage/write/reconcile.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "common/interrupt.h"
#include "storage/write/index_update.h"
#include "storage/write/state_builder.h"

namespace entable::internal {
namespace {

template <typename Visit>
void ForEachRowOf(const TableDifference& table, const TableDifference::Side& side,
                  std::size_t column, const Visit& visit) {
  table.ForRows(side, column, [&](Selection rows) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (i % kBatchRows == 0) CheckInterrupt();
      visit(rows[i]);
    }
  });
}

Entity EndOf(const Table& links, std::uint32_t end, std::size_t row) {
  return links.column(kFirstFieldColumn + end).cells<Entity>()[row];
}

class Reconciler {
 public:
  Reconciler(const State& before, State& next, const Difference& difference)
      : before_(before), next_(next), difference_(difference) {}

  void CheckCells() const {
    for (const TableDifference& table : difference_) {
      if (table.after.table == nullptr) continue;
      RequireNoNull(table, kIdColumn, "an id");
      ForEachComponentOf(next_, table, table.after, [&](const Component& each, std::size_t first) {
        for (std::size_t i = 0; i < each.fields.size(); ++i) CheckField(table, each, i, first + i);
        if (each.tracked) CheckStamps(table, first + each.fields.size());
        RequireSound(each.kind != ComponentKind::kSingleton ||
                         (table.after.size() == 1 && table.after.table->IdAt(0) == kSingletonRow),
                     each.name, " does not have its one row");
      });
    }
    if (next_.counters().clock >= before_.counters().clock) return;
    for (const ComponentId id : next_.tracked_components()) CheckOldStamps(id);
  }

  // Of a relation, or else of the entities.
  void PlaceIds(std::optional<ComponentId> relation, const IdEdit& edit) {
    std::vector<const TableDifference*> tables;
    for (const TableDifference& table : difference_) {
      if (table.side_table == relation) tables.push_back(&table);
    }
    const auto keeps_ids = [](const TableDifference* table) {
      return table->rows[kIdColumn].empty() && table->before.size() == table->after.size() &&
             table->before.archetype == table->after.archetype;
    };
    std::erase_if(tables, keeps_ids);
    if (tables.empty() &&
        edit.KeepsAllOf(relation ? next_.DirectoryOf(*relation) : next_.directory()))
      return;
    Directory& directory = relation ? next_.mutable_side_table(*relation).mutable_own_ids()
                                    : next_.mutable_directory();
    const WriteStamp stamp = next_.BeginWrite();
    DirectoryEditor editor(directory, edit, stamp);
    std::size_t arrivals = 0;
    for (const TableDifference* table : tables) {
      table->ForRows(table->before, kIdColumn,
                     [&](Selection rows) { editor.Release(*table->before.table, rows); });
      table->ForRows(table->after, kIdColumn, [&](Selection rows) { arrivals += rows.count; });
    }
    editor.Resize(arrivals);
    for (const TableDifference* table : tables) {
      CheckInterrupt();
      const auto& [rows_after, archetype] = table->after;
      table->ForRows(table->after, kIdColumn, [&](Selection rows) {
        editor.Place(relation ? kEmptyArchetype : table->after.archetype, *table->after.table,
                     rows);
      });
      if (table->common() == 0 || table->before.archetype == archetype) continue;
      directory.Reserve(*rows_after, Selection::Run(0, table->common()), stamp);
      directory.Place(archetype, *rows_after, Selection::Run(0, table->common()));
    }
    editor.Finish();
  }

  void PlaceSparseRows() {
    for (const TableDifference& table : difference_) {
      if (!table.side_table || next_.side_table(*table.side_table).has_own_ids()) continue;
      SideTable& set = next_.mutable_side_table(*table.side_table);
      const auto place = [&](Entity id, std::uint32_t row) {
        set.Reserve(id, next_.BeginWrite());
        set.Place(id, row);
      };
      ForEachRowOf(table, table.before, kIdColumn,
                   [&](std::uint32_t row) { place(table.before.table->IdAt(row), kNoRow); });
      ForEachRowOf(table, table.after, kIdColumn, [&](std::uint32_t row) {
        const Entity id = set.table().IdAt(row);
        RequireSound(next_.Alive(id) && set.RowOfLiving(id) == kNoRow, "slot ", id.slot(),
                     " is dead but has a row, or has two");
        place(id, row);
      });
    }
  }

  void UpdateIndexes() {
    IndexUpdate update;
    for (const TableDifference& table : difference_) {
      const bool is_gone = table.after.table == nullptr;
      ForEachComponentOf(is_gone ? before_ : next_, table, is_gone ? table.before : table.after,
                         [&](const Component& component, std::uint32_t first) {
                           for (const IndexId id : next_.catalog().IndexesOf(component.id))
                             ListEntries(table, id, first, update);
                         });
    }
    update.Apply(next_, false);
  }

  void CheckOwners(const IdEdits& ids) const {
    for (const TableDifference& table : difference_) {
      if (table.side_table) {
        if (ids.links.contains(*table.side_table)) CheckLinksOf(table);
        continue;
      }
      ForEachRowOf(table, table.before, kIdColumn,
                   [&](std::uint32_t row) { CheckDeparted(table.before.table->IdAt(row), ids); });
      ForEachRowOf(table, table.after, kIdColumn, [&](std::uint32_t row) {
        for (const LinkKey& key : next_.archetype(table.after.archetype).links())
          RequireLink(key, table.after.table->IdAt(row));
      });
    }
  }

 private:
  static void RequireNoNull(const TableDifference& table, std::size_t column,
                            std::string_view what) {
    table.ForRows(table.after, column, [&](Selection rows) {
      RequireSound(!table.after.table->column(column).AnyNull(rows), what, " cannot be NULL");
    });
  }

  static void CheckField(const TableDifference& table, const Component& component,
                         std::size_t position, std::size_t column) {
    const Field& field = component.fields[position];
    const PagedArray& cells = table.after.table->column(column);
    if (field.not_null && cells.may_have_nulls())
      RequireNoNull(table, column, Concat(component.name, '.', field.name));
    if (field.enumeration == nullptr) return;
    ForEachRowOf(table, table.after, column, [&](std::uint32_t row) {
      RequireSound(cells.is_null(row) ||
                       cells.cells<std::uint32_t>()[row] < field.enumeration->labels.size(),
                   component.name, '.', field.name, " holds what is no label of ",
                   field.enumeration->name);
    });
  }

  void RequireStamps(const Table& table, std::size_t first, std::size_t row) const {
    const auto stamp = [&](std::size_t column) {
      const PagedArray& stamps = table.column(column);
      const auto time = stamps.cells<std::uint64_t>()[row];
      RequireSound(!stamps.is_null(row) && time <= next_.counters().clock &&
                       time <= stamps.pages()[row >> stamps.page_shift()].time,
                   "the time of a change is out of range");
      return time;
    };
    RequireSound(stamp(first) <= stamp(first + 1), "a row changed before it was added");
  }

  void CheckStamps(const TableDifference& table, std::size_t first) const {
    for (const std::size_t column : {first, first + 1}) {
      ForEachRowOf(table, table.after, column,
                   [&](std::uint32_t row) { RequireStamps(*table.after.table, first, row); });
    }
  }

  // The clock has gone back, and no stamp may stay ahead of it.
  void CheckOldStamps(ComponentId id) const {
    const std::size_t fields = next_.catalog().component(id).fields.size();
    next_.ForEachTableWith(id, [&](const Table& table, std::uint32_t first) {
      const PagedArray& changed = table.column(first + fields + 1);
      for (std::size_t page = 0; page < table.page_count(); ++page) {
        if (changed.pages()[page].time < next_.counters().clock) continue;
        for (std::size_t i = 0; i < table.RowsInPage(page); ++i)
          RequireStamps(table, first + fields, page * changed.page_rows() + i);
      }
    });
  }

  void ListEntries(const TableDifference& table, IndexId id, std::uint32_t first,
                   IndexUpdate& update) const {
    RowNumbers rows;
    for (const IndexKey& key : next_.catalog().index(id).keys)
      Unite(rows, table.rows[first + key.field]);
    IndexUpdate::Delta& delta = update.DeltaOf(next_.mutable_index(id), id);
    ForListedAndLater(rows, table.common(), table.before.size(), [&](Selection some) {
      AppendEntries(delta.removed, next_.index(id), *table.before.table, first, some);
    });
    ForListedAndLater(rows, table.common(), table.after.size(), [&](Selection some) {
      AppendEntries(delta.added, next_.index(id), *table.after.table, first, some);
    });
  }

  bool HasKey(Entity source, const LinkKey& key) const {
    const Location at = next_.Locate(source);
    return at.alive() && std::ranges::binary_search(next_.archetype(at.archetype).links(), key);
  }

  void RequireLink(const LinkKey& key, Entity source) const {
    RequireSound(next_.HasLink(key.relation, source, key.target), "slot ", source.slot(),
                 " lacks a link of its archetype");
  }

  void CheckLink(ComponentId id, std::size_t row) const {
    const Component& relation = next_.catalog().component(id);
    const Entity source = EndOf(next_.table(id), kSourceField, row);
    const Entity target = EndOf(next_.table(id), kTargetField, row);
    RequireSound(next_.Alive(source) && next_.Alive(target), "a link of ", relation.name,
                 " has a dead end");
    RequireSound(relation.storage == StorageKind::kSparse || HasKey(source, {id, target}),
                 "the links of ", relation.name, " do not match the archetypes");
  }

  void CheckLinksOf(const TableDifference& table) const {
    const ComponentId id = *table.side_table;
    ForEachRowOf(table, table.after, kIdColumn, [&](std::uint32_t row) { CheckLink(id, row); });
    ForEachRowOf(table, table.before, kIdColumn, [&](std::uint32_t row) {
      const Entity source = EndOf(*table.before.table, kSourceField, row);
      const LinkKey key = {id, EndOf(*table.before.table, kTargetField, row)};
      if (HasKey(source, key)) RequireLink(key, source);
    });
  }

  // For an entity that has left its row.
  void CheckDeparted(Entity id, const IdEdits& ids) const {
    const bool is_dead = !next_.Alive(id);
    for (const ComponentId sparse : next_.sparse_components()) {
      RequireSound(!is_dead || next_.RowOf(sparse, id) == kNoRow, "slot ", id.slot(),
                   " is dead but has a row");
    }
    const std::array keys = {Vector{&id, nullptr, Type::entity}};
    for (const auto& each : ids.links) {
      const ComponentId relation = each.first;
      const auto check = [&](std::uint32_t slot) {
        CheckLink(relation, next_.RowOf(relation, next_.DirectoryOf(relation).LivingIdIn(slot)));
        return true;
      };
      if (is_dead || next_.catalog().component(relation).storage == StorageKind::kArchetype)
        next_.index(next_.SourceIndex(relation)).Scan({keys}, check);
      if (is_dead) next_.index(next_.TargetIndex(relation)).Scan({keys}, check);
    }
  }

  const State& before_;
  State& next_;
  const Difference& difference_;
};

}  // namespace

Difference Reconcile(const State& before, State& next, const IdEdits& ids) {
  Difference difference = Compare(&before, next);
  Reconciler reconciler(before, next, difference);
  reconciler.CheckCells();
  reconciler.PlaceIds(std::nullopt, ids.entities);
  for (const auto& [relation, edit] : ids.links) reconciler.PlaceIds(relation, edit);
  reconciler.PlaceSparseRows();
  reconciler.UpdateIndexes();
  reconciler.CheckOwners(ids);
  return difference;
}

}  // namespace entable::internal
