// Each method has its twin in read_world.cc.
#include <algorithm>
#include <cstdint>
#include <iterator>

#include "common/strings.h"
#include "engine/session/save/codes.h"
#include "engine/session/save/columns.h"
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

class WorldWriter {
 public:
  WorldWriter(BlockWriter& out, const State& state, std::vector<std::string>& warnings)
      : out_(out), state_(state), warnings_(warnings), components_(state.catalog().components()) {}

  void WriteCounters() {
    const Counters& counters = state_.counters();
    out_.WriteU64(counters.tick);
    out_.WriteU64(counters.seed);
    out_.WriteU64(counters.draws);
    out_.WriteU64(counters.read_draws);
    out_.WriteU64(counters.clock);
    out_.WriteU64(counters.tick_began);
    out_.WriteU64(counters.archetype_churn);
  }

  void WriteSchema() {
    const Catalog& catalog = state_.catalog();
    WriteEach(catalog.types(), [&](const UserTypePtr& type) { WriteType(*type); });
    WriteEach(components_, [&](const Component* component) { WriteComponent(*component); });
    WriteEach(catalog.indexes(), [&](const IndexSchema* index) { WriteIndex(*index); });
    WriteEach(catalog.views(), [&](const View* view) {
      out_.WriteText(view->name);
      WriteTexts(view->column_names);
      out_.WriteText(view->query_sql);
    });
    WriteEach(catalog.bundles(), [&](const Bundle* bundle) {
      out_.WriteText(bundle->name);
      out_.WriteText(bundle->pattern_sql);
    });
    WriteEach(catalog.systems(), [&](const System* system) { WriteSystem(*system); });
  }

  void WriteData() {
    WriteIds(EntityIdsOf(state_));
    out_.WriteU32(state_.archetypes().size());
    for (std::uint32_t i = 0; i < state_.archetypes().size(); ++i) {
      WriteArchetype(state_.archetype(ArchetypeId{i}));
    }
    WriteEach(state_.archetypes().Edges(), [&](const ArchetypeEdge& edge) {
      out_.WriteU32(ToIndex(edge.from));
      out_.WriteU32(ToIndex(edge.to));
    });
    for (const Component* component : components_) {
      if (state_.HasSideTable(component->id)) WriteSideTable(*component);
    }
    for (const ComponentId id : state_.tracked_components()) {
      WriteStamps(state_.catalog().component(id));
      WriteRemovals(state_.removal_log(id).entries());
    }
  }

  void WriteFunctions() {
    const std::vector<const Function*> functions = state_.catalog().functions();
    if (functions.empty()) return;
    out_.WriteU8(kFunctionsFollow);
    WriteEach(functions, [&](const Function* function) {
      out_.WriteText(function->name);
      out_.WriteText(function->body_sql);
      WriteEach(function->parameters, [&](const TypeMember& parameter) {
        const bool is_typed = !parameter.type.empty();
        out_.WriteFlag(is_typed);
        is_typed ? WriteMember(parameter) : out_.WriteText(parameter.name);
      });
    });
  }

 private:
  template <typename Range, typename Write>
  void WriteEach(const Range& items, const Write& write) {
    out_.WriteU32(std::size(items));
    for (const auto& item : items) write(item);
  }

  void WriteTexts(const std::vector<std::string>& texts) {
    WriteEach(texts, [&](const std::string& text) { out_.WriteText(text); });
  }

  // Those that were dropped leave no gap.
  void WriteComponentNumber(ComponentId id) {
    out_.WriteU32(std::ranges::lower_bound(components_, id, {}, &Component::id) -
                  components_.begin());
  }

  void WriteType(const UserType& type) {
    out_.WriteText(type.name);
    WriteTexts(type.labels);
    WriteEach(type.members, [&](const TypeMember& member) { WriteMember(member); });
  }

  void WriteMember(const TypeMember& member) {
    out_.WriteText(member.name);
    out_.WriteText(member.type.user_type);
    if (member.type.user_type.empty()) WriteCode(out_, kSavedTypes, member.type.type);
  }

