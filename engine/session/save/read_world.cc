// Each method has its twin in write_world.cc. The elements of a braced list are read in order.
#include <cstdint>
#include <limits>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/session/save/codes.h"
#include "engine/session/save/columns.h"
#include "engine/session/save/world_format.h"
#include "storage/write/state_builder.h"

namespace entable::internal {
namespace {

class WorldReader {
 public:
  WorldReader(BlockReader& in, const State& open, std::vector<std::string>& warnings)
      : in_(in), open_(open), warnings_(warnings), builder_(open.page_shift()) {}

  void ReadCounters() {
    const Counters counters{.tick = static_cast<std::int64_t>(in_.ReadU64()),
                            .seed = in_.ReadU64(),
                            .draws = in_.ReadU64(),
                            .read_draws = in_.ReadU64(),
                            .clock = in_.ReadU64(),
                            .tick_began = in_.ReadU64(),
                            .archetype_churn = in_.ReadU64()};
    builder_.SetCounters(counters);
  }

  void ReadSchema() {
    if (in_.version() >= 2) ReadEach([&] { ReadType(); });
    ReadEach([&] { ReadComponent(); });
    ReadEach([&] { ReadIndex(); });
    ReadEach([&] { builder_.AddView({in_.ReadText(), ReadTexts(), in_.ReadText()}); });
    ReadEach([&] { builder_.AddBundle({in_.ReadText(), in_.ReadText()}); });
    ReadEach([&] { ReadSystem(); });
  }

  void ReadData() {
    builder_.SetEntityIds(ReadIds());
    ReadEach([&] { ReadArchetype(); });
    ReadEach([&] {
      const ArchetypeId from{in_.ReadU32()};
      builder_.AddEdge(from, ArchetypeId{in_.ReadU32()});
    });
    for (const Component* component : state().catalog().components()) {
      if (state().HasSideTable(component->id)) ReadSideTable(*component);
    }
    for (const ComponentId id : state().tracked_components()) {
      ReadStamps(id);
      ReadRemovals(id);
    }
  }

  void ReadFunctions() {
    if (in_.version() < 2 || in_.AtEnd()) return;
    RequireSound(in_.ReadU8() == kFunctionsFollow, "its content goes on after the world's end");
    ReadEach([&] {
      Function function{in_.ReadText(), {}, in_.ReadText()};
      const auto read_parameter = [&] {
        function.parameters.push_back(in_.ReadFlag() ? ReadMember() : TypeMember{in_.ReadText()});
      };
      ReadEach(read_parameter, kMaxColumns);
      builder_.AddFunction(std::move(function));
    });
  }

  State Finish() { return builder_.Finish(); }

 private:
  const State& state() const { return builder_.state(); }

  template <typename Read>
  void ReadEach(const Read& read, std::size_t most = kMaxRows) {
    const std::uint32_t count = in_.ReadU32();
    RequireSound(count <= most, "a list of ", count, " is too long");
    for (std::uint32_t i = 0; i < count; ++i) {
      CheckInterrupt();
      read();
    }
  }

  // None is empty, so a run of zeros is not taken for a multitude.
  std::vector<std::string> ReadTexts() {
    std::vector<std::string> texts;
    ReadEach(
        [&] { RequireSound(!texts.emplace_back(in_.ReadText()).empty(), "a text is missing"); });
    return texts;
  }

  TypeMember ReadMember() {
    TypeMember member{in_.ReadText(), {.user_type = in_.ReadText()}};
    if (member.type.user_type.empty()) member.type.type = ReadCode(in_, kSavedTypes, "type");
    return member;
  }

  void ReadType() {
    UserType type{.name = in_.ReadText()};
    ReadEach([&] { type.labels.push_back(in_.ReadText()); }, kMaxLabels);
    ReadEach([&] { type.members.push_back(ReadMember()); }, kMaxColumns);
    builder_.AddType(std::move(type));
  }

  Field ReadField() {
    Field field{.name = in_.ReadText(),
                .type = ReadCode(in_, kSavedTypes, "type"),
                .not_null = in_.ReadFlag()};
    field.on_delete = ReadCode(in_, kSavedRules, "delete rule");
    field.default_sql = in_.ReadText();
    if (in_.version() < 2) return field;
    if (const std::string name = in_.ReadText(); !name.empty()) {
      field.enumeration = state().catalog().FindType(name);
      RequireSound(
          field.enumeration != nullptr && field.enumeration->is_enum() && field.type == Type::int32,
          "field ", field.name, " cannot be of the enum ", name);
    }
    field.composite = in_.ReadText();
    return field;
  }

  void ReadComponent() {
    Component component{.name = in_.ReadText(),
                        .kind = ReadCode(in_, kSavedKinds, "kind of component"),
                        .storage = ReadCode(in_, kSavedStorages, "storage"),
                        .tracked = in_.ReadFlag()};
    ReadEach([&] { component.fields.push_back(ReadField()); }, kMaxColumns);
    component.checks_sql = ReadTexts();
    builder_.AddComponent(std::move(component));
  }

