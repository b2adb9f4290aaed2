// Each method has its twin in write_patch.cc. The elements of a braced list are read in order.
#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "common/strings.h"
#include "engine/session/changes/patch.h"
#include "engine/session/save/columns.h"
#include "engine/session/save/schema_format.h"
#include "storage/write/reconcile.h"

namespace entable::internal {
namespace {

// Archetypes are numbered first, and then come the components.
class TableNumbers {
 public:
  explicit TableNumbers(const State& state)
      : state_(state), components_(state.catalog().components()) {}

  // Nothing for an archetype.
  std::optional<ComponentId> SideTableOf(std::uint32_t number) const {
    if (number < state_.archetypes().size()) return std::nullopt;
    const std::size_t position = number - state_.archetypes().size();
    RequireSound(position < components_.size() && state_.HasSideTable(components_[position]->id),
                 "there is no table number ", number);
    return components_[position]->id;
  }
  const Table& TableOf(std::uint32_t number) const {
    const std::optional<ComponentId> side = SideTableOf(number);
    return side ? state_.table(*side) : state_.archetype(ArchetypeId{number}).table();
  }

 private:
  const State& state_;
  std::vector<const Component*> components_;
};

void CutShort(PagedArray& array, std::size_t size, const WriteStamp& stamp) {
  const std::size_t old_size = array.size();
  if (size >= old_size) return;
  array.OpenList(stamp);
  if (const PagedRow end(size, array.page_shift()); end.offset != 0)
    array.OpenPage(end.page, stamp);
  array.Resize(size);
  array.Trim(old_size);
}

// A run may reach past the end.
void Overwrite(PagedArray& column, Selection rows, const Vector& values, const WriteStamp& stamp) {
  column.Reserve(rows, stamp);
  if (values.nulls != nullptr) column.ReserveNulls(rows, stamp);
  column.Write(rows, values, Selection::Run(0, rows.count));
  column.Resize(std::max<std::size_t>(column.size(), rows[rows.count - 1] + std::size_t{1}));
  column.TrimNulls(rows);
}

// Overwrites the tables of `next`.
class TableReader {
 public:
  TableReader(BlockReader& in, const State& before, State& next, bool has_new_storage)
      : in_(in),
        before_(before),
        next_(next),
        has_new_storage_(has_new_storage),
        old_numbers_(before),
        numbers_(next) {}

  // An archetype that was dropped and made again has the rows that it had.
  void Refill(std::size_t first) {
    for (auto i = static_cast<std::uint32_t>(first); i < next_.archetypes().size(); ++i) {
      const ArchetypeId id{i};
      const ArchetypeId old = CounterpartIn(before_.archetypes(), next_.archetype(id), id);
      if (old != kNoArchetype)
        next_.mutable_archetype(id).mutable_table() = before_.archetype(old).table();
    }
  }

  // A new singleton has a row, but no values.
  void EmptySingletons() {
    for (const Component* component : next_.catalog().components()) {
      if (component->kind == ComponentKind::kSingleton)
        next_.mutable_side_table(component->id).mutable_table() =
            SideTable(*component, next_.page_shift()).table();
    }
  }

  void ReadTable() {
    const std::uint32_t number = in_.ReadU32();
    RequireSound(number >= next_number_, "its tables are out of order");
    const std::optional<ComponentId> side = numbers_.SideTableOf(number);
    next_number_ = number + 1;
    Table& table = side ? next_.mutable_side_table(*side).mutable_table()
                        : next_.mutable_archetype(ArchetypeId{number}).mutable_table();
    size_ = in_.ReadU32();
    if (has_new_storage_) ReadSources(table);
    const std::size_t common = std::min(table.size(), size_);
    const RowNumbers replaced = ReadColumn(table.mutable_column(kIdColumn));
    std::size_t position = kFirstFieldColumn;
    for (const ComponentId id :
         side ? std::span(&*side, 1) : next_.archetype(ArchetypeId{number}).components()) {
      const Component& component = next_.catalog().component(id);
      for (std::size_t i = 0; i < component.column_count(); ++i) {
        PagedArray& column = table.mutable_column(position++);
        if (column.type() != Type::object) {
          ReadColumn(column);
          continue;
        }
        CutShort(column, common, next_.BeginWrite());
        const RowNumbers none;
        ForListedAndLater(has_new_storage_ ? none : replaced, column.size(), size_,
                          [&](Selection rows) {
                            FollowObjects(component, component.fields[i], table, column, rows);
                          });
      }
    }
  }

