// Each method has its twin in write_world.cc. The elements of a braced list are read in order.
#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/session/save/codes.h"
#include "engine/session/save/columns.h"
#include "engine/session/save/schema_format.h"
#include "engine/session/save/world_format.h"
#include "storage/write/state_builder.h"

namespace entable::internal {
namespace {

class WorldReader {
 public:
  WorldReader(BlockReader& in, const State& open, std::vector<std::string>& warnings)
      : in_(in), builder_(open.page_shift()), schema_(in, builder_, open, warnings) {}

  State Read() {
    schema_.ReadCounters();
    schema_.ReadStorage();
    schema_.ReadViewsAndBundles();
    schema_.ReadSystems();
    ReadData();
    if (in_.version() >= 2 && !in_.AtEnd()) {
      RequireSound(in_.ReadU8() == kFunctionsFollow, "its content goes on after the world's end");
      schema_.ReadFunctions();
    }
    in_.Finish();
    return builder_.Finish();
  }

 private:
  void ReadData() {
    builder_.SetEntityIds(ReadIds());
    in_.ReadEach([&] { ReadArchetype(); });
    RequireSound(schema_.ReadEdges(), "an edge is listed twice");
    for (const Component* component : state().catalog().components()) {
      if (state().HasSideTable(component->id)) ReadSideTable(*component);
    }
    for (const ComponentId id : state().tracked_components()) {
      ReadStamps(id);
      ReadRemovals(id);
    }
  }

  const State& state() const { return builder_.state(); }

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
    const ArchetypeId archetype = schema_.ReadShape();
    ReadRowSlots(in_,
                 [&](std::span<const std::uint32_t> slots) { builder_.AddRows(archetype, slots); });
    for (const ComponentId id : state().archetype(archetype).components()) {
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
  StateBuilder builder_;
  SchemaReader schema_;
};

}  // namespace

bool IsFaultOfContent(const Failure& failure) {
  using enum ErrorCode;
  constexpr std::array kOthers = {io, limit, out_of_memory, cancelled, timeout, internal};
  return std::ranges::count(kOthers, failure.code) == 0;
}

std::size_t ReadHistory(BlockReader& in) {
  in.RequireKind(FileKind::kWorld);
  const std::uint64_t history = in.ReadU64();
  RequireSound(std::in_range<std::int64_t>(history), "the length of the history is out of range");
  return history;
}

WorldContent ReadWorld(BlockReader& in, const State& open, std::vector<std::string>& warnings) {
  const std::size_t history = ReadHistory(in);
  return {WorldReader(in, open, warnings).Read(), history};
}

}  // namespace entable::internal