  void ReadIndex() {
    IndexSchema index{.name = in_.ReadText(), .component = ComponentId{in_.ReadU32()}};
    index.origin = ReadCode(in_, kSavedOrigins, "kind of index");
    index.unique = in_.ReadFlag();
    ReadEach([&] { index.keys.push_back({in_.ReadU32(), in_.ReadFlag()}); }, kMaxColumns);
    builder_.AddIndex(std::move(index));
  }

  void ReadSystem() {
    System system{.name = in_.ReadText(),
                  .enabled = in_.ReadFlag(),
                  .every = static_cast<std::int64_t>(in_.ReadU64()),
                  .when_sql = in_.ReadText()};
    const bool of_host = in_.ReadFlag();
    system.body_sql = ReadTexts();
    const SystemState progress{
        .seen = in_.ReadU64(), .tick = state().counters().tick, .turns = in_.ReadU64()};
    if (of_host) {
      const System* present = open_.catalog().FindSystem(system.name);
      if (present == nullptr || present->host == nullptr) {
        warnings_.push_back(Concat("system ", system.name,
                                   " is left out: it was a C++ function, and this world has none "
                                   "of that name"));
        return;
      }
      system.host = present->host;
    }
    builder_.AddSystem(std::move(system), progress);
  }

  IdPool ReadIds() { return {ReadList<std::uint32_t>(in_), ReadList<std::uint32_t>(in_)}; }

  template <typename SetCells>
  void ReadFields(ComponentId id, std::size_t rows, const SetCells& set_cells) {
    const std::vector<Field>& fields = state().catalog().component(id).fields;
    for (std::uint32_t i = 0; i < fields.size(); ++i) {
      ReadFieldColumn(in_, fields[i].type, rows, [&](Selection run, const Vector& values) {
        set_cells(FieldId{id, i}, run, values);
      });
    }
  }

  void ReadArchetype() {
    std::vector<ComponentId> components;
    ReadEach([&] { components.push_back(ComponentId{in_.ReadU32()}); });
    std::vector<LinkKey> links;
    ReadEach([&] {
      const ComponentId relation{in_.ReadU32()};
      const std::uint64_t bits = in_.ReadU64();
      links.push_back(
          {relation, {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)}});
    });
    const ArchetypeId archetype = builder_.AddArchetype(components, links);
    ReadRowSlots(in_,
                 [&](std::span<const std::uint32_t> slots) { builder_.AddRows(archetype, slots); });
    for (const ComponentId id : components) {
      ReadFields(id, state().archetype(archetype).table().size(),
                 [&](FieldId field, Selection rows, const Vector& values) {
                   builder_.SetCells(archetype, field, rows, values);
                 });
    }
  }

  void ReadSideTable(const Component& component) {
    const ComponentId id = component.id;
    if (component.kind == ComponentKind::kRelation) builder_.SetLinkIds(id, ReadIds());
    if (component.kind != ComponentKind::kSingleton) {
      ReadRowSlots(in_, [&](std::span<const std::uint32_t> slots) { builder_.AddRows(id, slots); });
    }
    ReadFields(id, state().table(id).size(),
               [&](FieldId field, Selection rows, const Vector& values) {
                 builder_.SetCells(field, rows, values);
               });
  }

  void ReadStamps(ComponentId id) {
    const auto ids = ReadList<Entity>(in_);
    const auto added = ReadList<std::uint64_t>(in_);
    const auto changed = ReadList<std::uint64_t>(in_);
    RequireSound(added.size() == ids.size() && changed.size() == ids.size(),
                 "the lists of changes differ in length");
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (i % kBatchRows == 0) CheckInterrupt();
      builder_.SetStamps(id, ids[i], added[i], changed[i]);
    }
  }

  void ReadRemovals(ComponentId id) {
    const auto ids = ReadList<Entity>(in_);
    const auto times = ReadList<std::uint64_t>(in_);
    RequireSound(times.size() == ids.size(), "the lists of removals differ in length");
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (i % kBatchRows == 0) CheckInterrupt();
      builder_.AddRemoval(id, ids[i], times[i]);
    }
  }

  BlockReader& in_;
  const State& open_;
  std::vector<std::string>& warnings_;
  StateBuilder builder_;
};

}  // namespace

WorldContent ReadWorld(BlockReader& in, const State& open, std::vector<std::string>& warnings) {
  const std::uint64_t history = in.ReadU64();
  RequireSound(std::in_range<std::int64_t>(history), "the length of the history is out of range");
  WorldReader reader(in, open, warnings);
  reader.ReadCounters();
  reader.ReadSchema();
  reader.ReadData();
  reader.ReadFunctions();
  in.Finish();
  return {reader.Finish(), history};
}

}  // namespace entable::internal
