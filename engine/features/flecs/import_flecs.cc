// IMPORT FLECS. Rows go in as COPY's do, so a component that exists keeps its defaults and checks.
#include <map>
#include <numeric>
#include <utility>

#include "common/interrupt.h"
#include "common/platform/files.h"
#include "common/strings.h"
#include "engine/features/features.h"
#include "engine/features/flecs/dump.h"
#include "engine/features/flecs/tables.h"
#include "engine/session/session.h"
#include "engine/session/statements/statements.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

// Some rows of one table.
struct FlecsRows {
  const FlecsTable* table = nullptr;
  std::vector<std::uint32_t> rows;
};

// Entities that have the same components, and so get them in one move.
struct FlecsArchetype {
  Array<Entity> ids;
  std::vector<FlecsRows> parts;
};

std::vector<FlecsArchetype> GroupFlecsEntities(std::span<const FlecsTable> tables,
                                               std::span<const Entity> ids) {
  std::vector<std::vector<std::uint32_t>> tables_of(ids.size());
  for (std::uint32_t table = 0; table < tables.size(); ++table) {
    if (tables[table].schema.kind == ComponentKind::kRelation) continue;
    for (const std::uint32_t owner : tables[table].owners) tables_of[owner].push_back(table);
  }
  std::vector<FlecsArchetype> archetypes;
  std::map<std::vector<std::uint32_t>, std::size_t> positions;
  std::vector<std::uint32_t> next_row(tables.size());
  for (std::size_t owner = 0; owner < ids.size(); ++owner) {
    if (owner % kBatchRows == 0) CheckInterrupt();
    const std::vector<std::uint32_t>& own = tables_of[owner];
    const auto [position, is_new] = positions.try_emplace(own, archetypes.size());
    if (is_new) archetypes.push_back({.parts = std::vector<FlecsRows>(own.size())});
    FlecsArchetype& archetype = archetypes[position->second];
    archetype.ids.push_back(ids[owner]);
    for (std::size_t i = 0; i < own.size(); ++i) {
      archetype.parts[i].table = &tables[own[i]];
      archetype.parts[i].rows.push_back(next_row[own[i]]++);
    }
  }
  return archetypes;
}

// The names of `columns` are as SQL writes them.
void CopyFlecsRows(const Request& request, std::string_view target, std::vector<Column> columns,
                   Rows rows) {
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(column.name);
  std::vector<std::size_t> feeds(columns.size());
  std::iota(feeds.begin(), feeds.end(), 0);
  const std::string sql = Concat("COPY ", target, " (", JoinStrings(names, ", "), ") FROM ''");
  try {
    const ParsedStatement copy = ScriptReader(sql).Next().value();
    const auto table =
        MakeHeldTable("the file", std::move(columns), std::make_shared<Rows>(std::move(rows)));
    request.Run(
        BindCopyFrom(request.Binding(), copy, std::get<ast::CopyFrom>(copy->node), table, feeds));
  } catch (Failure& failure) {
    failure.span = {};  // it is in text that the user never saw
    throw;
  }
}

void AttachFlecsComponents(const Request& request, const FlecsArchetype& archetype) {
  std::vector<std::string> components;
  std::vector<Column> columns = {{"entity", Type::entity}};
  Rows rows;
  rows.size = archetype.ids.size();
  rows.columns.emplace_back(Type::entity)
      .Append(Vector{archetype.ids.data(), nullptr, Type::entity}, rows.size);
  for (const FlecsRows& part : archetype.parts) {
    components.push_back(quote_name(part.table->schema.name));
    for (std::size_t i = 0; i < part.table->columns.size(); ++i) {
      const Field& field = part.table->schema.fields[i];
      columns.push_back({Concat(components.back(), '.', quote_name(field.name)), field.type});
      rows.columns.emplace_back(field.type).Append(part.table->columns[i].view(), part.rows);
    }
  }
  CopyFlecsRows(request, Concat('{', JoinStrings(components, ", "), '}'), std::move(columns),
                std::move(rows));
}

void InsertFlecsLinks(const Request& request, FlecsTable& table) {
  std::vector<Column> columns;
  for (const Field& field : table.schema.fields) {
    columns.push_back({quote_name(field.name), field.type});
  }
  Rows rows;
  rows.size = table.owners.size();
  rows.columns = std::move(table.columns);
  CopyFlecsRows(request, quote_name(table.schema.name), std::move(columns), std::move(rows));
}

void CreateIfAbsent(Session& session, Component schema) {
  if (session.catalog().HasName(schema.name)) return;
  if (schema.kind == ComponentKind::kRelation || session.tuning().sparse_by_default) {
    schema.storage = StorageKind::kSparse;
  }
  session.store().CreateComponent(std::move(schema));
}

ResultPtr ImportFlecsFile(const Request& request, const std::string& path) {
  Session& session = request.session;
  SourceText source(path, ReadWholeFile(path, SourceText::kPadding), std::nullopt);
  const FlecsDump dump(source, ReadingProgress(session, path));
  Array<Entity> ids;
  ids.resize(dump.entities().size());
  ChangePlan spawn(session.state(), {ChangePlan::Kind::kInsert});
  WriteTransaction transaction(session.store());
  transaction.Insert(spawn, {}, ids);
  transaction.Commit();

  std::vector<FlecsTable> tables = MakeFlecsTables(source, dump, session.catalog(), ids);
  for (const FlecsTable& table : tables) CreateIfAbsent(session, table.schema);
  auto result = std::make_shared<ResultData>();
  const std::string activity = Concat("importing ", path);
  for (const FlecsArchetype& archetype : GroupFlecsEntities(tables, ids)) {
    session.ReportProgress({activity, result->changed, ids.size()});
    AttachFlecsComponents(request, archetype);
    result->changed += archetype.ids.size();
  }
  for (FlecsTable& table : tables) {
    if (table.schema.kind == ComponentKind::kRelation) InsertFlecsLinks(request, table);
  }
  result->warnings = source.TakeWarnings();
  return result;
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::ImportFlecs& import) {
  const std::string path = request.FilePath(*import.path);
  return At(import.path->span, [&] {
    return Atomically(request.session.store(), [&] { return ImportFlecsFile(request, path); });
  });
}

}  // namespace entable::internal
