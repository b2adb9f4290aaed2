// The parts that a saved world and a patch share: all but the rows. docs/saving.md describes them.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_SCHEMA_FORMAT_H_
#define ENTABLE_ENGINE_SESSION_SAVE_SCHEMA_FORMAT_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/session/save/blocks.h"
#include "storage/write/state_builder.h"

namespace entable::internal {

class SchemaWriter {
 public:
  SchemaWriter(BlockWriter& out, const State& state)
      : out_(out), state_(state), components_(state.catalog().components()) {}

  // By their numbers, in which those that were dropped leave no gap.
  std::span<const Component* const> components() const { return components_; }
  std::uint32_t NumberOf(ComponentId id) const;

  void WriteCounters();
  // Types, components and indexes.
  void WriteStorage();
  void WriteViewsAndBundles();
  // Each with its progress.
  void WriteSystems();
  void WriteSystem(const System& system);
  void WriteProgress(const System& system);
  void WriteFunctions();
  void WriteShape(const Archetype& archetype);
  void WriteEdges(const std::vector<ArchetypeEdge>& edges);

 private:
  void WriteTexts(const std::vector<std::string>& texts);
  void WriteType(const UserType& type);
  void WriteMember(const TypeMember& member);
  void WriteComponent(const Component& component);
  void WriteIndex(const IndexSchema& index);

  BlockWriter& out_;
  const State& state_;
  std::vector<const Component*> components_;
};

// Hands what it reads to the builder.
class SchemaReader {
 public:
  // A C++ system takes the function of its namesake in `open`, or is left out with a warning.
  SchemaReader(BlockReader& in, StateBuilder& builder, const State& open,
               std::vector<std::string>& warnings)
      : in_(in), builder_(builder), open_(open), warnings_(warnings) {}

  void ReadCounters();
  void ReadStorage();
  void ReadViewsAndBundles();
  void ReadSystems();
  SystemState ReadProgress();
  void ReadFunctions();
  ArchetypeId ReadShape();
  // Gives whether all were new.
  bool ReadEdges();

 private:
  std::vector<std::string> ReadTexts();
  TypeMember ReadMember();
  void ReadType();
  Field ReadField();
  void ReadComponent();
  void ReadIndex();
  void ReadSystem();
  ComponentId ReadComponentNumber();

  BlockReader& in_;
  StateBuilder& builder_;
  const State& open_;
  std::vector<std::string>& warnings_;
  std::vector<ComponentId> components_;  // by number
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_SCHEMA_FORMAT_H_
