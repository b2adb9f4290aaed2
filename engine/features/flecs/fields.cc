#include "engine/features/flecs/fields.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

// A longer array stays one field, as JSON text.
constexpr std::uint64_t kLongestFlattenedArray = 16;

struct FlecsPrimitive {
  std::string_view name;
  Type type;
};

constexpr auto kFlecsPrimitives = std::to_array<FlecsPrimitive>({
    {"bool", Type::boolean},
    {"byte", Type::int32},
    {"i8", Type::int32},
    {"u8", Type::int32},
    {"i16", Type::int32},
    {"u16", Type::int32},
    {"i32", Type::int32},
    {"u32", Type::int64},
    {"i64", Type::int64},
    {"u64", Type::int64},
    {"iptr", Type::int64},
    {"uptr", Type::int64},
    {"f32", Type::float32},
    {"f64", Type::float64},
    {"char", Type::text},
    {"string", Type::text},
    {"id", Type::text},
    {"entity", Type::entity},
});

Type PrimitiveType(std::string_view type) {
  constexpr std::string_view kModule = "flecs.meta.";
  if (!type.starts_with(kModule)) return Type::null;
  const auto* found =
      std::ranges::find(kFlecsPrimitives, type.substr(kModule.size()), &FlecsPrimitive::name);
  return found == kFlecsPrimitives.end() ? Type::null : found->type;
}

}  // namespace

FlecsFields::FlecsFields(const FlecsDump& dump, std::string_view type)
    : dump_(dump), type_(type), nodes_(1) {
  Declare(nodes_[0], type, 0);
}

std::vector<FlecsField> FlecsFields::Take() {
  nodes_[0].field.name = "value";
  std::vector<FlecsField> fields;
  for (Node& node : nodes_) {
    const bool is_leaf = node.children.empty() && &node != &nodes_.front();
    if (is_leaf || !node.field.cells.empty()) fields.push_back(std::move(node.field));
  }
  return fields;
}

FlecsFields::Node& FlecsFields::Child(Node& parent, std::string_view key) {
  if (const auto found = parent.children.find(key); found != parent.children.end()) {
    return *found->second;
  }
  if (nodes_.size() > kMaxColumns) {
    Fail(ErrorCode::limit, Concat(ShowText(type_), " has more than ", kMaxColumns, " members"));
  }
  Node& child = nodes_.emplace_back();
  child.field.name = Concat(parent.field.name, parent.field.name.empty() ? "" : "_", key);
  parent.children.emplace(key, &child);
  return child;
}

void FlecsFields::Declare(Node& node, std::string_view type, int depth) {
  if (depth > kMaxNesting) {
    Fail(ErrorCode::bad_file,
         Concat("the definition of ", ShowText(type_), " contains itself, or nests too deeply"));
  }
  node.field.declared = PrimitiveType(type);
  const FlecsEntry* definition = dump_.FindDefinition(type);
  if (definition == nullptr) return;
  if (definition->ValueOf("flecs.meta.enum")) node.field.declared = Type::text;
  const auto layout = definition->ValueOf("flecs.meta.struct");
  simdjson::dom::array members;
  if (!layout || (*layout)["members"].get(members) != simdjson::SUCCESS) return;
  for (const simdjson::dom::element member : members) DeclareMember(node, member, depth + 1);
}

// What cannot be read of a definition is left for the values to decide.
void FlecsFields::DeclareMember(Node& parent, simdjson::dom::element member, int depth) {
  std::string_view name;
  std::string_view type;
  if (member["name"].get(name) != simdjson::SUCCESS ||
      member["type"].get(type) != simdjson::SUCCESS || parent.children.contains(name)) {
    return;
  }
  Node& node = Child(parent, name);
  std::uint64_t count = 0;
  if (member["count"].get(count) != simdjson::SUCCESS || count == 0) {
    Declare(node, type, depth);
  } else if (count <= kLongestFlattenedArray) {
    node.is_fixed_array = true;
    for (std::uint64_t i = 0; i < count; ++i) Declare(Child(node, Concat(i)), type, depth);
  }
}

void FlecsFields::Add(Node& node, std::uint32_t row, simdjson::dom::element value) {
  if (value.is_object()) {
    for (const simdjson::dom::key_value_pair member : simdjson::dom::object(value)) {
      Add(Child(node, member.key), row, member.value);
    }
  } else if (value.is_array() && node.is_fixed_array) {
    std::size_t i = 0;
    for (const simdjson::dom::element item : simdjson::dom::array(value)) {
      Add(Child(node, Concat(i++)), row, item);
    }
  } else if (!value.is_null()) {
    std::vector<FlecsField::Cell>& cells = node.field.cells;
    if (!cells.empty() && cells.back().row == row) cells.pop_back();  // a repeated key
    cells.push_back({row, value});
  }
}

}  // namespace entable::internal
