// The schema that a C++ struct stands for: its leaves, the types that they need, and the CHECKs
// that hold an integer to the range of its member.
//
// A struct and a component go together by the names and types of their leaves alone. So the name of
// a composite or an enum is only for people, and takes a number if another type has it.
#ifndef ENTABLE_ENGINE_API_TYPED_STRUCT_SCHEMA_H_
#define ENTABLE_ENGINE_API_TYPED_STRUCT_SCHEMA_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "entable/detail/calls.h"
#include "storage/schema/catalog.h"

namespace entable::internal {

class Session;

struct StructLeaf {
  // Whether the member can stand for `field`, whose enum may have further labels.
  bool Fits(const Field& field) const;
  // "INT" or "an enum (idle, hunt)".
  std::string TypeName() const;

  std::string path;
  detail::FieldType member;
  std::vector<std::string> labels;
};

// The names in "x, y".
std::vector<std::string> SplitNames(std::string_view names);
std::string_view ComponentNameOf(const detail::ComponentType& type);
// With its namespaces.
std::string_view FullNameOf(const detail::ComponentType& type);
ComponentKind KindOf(const detail::ComponentType& type);
std::vector<StructLeaf> LeavesOf(const detail::ComponentType& type);
// For each leaf, its value in a struct that is made with no arguments; empty for NULL.
std::vector<std::string> DefaultsOf(const detail::ComponentType& type);
std::string RangeCheckSql(std::string_view path, detail::Bounds bounds);

// Finds or creates the type of a member. With `stored`, the type that its field has so far, it is a
// migration: the members that only that has are kept, and an enum may gain labels. Adds to `done`.
DeclaredType EnsureType(Session& session, const detail::Shape& shape,
                        const std::optional<DeclaredType>& stored, std::vector<std::string>& done);

// If it throws, some types may have been created.
void CreateComponentFor(Session& session, const detail::ComponentType& type, bool migrates,
                        std::vector<std::string>& done);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_STRUCT_SCHEMA_H_
