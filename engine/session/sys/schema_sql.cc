#include "engine/session/sys/schema_sql.h"

#include <algorithm>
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

std::string PathSql(const Field& field) {
  return field.composite.empty() ? quote_name(field.name) : QuotePath(field.name);
}

std::string DefaultSql(std::span<const Field> leaves) {
  std::vector<std::string> values;
  for (const Field& leaf : leaves)
    values.push_back(leaf.default_sql.empty() ? "NULL" : leaf.default_sql);
  if (std::ranges::all_of(leaves, &std::string::empty, &Field::default_sql)) return "";
  return values.size() == 1 ? " DEFAULT " + values[0] : " DEFAULT" + InParentheses(values);
}

// `leaves` are those of a composite, or one field.
std::string FieldSql(std::span<const Field> leaves) {
  static constexpr auto kRules = std::to_array<std::string_view>(
      {"", " ON DELETE SET NULL", " ON DELETE CASCADE", " ON DELETE RESTRICT"});
  const Field& first = leaves[0];
  const bool is_composite = !first.composite.empty();
  return Concat(quote_name(is_composite ? PathHead(first.name) : first.name), ' ',
                TypeSql(TypeOfWhole(first)),
                std::ranges::all_of(leaves, &Field::not_null) ? " NOT NULL" : "",
                DefaultSql(leaves), kRules[static_cast<std::size_t>(first.on_delete)]);
}

// A composite of which only some leaves are NOT NULL takes further statements.
std::string RequiredLeavesSql(const Component& component) {
  std::string sql;
  for (std::uint32_t i = 0; i < component.fields.size(); i = WholeField(component, i).end()) {
    const auto leaves = std::span(component.fields).subspan(i, WholeField(component, i).count);
    if (std::ranges::all_of(leaves, &Field::not_null)) continue;
    for (const Field& leaf : leaves) {
      if (!leaf.not_null) continue;
      sql += Concat("; ALTER COMPONENT ", quote_name(component.name), " ALTER COLUMN ",
                    PathSql(leaf), " SET NOT NULL");
    }
  }
  return sql;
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

std::string FunctionSql(const Function& function) {
  std::vector<std::string> parameters;
  for (const auto& [name, type] : function.parameters) {
    parameters.push_back(Concat(quote_name(name), type.empty() ? "" : " " + TypeSql(type)));
  }
  return Concat("CREATE FUNCTION ", quote_name(function.name), '(', JoinStrings(parameters, ", "),
                ") AS ", function.body_sql);
}

std::string DefinitionSql(const Catalog& catalog, const Dependent& thing) {
  const std::string& name = thing.name;
  if (thing.kind == ast::ObjectKind::kFunction) return FunctionSql(*catalog.FindFunction(name));
  if (thing.kind == ast::ObjectKind::kView) return ViewSql(*catalog.FindView(name));
  if (const Component* component = catalog.FindComponent(name))
    return CreateComponentSql(catalog, *component) + RequiredLeavesSql(*component);
  return Concat("CREATE BUNDLE ", quote_name(name), " AS ", catalog.FindBundle(name)->pattern_sql);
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

std::string TypeSql(const DeclaredType& type) {
  return type.user_type.empty() ? std::string(to_string(type.type)) : quote_name(type.user_type);
}

std::string CreateTypeSql(const UserType& type) {
  std::vector<std::string> items;
  for (const std::string& label : type.labels) items.push_back(Quote(label, '\''));
  for (const TypeMember& member : type.members)
    items.push_back(Concat(quote_name(member.name), ' ', TypeSql(member.type)));
  return Concat("CREATE TYPE ", quote_name(type.name), type.is_enum() ? " AS ENUM (" : " AS (",
                JoinStrings(items, ", "), ')');
}

std::string CreateComponentSql(const Catalog& catalog, const Component& component) {
  const bool relation = component.kind == ComponentKind::kRelation;
  std::vector<std::string> items;
  for (std::uint32_t i = relation ? kTargetField + 1 : 0; i < component.fields.size();) {
    const FieldRange range = WholeField(component, i);
    items.push_back(FieldSql(std::span(component.fields).subspan(i, range.count)));
    i = range.end();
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

std::vector<Definition> SchemaSql(const Session& session) {
  const Catalog& catalog = session.catalog();
  std::vector<Definition> definitions;
  for (const UserTypePtr& type : catalog.types())
    definitions.push_back({ast::ObjectKind::kType, type->name, CreateTypeSql(*type)});
  const std::vector<Dependent> order = CreationOrder(session);
  const auto define = [&](const Dependent& thing) {
    definitions.push_back({thing.kind, thing.name, DefinitionSql(catalog, thing)});
  };
  const auto after_tables = std::find_if(order.rbegin(), order.rend(), [](const Dependent& thing) {
                              return thing.kind <= ast::ObjectKind::kBundle;
                            }).base();
  std::for_each(order.begin(), after_tables, define);
  for (const IndexSchema* index : catalog.indexes()) {
    if (index->origin != IndexSchema::Origin::kCreateIndex) continue;
    definitions.push_back({ast::ObjectKind::kIndex, index->name, IndexSql(catalog, *index)});
  }
  std::for_each(after_tables, order.end(), define);
  for (const System* system : catalog.systems()) {
    if (system->host == nullptr)
      definitions.push_back({ast::ObjectKind::kSystem, system->name, SystemSql(*system)});
  }
  return definitions;
}

std::string KeysSql(const Catalog& catalog, const IndexSchema& index) {
  std::vector<std::string> keys;
  for (const IndexKey& key : index.keys) {
    keys.push_back(Concat(PathSql(catalog.field({index.component, key.field})),
                          key.descending ? " DESC" : ""));
  }
  return JoinStrings(keys, ", ");
}

}  // namespace entable::internal
