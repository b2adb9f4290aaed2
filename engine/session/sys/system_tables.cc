#include "engine/session/sys/system_tables.h"

#include <chrono>
#include <set>
#include <string>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/sys/schema_sql.h"
#include "engine/session/systems/system_access.h"
#include "engine/session/systems/system_matches.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

std::string SetOfComponents(const Catalog& catalog, std::span<const ComponentId> components,
                            std::span<const LinkKey> links = {}) {
  std::vector<std::string> names;
  for (const ComponentId id : components) names.push_back(quote_name(catalog.component(id).name));
  for (const LinkKey& link : links) {
    names.push_back(Concat(quote_name(catalog.component(link.relation).name), '(',
                           to_string(link.target), ')'));
  }
  return Concat('{', JoinStrings(names, ", "), '}');
}

Value TextOrNull(std::string_view text) { return text.empty() ? Value() : Value(text); }

void ListArchetypes(const Session& /*session*/, const State& state, AddRow add) {
  for (std::uint32_t id = 0; id < state.archetypes().size(); ++id) {
    const Archetype& archetype = state.archetype(ArchetypeId{id});
    add({id, SetOfComponents(state.catalog(), archetype.components(), archetype.links()),
         archetype.table().size(), archetype.bytes()});
  }
}

void ListCaches(const Session& session, const State& /*state*/, AddRow add) {
  std::size_t matches = 0;
  std::size_t match_bytes = 0;
  for (const PlanCache::Entry& entry : session.plans().entries()) {
    matches += entry.value->match_count();
    match_bytes += entry.value->match_bytes();
  }
  const auto list = [&](std::string_view name, std::size_t entries, std::size_t bytes,
                        CacheCounts counts) {
    add({name, entries, bytes, counts.hits, counts.misses});
  };
  const ResultCache& results = session.results();
  list("plans", session.plans().entries().size(), session.plans().bytes(), session.plans().counts);
  list("matches", matches, match_bytes, session.match_counts());
  list("results", results.size(), results.bytes(), results.counts);
  list("partials", results.partial_count(), results.partial_bytes(), results.partial_counts);
}

void ListComponents(const Session& /*session*/, const State& state, AddRow add) {
  for (const Component* component : state.catalog().components()) {
    const Value storage = component->storage == StorageKind::kSparse ? "sparse" : "archetype";
    add({component->name, KindName(*component),
         component->kind == ComponentKind::kSingleton ? Value() : storage, component->tracked,
         component->fields.size(), state.RowCount(component->id)});
  }
}

void ListEdges(const Session& /*session*/, const State& state, AddRow add) {
  for (const ArchetypeEdge& edge : state.archetypes().Edges()) {
    const auto list = [&](std::string_view change, std::span<const ComponentId> components) {
      if (components.empty()) return;
      add({ToIndex(edge.from), ToIndex(edge.to), change,
           SetOfComponents(state.catalog(), components)});
    };
    list("add", edge.add);
    list("remove", edge.remove);
  }
}

Value NameOfRule(DeleteRule rule) {
  if (rule == DeleteRule::kKeep) return {};
  return rule == DeleteRule::kCascade   ? "cascade"
         : rule == DeleteRule::kSetNull ? "set null"
                                        : "restrict";
}

void ListFields(const Session& /*session*/, const State& state, AddRow add) {
  for (const Component* component : state.catalog().components()) {
    std::int64_t position = 0;
    for (const Field& field : component->fields) {
      add({component->name, field.name, TypeNameOf(field), field.not_null,
           TextOrNull(field.default_sql), ++position, NameOfRule(field.on_delete)});
    }
  }
}

void ListFunctions(const Session& session, const State& /*state*/, AddRow add) {
  for (const FunctionListing& function : session.functions().List()) {
    add({function.name, function.kind, function.signature, function.help});
  }
}

void ListIndexes(const Session& /*session*/, const State& state, AddRow add) {
  for (const IndexSchema* index : state.catalog().indexes()) {
    add({index->name, state.catalog().component(index->component).name,
         KeysSql(state.catalog(), *index), index->unique});
  }
}