  void ReadRemovals(ComponentId id) {
    const std::uint32_t kept = in_.ReadU32();
    const auto ids = ReadList<Entity>(in_);
    const auto times = ReadList<std::uint64_t>(in_);
    const PagedArray& old = next_.removal_log(id).entries();
    RequireSound(kept <= old.size() && ids.size() == times.size(), "its removals do not fit");
    const std::uint64_t last = kept == 0 ? 0 : old.cells<RemovalLog::Entry>()[kept - 1].time;
    RequireSound(std::ranges::is_sorted(times) && (times.empty() || last <= times[0]) &&
                     (times.empty() ? last : times[times.size() - 1]) <= next_.counters().clock,
                 "the removals are out of order");
    if (kept == old.size() && ids.empty()) return;
    RemovalLog& log = next_.mutable_removal_log(id);
    CutShort(log.mutable_entries(), kept, next_.BeginWrite());
    log.Reserve(ids.size(), next_.BeginWrite());
    for (std::size_t i = 0; i < ids.size(); ++i) log.Append(ids[i], times[i]);
  }

 private:
  void ReadSources(Table& table) {
    const Table* source = in_.ReadFlag() ? &old_numbers_.TableOf(in_.ReadU32()) : nullptr;
    for (std::size_t i = 0; i < table.column_count(); ++i) {
      PagedArray& column = table.mutable_column(i);
      const std::uint32_t old = source != nullptr ? in_.ReadU32() : kNoColumn;
      RequireSound(old == kNoColumn || (old < source->column_count() &&
                                        source->column(old).type() == column.type()),
                   "a column comes from one of another type");
      column = old == kNoColumn || column.type() == Type::object
                   ? PagedArray(column.type(), column.page_shift())
                   : source->column(old);
    }
  }

  // Gives the rows that it overwrote.
  RowNumbers ReadColumn(PagedArray& column) {
    const WriteStamp stamp = next_.BeginWrite();
    CutShort(column, size_, stamp);
    RowNumbers rows = ReadList<std::uint32_t>(in_);
    std::partial_sum(rows.begin(), rows.end(), rows.begin());
    RequireSound(std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end() &&
                     (rows.empty() || rows.back() < column.size()),
                 "its rows are out of order or out of range");
    ForListedAndLater(rows, column.size(), size_, [&](Selection some) {
      ReadFieldColumn(in_, column.type(), some.count, [&](Selection run, const Vector& values) {
        Overwrite(column, some.Part(run), values, stamp);
      });
    });
    return rows;
  }

  // No patch holds an object. Each stays with the id that had it.
  void FollowObjects(const Component& component, const Field& field, const Table& table,
                     PagedArray& column, Selection rows) {
    const Component* old = before_.catalog().FindComponent(component.name);
    const std::optional<std::uint32_t> position =
        old != nullptr ? FindField(*old, field.name) : std::nullopt;
    const bool had_field = position && old->fields[*position].type == Type::object;
    for (std::size_t i = 0; i < rows.count; ++i) {
      const FoundRow found = had_field ? before_.FindRow(table.IdAt(rows[i]), old->id) : FoundRow();
      Overwrite(column, Selection::Run(rows[i], 1),
                found ? found.columns[*position].RowVector(found.row) : NullVector(Type::object),
                next_.BeginWrite());
    }
  }

