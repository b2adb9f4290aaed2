#include "storage/write/violations.h"

#include <utility>
#include <vector>

#include "common/cell_text.h"
#include "common/failure.h"
#include "common/strings.h"
#include "storage/schema/user_types.h"
#include "storage/state/slot_set.h"

namespace entable::internal {
namespace {

// The ids of links and singletons mean nothing to a user.
std::string DescribeHolder(const Component& component, Entity id) {
  if (component.kind == ComponentKind::kComponent) return Concat("entity ", to_string(id));
  return component.kind == ComponentKind::kRelation ? "a link" : "its row";
}

}  // namespace

std::string QualifiedName(const Catalog& catalog, FieldId field) {
  return Concat(catalog.component(field.component).name, '.', catalog.field(field).name);
}

void FailNotNull(const Catalog& catalog, FieldId field, Entity id, std::optional<std::size_t> row) {
  FailAtRow(ErrorCode::constraint,
            Concat(QualifiedName(catalog, field), " is NOT NULL, but ",
                   DescribeHolder(catalog.component(field.component), id), " would hold NULL"),
            row);
}

void FailWrongType(const Catalog& catalog, FieldId field, Type given) {
  Fail(ErrorCode::type_mismatch,
       Concat(QualifiedName(catalog, field), " is ", to_string(catalog.field(field).type), ", not ",
              to_string(given)));
}

void FailNotUnique(const State& state, const IndexSchema& index, Entity first, Entity second,
                   std::optional<std::size_t> row) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const IndexKey& key : index.keys) {
    const FieldId field{index.component, key.field};
    names.push_back(QualifiedName(state.catalog(), field));
    values.push_back(DescribeCell(state.catalog().field(field), state.ValueOf(first, field)));
  }
  const auto tuple = [](const std::vector<std::string>& items) {
    return items.size() == 1 ? items[0] : Concat('(', JoinStrings(items, ", "), ')');
  };
  const std::string holders =
      state.catalog().component(index.component).kind == ComponentKind::kRelation
          ? "two links"
          : Concat("entities ", to_string(first), " and ", to_string(second));
  FailAtRow(ErrorCode::constraint,
            Concat(tuple(names), " is UNIQUE, but ", holders, " would both hold ", tuple(values)),
            row);
}

void FailRestricted(const State& state, FieldId field, Entity referrer) {
  const Catalog& catalog = state.catalog();
  Fail(ErrorCode::constraint,
       Concat("cannot destroy entity ", to_string(state.ValueOf(referrer, field)), ": ",
              QualifiedName(catalog, field), " is ON DELETE RESTRICT, and ",
              DescribeHolder(catalog.component(field.component), referrer), " refers to it"),
       {}, "change or delete what refers to it first");
}

void FailDeadId(Entity id, std::size_t row) {
  FailAtRow(ErrorCode::dead_entity, Concat("entity ", to_string(id), " is not alive"), row);
}

void FailDeadEnd(const Catalog& catalog, FieldId end, Entity id, std::size_t row) {
  FailAtRow(ErrorCode::dead_entity,
            Concat(QualifiedName(catalog, end), " must be a living entity, but ", to_string(id),
                   " is not alive"),
            row);
}

void RequireDistinctLiving(const Directory& directory, std::span<const Entity> ids) {
  // Ids that ascend are distinct, and a scan often gives such.
  std::size_t ascending = 0;
  for (Entity last; ascending < ids.size() && last < ids[ascending]; last = ids[ascending++]) {
    if (!directory.Locate(ids[ascending]).alive()) FailDeadId(ids[ascending], ascending);
  }
  if (ascending == ids.size()) return;
  SlotSet seen(directory);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i + Directory::kFetchAhead < ids.size())
      directory.Prefetch(ids[i + Directory::kFetchAhead]);
    if (!directory.Locate(ids[i]).alive()) FailDeadId(ids[i], i);
    if (!seen.Insert(ids[i])) {
      FailAtRow(ErrorCode::cardinality,
                Concat("entity ", to_string(ids[i]), " cannot be changed twice at once"), i);
    }
  }
}

}  // namespace entable::internal
