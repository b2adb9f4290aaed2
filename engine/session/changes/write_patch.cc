// Each method has its twin in read_patch.cc.
#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <vector>

#include "engine/session/changes/patch.h"
#include "engine/session/save/columns.h"
#include "engine/session/save/schema_format.h"
#include "storage/write/id_edit.h"

namespace entable::internal {
namespace {

// Guesses which columns live on through a change of storage. A wrong guess costs only bytes.
class Forebears {
 public:
  struct Source {
    std::uint32_t number = 0;  // as in the patch
    const Table* table = nullptr;
    std::vector<std::uint32_t> columns;  // for each of the new table's, or kNoColumn
  };

  Forebears(const State& before, const State& after)
      : before_(before), after_(after), old_components_(before.catalog().components()) {}

  Source OfArchetype(const Archetype& archetype) const {
    std::vector<ComponentId> components;
    std::vector<LinkKey> links;
    for (const ComponentId id : archetype.components()) {
      if (const Component* old = Of(id)) components.push_back(old->id);
    }
    for (const LinkKey& link : archetype.links()) {
      if (const Component* old = Of(link.relation)) links.push_back({old->id, link.target});
    }
    std::ranges::sort(components);
    std::ranges::sort(links);
    const std::optional<ArchetypeId> found = before_.archetypes().Find(components, links);
    if (!found) return {};
    const Archetype& old = before_.archetype(*found);
    Source source{static_cast<std::uint32_t>(ToIndex(*found)), &old.table(), {kIdColumn}};
    for (const ComponentId id : archetype.components())
      AppendColumns(id, Of(id) != nullptr ? old.FirstColumn(Of(id)->id) : 0, source.columns);
    return source;
  }

  Source OfSideTable(ComponentId id) const {
    const Component* old = Of(id);
    if (old == nullptr || !before_.HasSideTable(old->id)) return {};
    const auto number = std::ranges::lower_bound(old_components_, old->id, {}, &Component::id) -
                        old_components_.begin();
    Source source{static_cast<std::uint32_t>(before_.archetypes().size() + number),
                  &before_.table(old->id),
                  {kIdColumn}};
    AppendColumns(id, kFirstFieldColumn, source.columns);
    return source;
  }

 private:
  const Component* Of(ComponentId id) const {
    const Catalog& old = before_.catalog();
    const Component* named = old.FindComponent(after_.catalog().component(id).name);
    return named == nullptr && old.Contains(id) ? &old.component(id) : named;
  }

  void AppendColumns(ComponentId id, std::uint32_t first,
                     std::vector<std::uint32_t>& columns) const {
    const Component& component = after_.catalog().component(id);
    const Component* old = Of(id);
    for (std::uint32_t i = 0; i < component.column_count(); ++i) {
      std::size_t position = kNoColumn;
      if (old != nullptr) {
        position = i < component.fields.size()
                       ? FindField(*old, component.fields[i].name).value_or(i)
                       : old->fields.size() + i - component.fields.size();
      }
      const bool fits = old != nullptr && position < old->column_count() &&
                        old->ColumnType(position) == component.ColumnType(i);
      columns.push_back(fits ? static_cast<std::uint32_t>(first + position) : kNoColumn);
    }
  }

  const State& before_;
  const State& after_;
  std::vector<const Component*> old_components_;
};

class PatchWriter {
 public:
  // A null `before` stands for a change of storage.
  PatchWriter(BlockWriter& out, const State* before, const State& after)
      : out_(out), before_(before), after_(after), schema_(out, after) {}

  void WriteSchema() {
    const bool has_sql =
        before_ == nullptr || before_->catalog().version() != after_.catalog().version();
    using enum SchemaChange;
    out_.WriteU8(static_cast<std::uint8_t>(before_ == nullptr ? kStorage : has_sql ? kSql : kNone));
    if (before_ == nullptr) schema_.WriteStorage();
    schema_.WriteCounters();
    if (has_sql) {
      schema_.WriteViewsAndBundles();
      schema_.WriteSystems();
      return schema_.WriteFunctions();
    }
    out_.WriteEach(after_.catalog().systems(), [&](const System* system) {
      out_.WriteText(system->name);
      schema_.WriteProgress(*system);
    });
  }

  void WriteGraph() {
    const ArchetypeGraph& graph = after_.archetypes();
    const auto new_edges =
        before_ != nullptr ? graph.EdgesSince(before_->archetypes()) : std::nullopt;
    out_.WriteFlag(!new_edges);
    const std::uint32_t kept =
        new_edges ? static_cast<std::uint32_t>(before_->archetypes().size()) : WriteDropped();
    out_.WriteU32(graph.size() - kept);
    for (std::uint32_t i = kept; i < graph.size(); ++i) schema_.WriteShape(graph[ArchetypeId{i}]);
    schema_.WriteEdges(new_edges ? *new_edges : graph.Edges());
  }

  void WriteTables(const Difference& difference) {
    std::map<std::uint32_t, const TableDifference*> tables;
    for (const TableDifference& table : difference) {
      if (table.after.table == nullptr) continue;
      const bool has_rows = table.before.size() + table.after.size() != 0;
      if (has_rows)
        tables[table.side_table ? NumberOf(*table.side_table) : ToIndex(table.after.archetype)] =
            &table;
    }
    out_.WriteEach(tables, [&](const auto& numbered) {
      const TableDifference& table = *numbered.second;
      out_.WriteU32(numbered.first);
      out_.WriteU32(table.after.size());
      for (std::size_t i = 0; i < table.rows.size(); ++i)
        WriteColumn(table.after.table->column(i), table.rows[i], table.common());
    });
  }