void ListLabels(const Session& /*session*/, const State& state, AddRow add) {
  for (const UserTypePtr& type : state.catalog().types()) {
    std::int64_t position = 0;
    for (const std::string& label : type->labels) add({type->name, label, position++});
  }
}

void ListSchema(const Session& session, const State& /*state*/, AddRow add) {
  for (const Definition& definition : SchemaSql(session)) {
    add({definition.name, KindName(definition.kind), definition.sql});
  }
}

void ListSettings(const Session& session, const State& /*state*/, AddRow add) {
  for (const SettingInfo& setting : AllSettings())
    add({setting.name, setting.get(session), setting.help});
}

void ListSnapshots(const Session& session, const State& /*state*/, AddRow add) {
  for (const auto& [key, snapshot] : session.timeline().snapshots()) {
    add({snapshot.name, snapshot.state->counters().tick, snapshot.state->entity_count()});
  }
  for (const Timeline::Moment& moment : session.timeline().ticks()) {
    add({Value(), moment->counters().tick, moment->entity_count()});
  }
}

void ListSystemOverlaps(const Session& session, const State& state, AddRow add) {
  for (const Overlap& overlap : FindOverlaps(session.Binding(), state)) {
    add({overlap.first, overlap.second, overlap.entities,
         SetOfComponents(state.catalog(), overlap.both_write)});
  }
}

void ListSystems(const Session& session, const State& state, AddRow add) {
  const auto names = [&](const std::set<ComponentId>& ids) {
    return SetOfComponents(state.catalog(), std::vector(ids.begin(), ids.end()));
  };
  std::int64_t position = 0;
  for (const System* system : state.catalog().systems()) {
    const SystemAccess access = AccessOf(session.Binding(), *system);
    const SystemStatistics statistics = session.systems().StatisticsOf(system->name);
    add({system->name, ++position, system->enabled, system->every, TextOrNull(system->when_sql),
         names(access.reads), names(access.writes), statistics.runs, statistics.rows,
         std::chrono::duration<double, std::milli>(statistics.time).count()});
  }
}

}  // namespace

const std::vector<SystemTableInfo>& SystemTables() {
  const auto text = [](const char* name) { return Column{name, Type::text}; };
  const auto number = [](const char* name) { return Column{name, Type::int64}; };
  const auto flag = [](const char* name) { return Column{name, Type::boolean}; };
  static const auto* const tables = new std::vector<SystemTableInfo>{
      {"archetypes",
       {number("id"), text("components"), number("entities"), number("bytes")},
       ListArchetypes},
      {"caches",
       {text("cache"), number("entries"), number("bytes"), number("hits"), number("misses")},
       ListCaches},
      {"components",
       {text("name"), text("kind"), text("storage"), flag("tracked"), number("fields"),
        number("entities")},
       ListComponents},
      {"edges",
       {number("source"), number("target"), text("change"), text("components")},
       ListEdges},
      {"fields",
       {text("component"), text("name"), text("type"), flag("not_null"), text("default_value"),
        number("position"), text("on_delete")},
       ListFields},
      {"functions", {text("name"), text("kind"), text("signature"), text("help")}, ListFunctions},
      {"indexes",
       {text("name"), text("component"), text("fields"), flag("is_unique")},
       ListIndexes},
      {"labels", {text("type"), text("label"), number("position")}, ListLabels},
      {"schema", {text("name"), text("kind"), text("sql")}, ListSchema},
      {"settings", {text("name"), text("value"), text("help")}, ListSettings},
      {"snapshots", {text("name"), number("tick"), number("entities")}, ListSnapshots},
      {"system_overlaps",
       {text("system"), text("other"), number("entities"), text("both_write")},
       ListSystemOverlaps},
      {"systems",
       {text("name"),
        number("position"),
        flag("enabled"),
        number("every"),
        text("condition"),
        text("reads"),
        text("writes"),
        number("runs"),
        number("rows"),
        {"time", Type::float64}},
       ListSystems},
  };
  return *tables;
}

}  // namespace entable::internal
