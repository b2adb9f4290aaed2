#include "engine/session/changes/changes_table.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "storage/state/difference.h"

namespace entable::internal {
namespace {

// Compares a component with its namesake of the past, field by name.
class ComponentChanges {
 public:
  ComponentChanges(const State& before, const State& now, const Component& component)
      : before_(before),
        now_(now),
        component_(component),
        old_(before.catalog().FindComponent(component.name)) {
    if (old_ != nullptr && old_->kind != component.kind) old_ = nullptr;
    for (const Field& field : component.fields) {
      const auto position = old_ != nullptr ? FindField(*old_, field.name) : std::nullopt;
      if (position) RequireSameType(old_->fields[*position], field);
      old_positions_.push_back(position);
    }
  }

  void AppendTo(Rows& rows) const {
    const Array<Entity> ids = Candidates();
    const std::size_t fields = component_.fields.size();
    std::vector<Vector> cells(2 + 2 * fields);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (i % kBatchRows == 0) CheckInterrupt();
      const FoundRow old = old_ != nullptr ? before_.FindRow(ids[i], old_->id) : FoundRow();
      const FoundRow found = now_.FindRow(ids[i], component_.id);
      bool differs = !old || !found;
      for (std::size_t f = 0; f < fields; ++f) {
        const Vector null = NullVector(component_.fields[f].type);
        cells[2 + 2 * f] =
            old && old_positions_[f] ? old.columns[*old_positions_[f]].RowVector(old.row) : null;
        cells[3 + 2 * f] = found ? found.columns[f].RowVector(found.row) : null;
        differs |= !AreSameCell(cells[2 + 2 * f], 0, cells[3 + 2 * f], 0);
      }
      if (!differs) continue;
      const Text change(!old ? "added" : !found ? "removed" : "changed");
      cells[0] = component_.kind == ComponentKind::kComponent
                     ? Vector{&ids[i], nullptr, Type::entity}
                 : component_.kind == ComponentKind::kRelation ? cells[found ? 3 : 2]
                                                               : NullVector(Type::entity);
      cells[1] = {&change, nullptr, Type::text};
      rows.Append(Batch{1, cells});
    }
  }

 private:
  struct Holder {
    const Table* table;
    std::uint32_t first;
  };
  using Holders = std::map<std::uint64_t, std::pair<Holder, Holder>>;

  void RequireSameType(const Field& old, const Field& field) const {
    bool fits =
        old.type == field.type && (old.enumeration == nullptr) == (field.enumeration == nullptr);
    if (fits && old.enumeration != field.enumeration) {
      const std::vector<std::string>& labels = old.enumeration->labels;
      fits = std::ranges::mismatch(labels, field.enumeration->labels).in1 == labels.end();
    }
    if (fits) return;
    Fail(ErrorCode::type_mismatch,
         Concat(component_.name, '.', field.name, " had another type then"), {},
         "join it to itself AS OF that moment instead");
  }

  // By the serial of the archetype, or 0.
  static void ListHolders(const State& state, ComponentId id, Holders& holders,
                          Holder std::pair<Holder, Holder>::* side) {
    if (state.HasSideTable(id)) {
      holders[0].*side = {&state.table(id), kFirstFieldColumn};
      return;
    }
    for (const ArchetypeId each : state.archetypes().With(id)) {
      const Archetype& archetype = state.archetype(each);
      holders[archetype.serial()].*side = {&archetype.table(), archetype.FirstColumn(id)};
    }
  }

  RowNumbers RowsThatDiffer(const Holder& old, const Holder& holder) const {
    RowNumbers rows = DifferingRows(old.table->ids(), holder.table->ids());
    for (std::size_t f = 0; f < old_positions_.size(); ++f) {
      Unite(rows, DifferingRows(old.table->column(old.first + *old_positions_[f]),
                                holder.table->column(holder.first + f)));
    }
    return rows;
  }

  // In order.
  Array<Entity> Candidates() const {
    Holders holders;
    if (old_ != nullptr) ListHolders(before_, old_->id, holders, &std::pair<Holder, Holder>::first);
    ListHolders(now_, component_.id, holders, &std::pair<Holder, Holder>::second);
    const bool had_all_fields =
        std::ranges::all_of(old_positions_, [](const auto& each) { return each.has_value(); });
    Array<Entity> ids;
    for (const auto& [serial, both] : holders) {
      const auto& [old, holder] = both;
      const bool is_pair = had_all_fields && old.table != nullptr && holder.table != nullptr;
      const RowNumbers listed = is_pair ? RowsThatDiffer(old, holder) : RowNumbers();
      const std::size_t common = is_pair ? std::min(old.table->size(), holder.table->size()) : 0;
      for (const Table* table : {old.table, holder.table}) {
        if (table == nullptr) continue;
        ForListedAndLater(listed, common, table->size(), [&](Selection rows) {
          for (std::size_t i = 0; i < rows.count; ++i) ids.push_back(table->IdAt(rows[i]));
        });
      }
    }
    std::ranges::sort(ids);
    ids.resize(std::unique(ids.begin(), ids.end()) - ids.begin());
    return ids;
  }

  const State& before_;
  const State& now_;
  const Component& component_;
  const Component* old_;
  std::vector<std::optional<std::uint32_t>> old_positions_;
};

class ChangesTable final : public ExternalTable {
 public:
  ChangesTable(const Component& component, std::string snapshot, const Timeline& timeline)
      : name_(Concat("changes(", component.name, ')')),
        component_(component.id),
        snapshot_(std::move(snapshot)),
        timeline_(timeline) {
    for (const Field& field : component.fields) {
      for (const std::string_view age : {"old_", "new_"})
        columns_.push_back({Concat(age, field.name), field.type});
    }
  }

  std::string name() const override { return name_; }
  const std::vector<Column>& columns() const override { return columns_; }

  std::shared_ptr<const Rows> Read(const State& state) const override {
    return Since(timeline_.RequireSnapshot(snapshot_), state);
  }
  std::shared_ptr<const Rows> ReadFor(const State& state, const Value& tick) const override {
    return Since(tick.is_null() ? nullptr : timeline_.RequireTick(tick.as<std::int64_t>()), state);
  }

 private:
  std::shared_ptr<const Rows> Since(const Timeline::Moment& before, const State& now) const {
    auto rows = std::make_shared<Rows>();
    for (const Column& column : columns_) rows->columns.emplace_back(column.type);
    if (before != nullptr)
      ComponentChanges(*before, now, now.catalog().component(component_)).AppendTo(*rows);
    return rows;
  }

  std::string name_;
  std::vector<Column> columns_ = {{"entity", Type::entity}, {"change", Type::text}};
  ComponentId component_;
  std::string snapshot_;
  const Timeline& timeline_;
};

}  // namespace

std::shared_ptr<const ExternalTable> MakeChangesTable(const Component& component,
                                                      std::string snapshot,
                                                      const Timeline& timeline) {
  return std::make_shared<ChangesTable>(component, std::move(snapshot), timeline);
}

}  // namespace entable::internal