  void WriteTablesFrom(const Forebears& forebears) {
    std::vector<std::pair<std::uint32_t, Forebears::Source>> sources;
    std::vector<const Table*> tables;
    const auto add = [&](std::uint32_t number, const Table& table, const auto& find_source) {
      if (table.size() == 0) return;
      sources.emplace_back(number, find_source());
      tables.push_back(&table);
    };
    for (std::uint32_t i = 0; i < after_.archetypes().size(); ++i) {
      const Archetype& archetype = after_.archetype(ArchetypeId{i});
      add(i, archetype.table(), [&] { return forebears.OfArchetype(archetype); });
    }
    for (const Component* component : schema_.components()) {
      const ComponentId id = component->id;
      if (after_.HasSideTable(id))
        add(NumberOf(id), after_.table(id), [&] { return forebears.OfSideTable(id); });
    }
    out_.WriteU32(tables.size());
    for (std::size_t i = 0; i < tables.size(); ++i) {
      out_.WriteU32(sources[i].first);
      WriteTableFrom(sources[i].second, *tables[i]);
    }
  }

  void WriteIdsAndRemovals() {
    const Directory none;
    WriteIds(before_ != nullptr ? before_->directory() : none, after_.directory());
    for (const Component* component : schema_.components()) {
      const ComponentId id = component->id;
      if (component->kind == ComponentKind::kRelation)
        WriteIds(before_ != nullptr ? before_->DirectoryOf(id) : none, after_.DirectoryOf(id));
    }
    for (const ComponentId id : after_.tracked_components()) {
      const PagedArray& entries = after_.removal_log(id).entries();
      std::size_t kept = 0;
      if (before_ != nullptr) {
        const PagedArray& old = before_->removal_log(id).entries();
        const RowNumbers differing = DifferingRows(old, entries);
        kept = differing.empty() ? std::min(old.size(), entries.size()) : differing[0];
      }
      out_.WriteU32(kept);
      WriteRemovals(out_, entries, kept);
    }
  }

 private:
  std::uint32_t NumberOf(ComponentId side_table) const {
    return static_cast<std::uint32_t>(after_.archetypes().size()) + schema_.NumberOf(side_table);
  }

  // Gives how many archetypes stay: the first ones, as long as they keep their order.
  std::uint32_t WriteDropped() {
    Array<std::uint32_t> dropped;
    std::uint32_t kept = 1;
    for (std::uint32_t i = 1; before_ != nullptr && i < before_->archetypes().size(); ++i) {
      const ArchetypeId next{kept};
      if (CounterpartIn(after_.archetypes(), before_->archetype(ArchetypeId{i}), next) == next) {
        ++kept;
      } else {
        dropped.push_back(i);
      }
    }
    WriteList(out_, dropped);
    return kept;
  }

  void WriteColumn(const PagedArray& column, const RowNumbers& rows, std::size_t common) {
    if (column.type() == Type::object) return;
    Array<std::uint32_t> steps(rows.size());
    std::adjacent_difference(rows.begin(), rows.end(), steps.begin());
    WriteList(out_, steps);
    ForListedAndLater(rows, common, column.size(),
                      [&](Selection some) { WriteFieldColumn(out_, column, some); });
  }

  void WriteTableFrom(const Forebears::Source& source, const Table& table) {
    out_.WriteU32(table.size());
    out_.WriteFlag(source.table != nullptr);
    if (source.table != nullptr) {
      out_.WriteU32(source.number);
      for (const std::uint32_t column : source.columns) out_.WriteU32(column);
    }
    for (std::size_t i = 0; i < table.column_count(); ++i) {
      const PagedArray& column = table.column(i);
      if (source.table == nullptr || source.columns[i] == kNoColumn) {
        WriteColumn(column, {}, 0);
      } else {
        const PagedArray& old = source.table->column(source.columns[i]);
        WriteColumn(column, DifferingRows(old, column), std::min(old.size(), column.size()));
      }
    }
  }

  void WriteIds(const Directory& before, const Directory& after) {
    const IdEdit edit = IdEditBetween(before, after);
    out_.WriteU32(edit.slots);
    out_.WriteU32(edit.taken);
    WriteList(out_, edit.freed);
    WriteList(out_, edit.retired);
  }

  BlockWriter& out_;
  const State* before_;
  const State& after_;
  SchemaWriter schema_;
};

}  // namespace

Digest WritePatch(ByteSink sink, const State& before, const Digest& of_before, const State& after) {
  const State* comparable = HaveSameStorage(before, after) ? &before : nullptr;
  const Difference difference = Compare(comparable, after);
  const Digest digest =
      DigestAfter(comparable, comparable != nullptr ? of_before : Digest(), after, difference);
  BlockWriter out(sink, FileKind::kPatch);
  out.WriteU64(Fingerprint(before, of_before));
  out.WriteU64(static_cast<std::uint64_t>(before.counters().tick));
  PatchWriter writer(out, comparable, after);
  writer.WriteSchema();
  writer.WriteGraph();
  comparable != nullptr ? writer.WriteTables(difference)
                        : writer.WriteTablesFrom(Forebears(before, after));
  writer.WriteIdsAndRemovals();
  out.WriteU64(Fingerprint(after, digest));
  out.Finish();
  return digest;
}

}  // namespace entable::internal
