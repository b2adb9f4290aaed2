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
  const auto found =
      std::ranges::find(kFlecsPrimitives, type.substr(kModule.size()), &FlecsPrimitive::name);
  return found == kFlecsPrimitives.end() ? Type::null : found->type;
}

}  // namespace

FlecsFields::FlecsFields(const FlecsDump& dump, std::string_view type, const Component* existing)
    : dump_(dump), type_(type), nodes_(1) {
  if (existing != nullptr) {
    for (const Field& field : existing->fields) existing_fields_.insert(FoldCase(field.name));
  }
  Declare(nodes_[0], type, 0);
}

void FlecsFields::DeclareTarget(std::string_view type) {
  if (!dump_.MembersOf(type_).empty() || dump_.MembersOf(type).empty()) return;
  if (declared_targets_.insert(type).second) Declare(nodes_[0], type, 0);
}

std::vector<FlecsField> FlecsFields::Take() {
  nodes_[0].field.name = NameOf(nodes_[0]);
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

std::string FlecsFields::NameOf(const Node& node) const {
  return &node == &nodes_.front() ? "value" : node.field.name;
}

FlecsFields::Node& FlecsFields::Element(Node& array, std::size_t index) {
  return Child(array, Concat(&array == &nodes_.front() ? "value_" : "", index));
}

bool FlecsFields::WorldFlattens(const Node& array) const {
  const std::string name = FoldCase(NameOf(array));
  if (existing_fields_.contains(name)) return false;
  const std::string first = name + "_0";
  const auto within = existing_fields_.lower_bound(first + '_');
  return existing_fields_.contains(first) ||
         (within != existing_fields_.end() && within->starts_with(first + '_'));
}

void FlecsFields::Declare(Node& node, std::string_view type, int depth) {
  if (depth > kMaxNesting) {
    Fail(ErrorCode::bad_file,
         Concat("the definition of ", ShowText(type_), " contains itself, or nests too deeply"));
  }
  node.field.declared = PrimitiveType(type);
  const FlecsEntry* definition = dump_.FindDefinition(type);
  if (definition == nullptr) return;
  if (definition->Has("flecs.meta.enum") || definition->Has("flecs.meta.bitmask") ||
      definition->Has("flecs.meta.vector")) {
    node.field.declared = Type::text;
  }
  std::string_view element;
  std::uint64_t count = 0;
  if (const auto array = definition->ValueOf("flecs.meta.array");
      array && (*array)["type"].get(element) == simdjson::SUCCESS &&
      (*array)["count"].get(count) == simdjson::SUCCESS) {
    return DeclareArray(node, element, count, depth + 1);
  }
  for (const FlecsMember& member : dump_.MembersOf(type)) {
    if (node.children.contains(member.name)) continue;
    Node& child = Child(node, member.name);
    if (member.count == 0) {
      Declare(child, member.type, depth + 1);
    } else {
      DeclareArray(child, member.type, member.count, depth + 1);
    }
  }
}

void FlecsFields::DeclareArray(Node& node, std::string_view type, std::uint64_t count, int depth) {
  const bool world_keeps_whole = existing_fields_.contains(FoldCase(NameOf(node)));
  node.is_fixed_array =
      WorldFlattens(node) || (count <= kLongestFlattenedArray && !world_keeps_whole);
  if (!node.is_fixed_array) {
    node.field.declared = Type::text;
    return;
  }
  for (std::uint64_t i = 0; i < count; ++i) Declare(Element(node, i), type, depth);
}

void FlecsFields::Add(Node& node, std::uint32_t row, simdjson::dom::element value) {
  if (value.is_object()) {
    for (const simdjson::dom::key_value_pair member : simdjson::dom::object(value)) {
      Add(Child(node, member.key), row, member.value);
    }
  } else if (value.is_array() && (node.is_fixed_array || WorldFlattens(node))) {
    std::size_t i = 0;
    for (const simdjson::dom::element item : simdjson::dom::array(value)) {
      Add(Element(node, i++), row, item);
    }
  } else if (!value.is_null()) {
    std::vector<FlecsField::Cell>& cells = node.field.cells;
    if (!cells.empty() && cells.back().row == row) cells.pop_back();  // a repeated key
    cells.push_back({row, value});
  }
}

}  // namespace entable::internal
