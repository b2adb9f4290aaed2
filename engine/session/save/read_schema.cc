// Each method has its twin in write_schema.cc. The elements of a braced list are read in order.
#include <utility>

#include "common/limits.h"
#include "common/strings.h"
#include "engine/session/save/codes.h"
#include "engine/session/save/schema_format.h"

namespace entable::internal {

void SchemaReader::ReadStorage() {
  if (in_.version() >= 2) in_.ReadEach([&] { ReadType(); });
  in_.ReadEach([&] { ReadComponent(); });
  in_.ReadEach([&] { ReadIndex(); });
}

void SchemaReader::ReadViewsAndBundles() {
  in_.ReadEach([&] { builder_.AddView({in_.ReadText(), ReadTexts(), in_.ReadText()}); });
  in_.ReadEach([&] { builder_.AddBundle({in_.ReadText(), in_.ReadText()}); });
}

void SchemaReader::ReadSystems() {
  in_.ReadEach([&] { ReadSystem(); });
}

SystemState SchemaReader::ReadProgress() {
  return {.seen = in_.ReadU64(), .tick = builder_.state().counters().tick, .turns = in_.ReadU64()};
}

ComponentId SchemaReader::ReadComponentNumber() {
  if (components_.empty()) {
    for (const Component* each : builder_.state().catalog().components())
      components_.push_back(each->id);
  }
  const std::uint32_t number = in_.ReadU32();
  RequireSound(number < components_.size(), "there is no component number ", number);
  return components_[number];
}

ArchetypeId SchemaReader::ReadShape() {
  std::vector<ComponentId> components;
  in_.ReadEach([&] { components.push_back(ReadComponentNumber()); });
  std::vector<LinkKey> links;
  in_.ReadEach([&] {
    const ComponentId relation = ReadComponentNumber();
    const std::uint64_t bits = in_.ReadU64();
    links.push_back(
        {relation, {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)}});
  });
  return builder_.AddArchetype(components, links);
}

bool SchemaReader::ReadEdges() {
  bool are_new = true;
  in_.ReadEach([&] {
    const ArchetypeId from{in_.ReadU32()};
    are_new &= builder_.AddEdge(from, ArchetypeId{in_.ReadU32()});
  });
  return are_new;
}

void SchemaReader::ReadCounters() {
  const Counters counters{.tick = static_cast<std::int64_t>(in_.ReadU64()),
                          .seed = in_.ReadU64(),
                          .draws = in_.ReadU64(),
                          .read_draws = in_.ReadU64(),
                          .clock = in_.ReadU64(),
                          .tick_began = in_.ReadU64(),
                          .archetype_churn = in_.ReadU64()};
  builder_.SetCounters(counters);
}

void SchemaReader::ReadFunctions() {
  in_.ReadEach([&] {
    Function function{in_.ReadText(), {}, in_.ReadText()};
    const auto read_parameter = [&] {
      function.parameters.push_back(in_.ReadFlag() ? ReadMember() : TypeMember{in_.ReadText()});
    };
    in_.ReadEach(read_parameter, kMaxColumns);
    builder_.AddFunction(std::move(function));
  });
}

// None is empty, so a run of zeros is not taken for a multitude.
std::vector<std::string> SchemaReader::ReadTexts() {
  std::vector<std::string> texts;
  in_.ReadEach(
      [&] { RequireSound(!texts.emplace_back(in_.ReadText()).empty(), "a text is missing"); });
  return texts;
}

TypeMember SchemaReader::ReadMember() {
  TypeMember member{in_.ReadText(), {.user_type = in_.ReadText()}};
  if (member.type.user_type.empty()) member.type.type = ReadCode(in_, kSavedTypes, "type");
  return member;
}

void SchemaReader::ReadType() {
  UserType type{.name = in_.ReadText()};
  in_.ReadEach([&] { type.labels.push_back(in_.ReadText()); }, kMaxLabels);
  in_.ReadEach([&] { type.members.push_back(ReadMember()); }, kMaxColumns);
  builder_.AddType(std::move(type));
}

Field SchemaReader::ReadField() {
  Field field{.name = in_.ReadText(),
              .type = ReadCode(in_, kSavedTypes, "type"),
              .not_null = in_.ReadFlag()};
  field.on_delete = ReadCode(in_, kSavedRules, "delete rule");
  field.default_sql = in_.ReadText();
  if (in_.version() < 2) return field;
  if (const std::string name = in_.ReadText(); !name.empty()) {
    field.enumeration = builder_.state().catalog().FindType(name);
    RequireSound(
        field.enumeration != nullptr && field.enumeration->is_enum() && field.type == Type::int32,
        "field ", field.name, " cannot be of the enum ", name);
  }
  field.composite = in_.ReadText();
  return field;
}

void SchemaReader::ReadComponent() {
  Component component{.name = in_.ReadText(),
                      .kind = ReadCode(in_, kSavedKinds, "kind of component"),
                      .storage = ReadCode(in_, kSavedStorages, "storage"),
                      .tracked = in_.ReadFlag()};
  in_.ReadEach([&] { component.fields.push_back(ReadField()); }, kMaxColumns);
  component.checks_sql = ReadTexts();
  builder_.AddComponent(std::move(component));
}

void SchemaReader::ReadIndex() {
  IndexSchema index{.name = in_.ReadText(), .component = ComponentId{in_.ReadU32()}};
  index.origin = ReadCode(in_, kSavedOrigins, "kind of index");
  index.unique = in_.ReadFlag();
  in_.ReadEach([&] { index.keys.push_back({in_.ReadU32(), in_.ReadFlag()}); }, kMaxColumns);
  builder_.AddIndex(std::move(index));
}

void SchemaReader::ReadSystem() {
  System system{.name = in_.ReadText(),
                .enabled = in_.ReadFlag(),
                .every = static_cast<std::int64_t>(in_.ReadU64()),
                .when_sql = in_.ReadText()};
  const bool of_host = in_.ReadFlag();
  system.body_sql = ReadTexts();
  const SystemState progress = ReadProgress();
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

}  // namespace entable::internal