  void WriteComponent(const Component& component) {
    out_.WriteText(component.name);
    WriteCode(out_, kSavedKinds, component.kind);
    WriteCode(out_, kSavedStorages, component.storage);
    out_.WriteFlag(component.tracked);
    WriteEach(component.fields, [&](const Field& field) {
      out_.WriteText(field.name);
      WriteCode(out_, kSavedTypes, field.type);
      out_.WriteFlag(field.not_null && field.type != Type::object);
      WriteCode(out_, kSavedRules, field.on_delete);
      out_.WriteText(field.default_sql);
      out_.WriteText(field.enumeration != nullptr ? field.enumeration->name : "");
      out_.WriteText(field.composite);
    });
    WriteTexts(component.checks_sql);
    for (std::uint32_t i = 0; i < component.fields.size(); ++i) {
      if (component.fields[i].type == Type::object) WarnOfObjects({component.id, i});
    }
  }

  void WarnOfObjects(FieldId field) {
    const std::string name = QualifiedName(state_.catalog(), field);
    const std::size_t count = CountValues(state_, field);
    if (count != 0) {
      warnings_.push_back(Concat("OBJECT values are saved as NULL: ", count, " in ", name));
    }
    if (state_.catalog().field(field).not_null) {
      warnings_.push_back(Concat("the OBJECT field ", name, " is saved without its NOT NULL"));
    }
  }

  void WriteIndex(const IndexSchema& index) {
    out_.WriteText(index.name);
    WriteComponentNumber(index.component);
    WriteCode(out_, kSavedOrigins, index.origin);
    out_.WriteFlag(index.unique);
    WriteEach(index.keys, [&](const IndexKey& key) {
      out_.WriteU32(key.field);
      out_.WriteFlag(key.descending);
    });
  }

  void WriteSystem(const System& system) {
    out_.WriteText(system.name);
    out_.WriteFlag(system.enabled);
    out_.WriteU64(system.every);
    out_.WriteText(system.when_sql);
    out_.WriteFlag(system.host != nullptr);
    WriteTexts(system.body_sql);
    const SystemState& progress = state_.system_state(system.id);
    out_.WriteU64(progress.seen);
    out_.WriteU64(progress.tick == state_.counters().tick ? progress.turns : 0);
    if (system.host == nullptr) return;
    warnings_.push_back(Concat("the C++ function of system ", system.name,
                               " is not saved; add the system again before loading"));
  }

  void WriteIds(const IdPool& pool) {
    WriteList(out_, pool.generations);
    WriteList(out_, pool.free_slots);
  }

  void WriteFields(const Table& table, ComponentId id, std::size_t first_column) {
    for (std::size_t i = 0; i < state_.catalog().component(id).fields.size(); ++i) {
      WriteFieldColumn(out_, table.column(first_column + i));
    }
  }

  void WriteArchetype(const Archetype& archetype) {
    WriteEach(archetype.components(), [&](ComponentId id) { WriteComponentNumber(id); });
    WriteEach(archetype.links(), [&](const LinkKey& link) {
      WriteComponentNumber(link.relation);
      out_.WriteU64(link.target.bits());
    });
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

  void WriteRemovals(const PagedArray& removals) {
    Array<Entity> ids;
    Array<std::uint64_t> times;
    for (std::size_t i = 0; i < removals.size(); ++i) {
      ids.push_back(removals.cells<RemovalLog::Entry>()[i].id);
      times.push_back(removals.cells<RemovalLog::Entry>()[i].time);
    }
    WriteList(out_, ids);
    WriteList(out_, times);
  }

  BlockWriter& out_;
  const State& state_;
  std::vector<std::string>& warnings_;
  std::vector<const Component*> components_;
};

}  // namespace

void WriteWorld(BlockWriter& out, const WorldContent& content, std::vector<std::string>& warnings) {
  WorldWriter writer(out, content.state, warnings);
  out.WriteU64(content.history);
  writer.WriteCounters();
  writer.WriteSchema();
  writer.WriteData();
  writer.WriteFunctions();
  out.Finish();
}

}  // namespace entable::internal
