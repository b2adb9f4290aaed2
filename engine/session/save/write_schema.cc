// Each method has its twin in read_schema.cc.
#include <algorithm>

#include "engine/session/save/codes.h"
#include "engine/session/save/schema_format.h"

namespace entable::internal {

std::uint32_t SchemaWriter::NumberOf(ComponentId id) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(components_, id, {}, &Component::id) -
                                    components_.begin());
}

void SchemaWriter::WriteStorage() {
  const Catalog& catalog = state_.catalog();
  out_.WriteEach(catalog.types(), [&](const UserTypePtr& type) { WriteType(*type); });
  out_.WriteEach(components_, [&](const Component* component) { WriteComponent(*component); });
  out_.WriteEach(catalog.indexes(), [&](const IndexSchema* index) { WriteIndex(*index); });
}

void SchemaWriter::WriteViewsAndBundles() {
  out_.WriteEach(state_.catalog().views(), [&](const View* view) {
    out_.WriteText(view->name);
    WriteTexts(view->column_names);
    out_.WriteText(view->query_sql);
  });
  out_.WriteEach(state_.catalog().bundles(), [&](const Bundle* bundle) {
    out_.WriteText(bundle->name);
    out_.WriteText(bundle->pattern_sql);
  });
}

void SchemaWriter::WriteSystems() {
  out_.WriteEach(state_.catalog().systems(), [&](const System* system) {
    WriteSystem(*system);
    WriteProgress(*system);
  });
}

void SchemaWriter::WriteProgress(const System& system) {
  const SystemState& progress = state_.system_state(system.id);
  out_.WriteU64(progress.seen);
  out_.WriteU64(progress.tick == state_.counters().tick ? progress.turns : 0);
}

void SchemaWriter::WriteShape(const Archetype& archetype) {
  out_.WriteEach(archetype.components(), [&](ComponentId id) { out_.WriteU32(NumberOf(id)); });
  out_.WriteEach(archetype.links(), [&](const LinkKey& link) {
    out_.WriteU32(NumberOf(link.relation));
    out_.WriteU64(link.target.bits());
  });
}

void SchemaWriter::WriteEdges(const std::vector<ArchetypeEdge>& edges) {
  out_.WriteEach(edges, [&](const ArchetypeEdge& edge) {
    out_.WriteU32(ToIndex(edge.from));
    out_.WriteU32(ToIndex(edge.to));
  });
}

void SchemaWriter::WriteCounters() {
  const Counters& counters = state_.counters();
  out_.WriteU64(counters.tick);
  out_.WriteU64(counters.seed);
  out_.WriteU64(counters.draws);
  out_.WriteU64(counters.read_draws);
  out_.WriteU64(counters.clock);
  out_.WriteU64(counters.tick_began);
  out_.WriteU64(counters.archetype_churn);
}

void SchemaWriter::WriteFunctions() {
  out_.WriteEach(state_.catalog().functions(), [&](const Function* function) {
    out_.WriteText(function->name);
    out_.WriteText(function->body_sql);
    out_.WriteEach(function->parameters, [&](const TypeMember& parameter) {
      const bool is_typed = !parameter.type.empty();
      out_.WriteFlag(is_typed);
      is_typed ? WriteMember(parameter) : out_.WriteText(parameter.name);
    });
  });
}

void SchemaWriter::WriteTexts(const std::vector<std::string>& texts) {
  out_.WriteEach(texts, [&](const std::string& text) { out_.WriteText(text); });
}

void SchemaWriter::WriteType(const UserType& type) {
  out_.WriteText(type.name);
  WriteTexts(type.labels);
  out_.WriteEach(type.members, [&](const TypeMember& member) { WriteMember(member); });
}

void SchemaWriter::WriteMember(const TypeMember& member) {
  out_.WriteText(member.name);
  out_.WriteText(member.type.user_type);
  if (member.type.user_type.empty()) WriteCode(out_, kSavedTypes, member.type.type);
}

void SchemaWriter::WriteComponent(const Component& component) {
  out_.WriteText(component.name);
  WriteCode(out_, kSavedKinds, component.kind);
  WriteCode(out_, kSavedStorages, component.storage);
  out_.WriteFlag(component.tracked);
  out_.WriteEach(component.fields, [&](const Field& field) {
    out_.WriteText(field.name);
    WriteCode(out_, kSavedTypes, field.type);
    out_.WriteFlag(field.not_null && field.type != Type::object);
    WriteCode(out_, kSavedRules, field.on_delete);
    out_.WriteText(field.default_sql);
    out_.WriteText(field.enumeration != nullptr ? field.enumeration->name : "");
    out_.WriteText(field.composite);
  });
  WriteTexts(component.checks_sql);
}

void SchemaWriter::WriteIndex(const IndexSchema& index) {
  out_.WriteText(index.name);
  out_.WriteU32(NumberOf(index.component));
  WriteCode(out_, kSavedOrigins, index.origin);
  out_.WriteFlag(index.unique);
  out_.WriteEach(index.keys, [&](const IndexKey& key) {
    out_.WriteU32(key.field);
    out_.WriteFlag(key.descending);
  });
}

void SchemaWriter::WriteSystem(const System& system) {
  out_.WriteText(system.name);
  out_.WriteFlag(system.enabled);
  out_.WriteU64(system.every);
  out_.WriteText(system.when_sql);
  out_.WriteFlag(system.host != nullptr);
  WriteTexts(system.body_sql);
}

}  // namespace entable::internal
