// Enums and composites, and the fields that are declared with them.
//
// Invariants:
//  1. A type never changes, but an enum may be replaced by one with further labels at the end.
//  2. The leaves of a composite field lie side by side, and are those that LeavesOf gives.
//  3. A leaf's name is that of its field and those of the members on the way, with dots between
//     them. None of these holds a dot itself.
#ifndef ENTABLE_STORAGE_SCHEMA_USER_TYPES_H_
#define ENTABLE_STORAGE_SCHEMA_USER_TYPES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/schema/catalog.h"
#include "storage/schema/schema.h"

namespace entable::internal {

struct FieldRange {
  std::uint32_t end() const { return first + count; }
  bool Contains(std::uint32_t position) const { return first <= position && position < end(); }

  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

// For a composite field or a member.
void RequireMemberName(std::string_view name);
// "pos" of "pos.x".
inline std::string_view PathHead(std::string_view path) { return path.substr(0, path.find('.')); }
// Whether `name` begins with `path` and a dot.
bool IsBelowPath(std::string_view name, std::string_view path);

// The field of this name, or else the leaves below it. Empty if there is neither.
FieldRange FindFields(const Component& component, std::string_view name);
// The same, but fields that merely have dots in their names are not leaves.
FieldRange FindDeclaredFields(const Component& component, std::string_view name);
// The field itself, or all the leaves of its composite.
FieldRange WholeField(const Component& component, std::uint32_t position);
// One field, unless the type is a composite. The type must exist.
std::vector<Field> LeavesOf(const Catalog& catalog, std::string_view name,
                            const DeclaredType& type);
// For the leaves of composites that lack others, or whose type is not known: makes each run of them
// a composite of the first type that fits it, or else plain fields.
void MatchComposites(const Catalog& catalog, std::vector<Field>& fields);
// Whether the component's fields keep invariant 2.
bool HasWholeComposites(const Catalog& catalog, const Component& component);

// For a leaf, that of its composite.
DeclaredType TypeOfWhole(const Field& field);
// "FLOAT" or "Mood", also for a leaf.
std::string TypeNameOf(const Field& field);
std::optional<std::int32_t> FindLabel(const UserType& enumeration, std::string_view label);
// Whether each code of `a` has the same label in `b`.
bool IsPrefixOf(const UserType& a, const UserType& b);
// A cell of `field` for a message, with an enum's label.
std::string DescribeCell(const Field& field, const Value& value);

// For the catalogue.

// nullptr unless `name` is VEC2, VEC3 or VEC4.
UserTypePtr BuiltinVectorType(std::string_view name);
// Checks the type, and fills in what is derived.
UserTypePtr CompleteType(const Catalog& catalog, UserType type);
void RequireUnusedType(const Catalog& catalog, const UserType& type);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_SCHEMA_USER_TYPES_H_
