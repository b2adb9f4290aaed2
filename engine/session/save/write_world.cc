// Each method has its twin in read_world.cc.
#include <algorithm>
#include <cstdint>

#include "common/strings.h"
#include "engine/session/save/codes.h"
#include "engine/session/save/columns.h"
#include "engine/session/save/schema_format.h"
#include "engine/session/save/world_format.h"
#include "storage/write/state_builder.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

// Those that are not NULL.
std::size_t CountValues(const State& state, FieldId field) {
  std::size_t count = 0;
  state.ForEachTableWith(field.component, [&](const Table& table, std::uint32_t first_column) {
    const PagedArray& column = table.column(first_column + field.position);
    for (std::size_t row = 0; row < column.size(); ++row) count += column.is_null(row) ? 0 : 1;
  });
  return count;
}

void WarnOfObjects(const State& state, FieldId field, std::vector<std::string>& warnings) {
  const std::string name = QualifiedName(state.catalog(), field);
  const std::size_t count = CountValues(state, field);
  if (count != 0) {
    warnings.push_back(Concat("OBJECT values are saved as NULL: ", count, " in ", name));
  }
  if (state.catalog().field(field).not_null) {
    warnings.push_back(Concat("the OBJECT field ", name, " is saved without its NOT NULL"));
  }
}

class WorldWriter {
 public:
  WorldWriter(BlockWriter& out, const State& state)
      : out_(out), state_(state), schema_(out, state) {}

  void Write() {
    schema_.WriteCounters();
    schema_.WriteStorage();
    schema_.WriteViewsAndBundles();
    schema_.WriteSystems();
    WriteData();
    if (state_.catalog().functions().empty()) return;
    out_.WriteU8(kFunctionsFollow);
    schema_.WriteFunctions();
  }

 private:
  void WriteData() {
    WriteIds(EntityIdsOf(state_));
    out_.WriteU32(state_.archetypes().size());
    for (std::uint32_t i = 0; i < state_.archetypes().size(); ++i) {
      WriteArchetype(state_.archetype(ArchetypeId{i}));
    }
    schema_.WriteEdges(state_.archetypes().Edges());
    for (const Component* component : schema_.components()) {
      if (state_.HasSideTable(component->id)) WriteSideTable(*component);
    }
    for (const ComponentId id : state_.tracked_components()) {
      WriteStamps(state_.catalog().component(id));
      WriteRemovals(out_, state_.removal_log(id).entries(), 0);
    }
  }

  void WriteIds(const IdPool& pool) {
    WriteList(out_, pool.generations);
    WriteList(out_, pool.free_slots);
  }

  void WriteFields(const Table& table, ComponentId id, std::size_t first_column) {
    for (std::size_t i = 0; i < state_.catalog().component(id).fields.size(); ++i) {
      WriteFieldColumn(out_, table.column(first_column + i), Selection::Run(0, table.size()));
    }
  }

  void WriteArchetype(const Archetype& archetype) {
    schema_.WriteShape(archetype);
    WriteRowSlots(out_, archetype.table());
    for (const ComponentId id : archetype.components())
      WriteFields(archetype.table(), id, archetype.FirstColumn(id));
  }

  void WriteSideTable(const Component& component) {
    const Table& table = state_.table(component.id);
    if (component.kind == ComponentKind::kRelation) WriteIds(LinkIdsOf(state_, component.id));
    if (component.kind != ComponentKind::kSingleton) WriteRowSlots(out_, table);
    WriteFields(table, component.id, kFirstFieldColumn);
  }

  // In order of slot.
  void WriteStamps(const Component& component) {
    Array<Entity> ids;
    Array<std::uint64_t> added;
    Array<std::uint64_t> changed;
    Array<Entity> holders = state_.IdsWith(component.id);
    std::ranges::sort(holders);
    for (const Entity id : holders) {
      const FoundRow found = state_.FindRow(id, component.id);
      const auto stamp = [&](ChangeKind change) {
        return found.columns[component.StampPosition(change)].cells<std::int64_t>()[found.row];
      };
      if (stamp(ChangeKind::kChanged) == 0) continue;
      ids.push_back(id);
      added.push_back(stamp(ChangeKind::kAdded));
      changed.push_back(stamp(ChangeKind::kChanged));
    }
    WriteList(out_, ids);
    WriteList(out_, added);
    WriteList(out_, changed);
  }

  BlockWriter& out_;
  const State& state_;
  SchemaWriter schema_;
};

}  // namespace

void WarnOfUnsaved(const State& state, std::vector<std::string>& warnings) {
  for (const Component* component : state.catalog().components()) {
    for (std::uint32_t i = 0; i < component->fields.size(); ++i) {
      if (component->fields[i].type == Type::object)
        WarnOfObjects(state, {component->id, i}, warnings);
    }
  }
  for (const System* system : state.catalog().systems()) {
    if (system->host == nullptr) continue;
    warnings.push_back(Concat("the C++ function of system ", system->name,
                              " is not saved; add the system again before loading"));
  }
}

void WriteWorld(BlockWriter& out, const State& state, std::size_t history) {
  out.WriteU64(history);
  WorldWriter(out, state).Write();
  out.Finish();
}

}  // namespace entable::internal
