// The things that a catalogue holds. Plain data: SQL in here is text that storage keeps for the
// planner and never reads.
#ifndef ENTABLE_STORAGE_SCHEMA_SCHEMA_H_
#define ENTABLE_STORAGE_SCHEMA_SCHEMA_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "entable/value.h"
#include "storage/schema/ids.h"

namespace entable::internal {

// What becomes of a reference when its target is destroyed.
enum class DeleteRule : std::uint8_t { kKeep, kSetNull, kCascade, kRestrict };

// A built-in type, or else the name of an enum or a composite.
struct DeclaredType {
  bool empty() const { return type == Type::null && user_type.empty(); }

  Type type = Type::null;
  std::string user_type;
};

struct TypeMember {
  std::string name;
  DeclaredType type;
};

// An enum or a composite. See storage/schema/user_types.h.
struct UserType {
  bool is_enum() const { return members.empty(); }

  std::string name;
  std::vector<std::string> labels;
  std::vector<TypeMember> members;

  // The catalogue derives these.
  std::string packed_labels;  // a LabelTable
  std::size_t leaf_count = 1;
  std::size_t depth = 0;
};
using UserTypePtr = std::shared_ptr<const UserType>;

// One column. A composite field is a run of them, its leaves, which are named by their paths:
// pos.x.
struct Field {
  std::string name;
  Type type = Type::null;
  bool not_null = false;
  std::string default_sql;  // empty: NULL
  DeleteRule on_delete = DeleteRule::kKeep;
  // If set, `type` is INT and each cell is the position of its label.
  UserTypePtr enumeration;
  // For a leaf, the type of the whole field.
  std::string composite;
};

enum class ComponentKind : std::uint8_t {
  kComponent,
  // A table of links. Its first two fields are `source` and `target`.
  kRelation,
  // Exactly one row.
  kSingleton,
};

// For a relation, kArchetype gives each target an archetype of its own, and kSparse makes none.
enum class StorageKind : std::uint8_t { kArchetype, kSparse };

// A tracked component has a BIGINT column for each of these after its fields: the time, by
// Counters::clock, when the entity gained it, and when it gained or last changed it; or 0.
enum class ChangeKind : std::uint8_t { kAdded, kChanged };

struct Component {
  // Counted from its first column.
  std::uint32_t StampPosition(ChangeKind change) const {
    return static_cast<std::uint32_t>(fields.size()) + (change == ChangeKind::kAdded ? 0 : 1);
  }
  // Its fields, and its change stamps.
  std::size_t column_count() const { return fields.size() + (tracked ? 2 : 0); }
  Type ColumnType(std::size_t position) const {
    return position < fields.size() ? fields[position].type : Type::int64;
  }

  ComponentId id{};
  std::string name;
  ComponentKind kind = ComponentKind::kComponent;
  StorageKind storage = StorageKind::kArchetype;
  bool tracked = false;
  std::vector<Field> fields;
  std::vector<std::string> checks_sql;  // expressions over the fields
};

struct IndexKey {
  std::uint32_t field = 0;  // a position in the component
  bool descending = false;
};

struct IndexSchema {
  enum class Origin : std::uint8_t {
    kCreateIndex,
    kUnique,
    kPrimaryKey,
    // Made by storage itself, for a relation's two ends or a field with a delete rule.
    kImplicit,
  };

  IndexId id{};
  std::string name;
  ComponentId component{};
  std::vector<IndexKey> keys;
  bool unique = false;
  Origin origin = Origin::kCreateIndex;
};

struct View {
  std::string name;
  std::vector<std::string> column_names;  // may be empty
  std::string query_sql;
};

struct Bundle {
  std::string name;
  std::string pattern_sql;  // such as "{Position, Health(hp = 20)}"
};

struct Function {
  std::string name;
  std::vector<TypeMember> parameters;  // one that takes any type has an empty one
  std::string body_sql;
};

// The engine defines it.
class HostSystem;

struct System {
  SystemId id{};
  std::string name;
  bool enabled = true;
  std::int64_t every = 1;
  std::string when_sql;  // empty: always
  // It runs these statements, or else the host's function.
  std::vector<std::string> body_sql;
  std::shared_ptr<const HostSystem> host;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_SCHEMA_SCHEMA_H_
