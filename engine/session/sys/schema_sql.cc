#include "engine/session/sys/schema_sql.h"

#include <array>
#include <span>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/creation_order.h"
#include "engine/session/statements/definitions.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

std::string InParentheses(std::span<const std::string> items) {
  return items.empty() ? "" : Concat(" (", JoinStrings(items, ", "), ')');
}

std::string FieldSql(const Field& field) {
  static constexpr auto kRules = std::to_array<std::string_view>(
      {"", " ON DELETE SET NULL", " ON DELETE CASCADE", " ON DELETE RESTRICT"});
  return Concat(quote_name(field.name), ' ', to_string(field.type),
                field.not_null ? " NOT NULL" : "", field.default_sql.empty() ? "" : " DEFAULT ",
                field.default_sql, kRules[static_cast<std::size_t>(field.on_delete)]);
}

std::string ComponentSql(const Catalog& catalog, const Component& component) {
  const bool relation = component.kind == ComponentKind::kRelation;
  std::vector<std::string> items;
  for (const Field& field : std::span(component.fields).subspan(relation ? kTargetField + 1 : 0)) {
    items.push_back(FieldSql(field));
  }
  for (const IndexId id : catalog.IndexesOf(component.id)) {
    const IndexSchema& index = catalog.index(id);
    const bool primary = index.origin == IndexSchema::Origin::kPrimaryKey;
    if (!primary && index.origin != IndexSchema::Origin::kUnique) continue;
    const bool is_named = index.name != UsualName(component, index);
    items.push_back(Concat(is_named ? Concat("CONSTRAINT ", quote_name(index.name), ' ') : "",
                           primary ? "PRIMARY KEY (" : "UNIQUE (", KeysSql(catalog, index), ')'));
  }
  for (const std::string& check : component.checks_sql)
    items.push_back(Concat("CHECK (", check, ')'));

  const std::string definition = Concat(quote_name(component.name), InParentheses(items));
  const bool sparse = component.storage == StorageKind::kSparse;
  if (component.kind == ComponentKind::kSingleton) return Concat("CREATE SINGLETON ", definition);
  if (relation) return Concat("CREATE RELATION ", definition, sparse ? "" : " STORAGE ARCHETYPE");
  return Concat("CREATE COMPONENT ", definition, sparse ? " STORAGE SPARSE" : "",
                component.tracked ? " TRACKED" : "");
}

std::string IndexSql(const Catalog& catalog, const IndexSchema& index) {
  return Concat(index.unique ? "CREATE UNIQUE INDEX " : "CREATE INDEX ", quote_name(index.name),
                " ON ", quote_name(catalog.component(index.component).name), " (",
                KeysSql(catalog, index), ')');
}

std::string ViewSql(const View& view) {
  std::vector<std::string> columns;
  for (const std::string& column : view.column_names) columns.push_back(quote_name(column));
  return Concat("CREATE VIEW ", quote_name(view.name), InParentheses(columns), " AS ",
                view.query_sql);
}

// One that is disabled takes a second statement.
std::string SystemSql(const System& system) {
  const std::string name = quote_name(system.name);
  const std::string body = JoinStrings(system.body_sql, "; ");
  return Concat("CREATE SYSTEM ", name,
                system.every == 1 ? "" : Concat(" EVERY ", system.every, " TICKS"),
                system.when_sql.empty() ? "" : " WHEN ", system.when_sql, " AS ",
                system.body_sql.size() == 1 ? body : Concat("BEGIN ATOMIC ", body, "; END"),
                system.enabled ? "" : Concat("; ALTER SYSTEM ", name, " DISABLE"));
}

}  // namespace

std::vector<Definition> SchemaSql(const Session& session) {
  const Catalog& catalog = session.catalog();
  std::vector<Definition> definitions;
  for (const std::string& name : CreationOrder(session)) {
    if (const Component* component = catalog.FindComponent(name)) {
      definitions.push_back({KindOf(*component), name, ComponentSql(catalog, *component)});
    } else {
      definitions.push_back({ast::ObjectKind::kBundle, name,
                             Concat("CREATE BUNDLE ", quote_name(name), " AS ",
                                    catalog.FindBundle(name)->pattern_sql)});
    }
  }
  for (const IndexSchema* index : catalog.indexes()) {
    if (index->origin != IndexSchema::Origin::kCreateIndex) continue;
    definitions.push_back({ast::ObjectKind::kIndex, index->name, IndexSql(catalog, *index)});
  }
  for (const View* view : catalog.views())
    definitions.push_back({ast::ObjectKind::kView, view->name, ViewSql(*view)});
  for (const System* system : catalog.systems()) {
    if (system->host == nullptr)
      definitions.push_back({ast::ObjectKind::kSystem, system->name, SystemSql(*system)});
  }
  return definitions;
}

std::string KeysSql(const Catalog& catalog, const IndexSchema& index) {
  std::vector<std::string> keys;
  for (const IndexKey& key : index.keys) {
    keys.push_back(Concat(quote_name(catalog.field({index.component, key.field}).name),
                          key.descending ? " DESC" : ""));
  }
  return JoinStrings(keys, ", ");
}

}  // namespace entable::internal
