#include "planner/bind/conflicts.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/strings.h"
#include "planner/bind/expressions.h"
#include "planner/bind/rows.h"
#include "planner/bind/writes.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

std::vector<IndexId> UniqueIndexes(const Catalog& catalog, const Members& members) {
  std::vector<IndexId> indexes;
  for (const Member& member : members) {
    for (const IndexId id : catalog.IndexesOf(member.component->id)) {
      if (catalog.index(id).unique) indexes.push_back(id);
    }
  }
  return indexes;
}

bool IsKeyedBy(const Catalog& catalog, const IndexSchema& index, ast::List<ast::Name> names) {
  std::set<std::uint32_t> named;
  for (const ast::Name& name : names) {
    const FieldRange range = FindFields(catalog.component(index.component), name.text);
    if (range.count == 0) return false;
    for (std::uint32_t i = range.first; i < range.end(); ++i) named.insert(i);
  }
  return index.keys.size() == named.size() &&
         std::ranges::all_of(index.keys,
                             [&](const IndexKey& key) { return named.contains(key.field); });
}

std::string ListKeys(const Catalog& catalog, const OnConflict& possible) {
  std::vector<std::string> keys;
  if (possible.on_entity) keys.emplace_back("(entity)");
  for (const IndexId id : possible.indexes) {
    const IndexSchema& index = catalog.index(id);
    std::vector<std::string> fields;
    for (const IndexKey& key : index.keys) {
      fields.push_back(catalog.field({index.component, key.field}).name);
    }
    keys.push_back(Concat("(", JoinStrings(fields, ", "), ")"));
  }
  return keys.empty() ? "there is no unique key here" : Concat("the keys are ", ListNames(keys));
}

OnConflict ChooseKeys(const Catalog& catalog, const ast::OnConflict& clause, const Members& members,
                      const Write& write) {
  OnConflict possible = {UniqueIndexes(catalog, members), write.id != nullptr};
  const ast::List<ast::Name> names = clause.fields;
  if (names.empty()) {
    if (clause.set.empty() || possible.indexes.size() + (possible.on_entity ? 1 : 0) == 1) {
      return possible;
    }
    Fail(ErrorCode::invalid_statement, "DO UPDATE needs one key, as in ON CONFLICT (field)",
         clause.span, ListKeys(catalog, possible));
  }
  if (possible.on_entity && names.size() == 1 && SameName(names[0].text, kEntityName)) {
    return {.on_entity = true};
  }
  OnConflict chosen;
  for (const IndexId id : possible.indexes) {
    const IndexSchema& index = catalog.index(id);
    if (!IsKeyedBy(catalog, index, names)) continue;
    if (chosen.indexes.empty()) {
      chosen.indexes.push_back(id);
    } else if (catalog.index(chosen.indexes[0]).component != index.component) {
      Fail(ErrorCode::ambiguous_name, "several of these components have such a key", names[0].span);
    }
  }
  if (chosen.indexes.empty()) {
    Fail(ErrorCode::invalid_statement, "ON CONFLICT names no unique key",
         {names[0].span.begin, names.back().span.end}, ListKeys(catalog, possible));
  }
  return chosen;
}

// One column for each assignment. A field that `excluded` shows gets an assignment if it has none.
std::vector<ColumnId> ProposedColumns(Binding& binding, std::span<const ScanColumn> read,
                                      Write& write) {
  for (const ScanColumn& column : read) {
    if (column.kind == ScanColumn::Kind::kField && !IsAssigned(write.assignments, column.field)) {
      write.assignments.push_back(
          {column.field, MakeConstant({}, binding.TypeOf(column.id)), true});
    }
  }
  const std::vector<FetchedField> fields = FieldsAmong(read);
  std::vector<ColumnId> proposed;
  for (const Assignment& assignment : write.assignments) {
    const auto found = std::ranges::find(fields, assignment.field, &FetchedField::field);
    proposed.push_back(
        found != fields.end() ? found->id : binding.AddColumn("excluded", assignment.value->type));
  }
  return proposed;
}

}  // namespace

void BindOnConflict(Scope& scope, const ast::OnConflict& clause, const Members& members,
                    Write& write) {
  Binding& binding = scope.binding;
  OnConflict& conflict =
      write.on_conflict.emplace(ChooseKeys(binding.catalog(), clause, members, write));
  if (clause.set.empty()) return;

  std::vector<ScanColumn> existing;
  Source& target = *scope.sources[0];
  ShowMembers(target, members, existing);
  std::vector<ScanColumn> proposed;
  Source& excluded = scope.AddSource();
  excluded = {.name = "excluded", .has_alias = true, .qualified_only = true, .in_star = false};
  ShowMembers(excluded, members, proposed);
  conflict.existing_id = ReadId(scope, target, clause.span)->column;
  if (conflict.on_entity) excluded.columns.push_back({kEntityName, conflict.existing_id});

  scope.clause = {"DO UPDATE"};
  for (const ast::Assignment& assignment : clause.set) {
    AssignValue(scope, conflict.assignments,
                ResolveWrittenField(binding, members, assignment.target, target.name),
                *assignment.value, assignment.target.span);
  }
  RefuseShared(scope.shared, "DO UPDATE");
  conflict.where = BindCondition(scope, clause.where, {"WHERE"});
  conflict.existing = FieldsAmong(existing);
  conflict.proposed = ProposedColumns(binding, proposed, write);
  target.scanned = nullptr;
  scope.sources.pop_back();
}

}  // namespace entable::internal::binder