  BlockReader& in_;
  const State& before_;
  State& next_;
  bool has_new_storage_;
  TableNumbers old_numbers_;
  TableNumbers numbers_;
  std::uint32_t next_number_ = 0;
  std::size_t size_ = 0;  // of the table that is being read
};

class PatchReader {
 public:
  PatchReader(BlockReader& in, const Digested& before, const State& open,
              std::vector<std::string>& warnings)
      : in_(in), before_(before), open_(open), warnings_(warnings) {}

  Digested Read() {
    const std::uint8_t code = in_.ReadU8();
    RequireSound(code <= static_cast<std::uint8_t>(SchemaChange::kStorage),
                 "there is no kind of change number ", code);
    const auto change = static_cast<SchemaChange>(code);
    const bool has_new_storage = change == SchemaChange::kStorage;
    const State base = has_new_storage ? ReadStorage() : before_.state;
    State next = ReadFrame(base, change);

    TableReader tables(in_, before_.state, next, has_new_storage);
    has_new_storage ? tables.EmptySingletons() : tables.Refill(kept_archetypes_);
    in_.ReadEach([&] { tables.ReadTable(); });
    IdEdits ids{ReadIds()};
    for (const Component* component : next.catalog().components()) {
      if (component->kind == ComponentKind::kRelation) ids.links[component->id] = ReadIds();
    }
    for (const ComponentId id : next.tracked_components()) tables.ReadRemovals(id);
    const std::uint64_t promised = in_.ReadU64();
    in_.Finish();

    const Difference difference = Reconcile(base, next, ids);
    const Digest digest = DigestAfter(
        &base, has_new_storage ? DigestOf(base, nullptr) : before_.digest, next, difference);
    const std::uint64_t given = Fingerprint(next, digest);
    RequireSound(given == promised, "it promises the state ", promised, ", but gives ", given);
    return {std::move(next), digest};
  }

 private:
  // A world without entities.
  State ReadStorage() {
    StateBuilder builder(before_.state.page_shift());
    SchemaReader(in_, builder, open_, warnings_).ReadStorage();
    return builder.Finish();
  }

  // All but the rows.
  State ReadFrame(const State& base, SchemaChange change) {
    StateBuilder builder(base);
    SchemaReader schema(in_, builder, open_, warnings_);
    schema.ReadCounters();
    if (change == SchemaChange::kNone) {
      in_.ReadEach([&] {
        const std::string name = in_.ReadText();
        builder.SetProgress(name, schema.ReadProgress());
      });
    } else {
      builder.ForgetSql();
      schema.ReadViewsAndBundles();
      schema.ReadSystems();
      schema.ReadFunctions();
    }
    if (in_.ReadFlag()) builder.DropArchetypes(ReadList<std::uint32_t>(in_));
    kept_archetypes_ = builder.state().archetypes().size();
    in_.ReadEach([&] { schema.ReadShape(); });
    schema.ReadEdges();
    return builder.Take();
  }

  IdEdit ReadIds() {
    return {in_.ReadU32(), in_.ReadU32(), ReadList<Entity>(in_), ReadList<std::uint32_t>(in_)};
  }

  BlockReader& in_;
  const Digested& before_;
  const State& open_;
  std::vector<std::string>& warnings_;
  std::size_t kept_archetypes_ = 0;
};

}  // namespace

Digested ReadPatch(ByteSource source, const Digested& before, const State& open,
                   std::vector<std::string>& warnings) {
  BlockReader in(source);
  in.RequireKind(FileKind::kPatch);
  const bool fits = in.ReadU64() == Fingerprint(before.state, before.digest);
  const auto tick = static_cast<std::int64_t>(in.ReadU64());
  if (!fits) {
    Fail(ErrorCode::bad_file,
         Concat("it is for another state of the world (that one was at tick ", tick,
                ", and this one is at tick ", before.state.counters().tick, ')'));
  }
  return PatchReader(in, before, open, warnings).Read();
}

}  // namespace entable::internal
