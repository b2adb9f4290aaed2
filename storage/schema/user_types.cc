#include "storage/schema/user_types.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <unordered_set>
#include <utility>

#include "common/cell_text.h"
#include "common/failure.h"
#include "common/label_table.h"
#include "common/limits.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

void CompleteEnum(UserType& type) {
  if (type.labels.size() > kMaxLabels) {
    Fail(ErrorCode::limit, Concat(type.name, " cannot have more than ", kMaxLabels, " labels"));
  }
  std::unordered_set<std::string_view> seen;
  for (const std::string& label : type.labels) {
    if (label.size() > kMaxLabelBytes) {
      Fail(ErrorCode::limit, Concat("the label ", DescribeValue(label), " is longer than ",
                                    kMaxLabelBytes, " bytes"));
    }
    if (!seen.insert(label).second) {
      Fail(ErrorCode::duplicate_name,
           Concat(type.name, " has the label ", DescribeValue(label), " already"));
    }
  }
  type.packed_labels = LabelTable::Pack(type.name, type.labels);
}

void CompleteComposite(const Catalog& catalog, UserType& type) {
  std::unordered_set<std::string> seen;
  type.leaf_count = 0;
  type.depth = 1;
  for (TypeMember& member : type.members) {
    RequireMemberName(member.name);
    if (!seen.insert(FoldCase(member.name)).second) {
      Fail(ErrorCode::duplicate_name,
           Concat(type.name, " has a member named ", member.name, " already"));
    }
    const UserTypePtr inner = catalog.FindType(member.type.user_type);
    if (inner == nullptr && (member.type.type == Type::null || !member.type.user_type.empty())) {
      Fail(ErrorCode::unknown_name, Concat("there is no type named ", member.type.user_type));
    }
    type.leaf_count += inner != nullptr ? inner->leaf_count : 1;
    if (inner == nullptr) continue;
    member.type = {.user_type = inner->name};
    type.depth = std::max(type.depth, inner->depth + 1);
  }
  if (type.leaf_count > kMaxColumns || type.depth > kMaxTypeDepth) {
    Fail(ErrorCode::limit, Concat(type.name, " cannot have more than ", kMaxColumns,
                                  " leaves, nor nest more than ", kMaxTypeDepth, " deep"));
  }
}

void AppendLeaves(const Catalog& catalog, std::string path, const DeclaredType& type,
                  std::vector<Field>& out) {
  UserTypePtr user = type.user_type.empty() ? nullptr : catalog.FindType(type.user_type);
  if (user == nullptr || user->is_enum()) {
    out.push_back({.name = std::move(path),
                   .type = user == nullptr ? type.type : Type::int32,
                   .enumeration = std::move(user)});
    return;
  }
  for (const TypeMember& member : user->members)
    AppendLeaves(catalog, Concat(path, '.', member.name), member.type, out);
}

bool AreLeavesOf(const Catalog& catalog, std::span<const Field> fields, const UserType& type) {
  if (type.is_enum() || type.leaf_count != fields.size()) return false;
  std::vector<Field> leaves;
  AppendLeaves(catalog, std::string(PathHead(fields[0].name)), {.user_type = type.name}, leaves);
  return std::ranges::equal(fields, leaves, [](const Field& given, const Field& leaf) {
    return given.name == leaf.name && given.type == leaf.type &&
           given.enumeration == leaf.enumeration;
  });
}

UserTypePtr MakeVectorType(std::size_t size) {
  UserType type = {.name = Concat("VEC", size), .leaf_count = size, .depth = 1};
  for (const char axis : std::string_view("xyzw", size))
    type.members.push_back({{axis}, {Type::float32}});
  return std::make_shared<const UserType>(std::move(type));
}

}  // namespace

void RequireMemberName(std::string_view name) {
  if (name.size() > kMaxMemberNameBytes) {
    Fail(ErrorCode::limit,
         Concat("the name ", Abbreviate(name), " is longer than ", kMaxMemberNameBytes, " bytes"));
  }
  if (name.empty() || name.find('.') != std::string_view::npos) {
    Fail(ErrorCode::invalid_statement,
         Concat('"', name, "\" cannot name a composite field or a member"), {},
         "dots part the names of its leaves");
  }
}

bool IsBelowPath(std::string_view name, std::string_view path) {
  return name.size() > path.size() && name[path.size()] == '.' &&
         SameName(name.substr(0, path.size()), path);
}

FieldRange FindFields(const Component& component, std::string_view name) {
  if (const std::optional<std::uint32_t> position = FindField(component, name))
    return {*position, 1};
  const auto is_below = [&](const Field& field) { return IsBelowPath(field.name, name); };
  const auto first = std::ranges::find_if(component.fields, is_below);
  const auto last = std::find_if_not(first, component.fields.end(), is_below);
  return {static_cast<std::uint32_t>(first - component.fields.begin()),
          static_cast<std::uint32_t>(last - first)};
}

FieldRange FindDeclaredFields(const Component& component, std::string_view name) {
  const FieldRange range = FindFields(component, name);
  if (range.count == 0) return range;
  const Field& first = component.fields[range.first];
  return first.name.size() == name.size() || !first.composite.empty() ? range : FieldRange();
}

FieldRange WholeField(const Component& component, std::uint32_t position) {
  const std::vector<Field>& fields = component.fields;
  FieldRange range = {position, 1};
  if (fields[position].composite.empty()) return range;
  const auto is_sibling = [&](const Field& other) {
    return !other.composite.empty() && IsBelowPath(other.name, PathHead(fields[position].name));
  };
  for (; range.first > 0 && is_sibling(fields[range.first - 1]); ++range.count) --range.first;
  while (range.end() < fields.size() && is_sibling(fields[range.end()])) ++range.count;
  return range;
}

std::vector<Field> LeavesOf(const Catalog& catalog, std::string_view name,
                            const DeclaredType& type) {
  const UserTypePtr user = type.user_type.empty() ? nullptr : catalog.FindType(type.user_type);
  const bool is_composite = user != nullptr && !user->is_enum();
  if (is_composite) RequireMemberName(name);
  std::vector<Field> leaves;
  AppendLeaves(catalog, std::string(name), type, leaves);
  for (Field& leaf : leaves) leaf.composite = is_composite ? user->name : "";
  return leaves;
}

void MatchComposites(const Catalog& catalog, std::vector<Field>& fields) {
  for (auto first = fields.begin(); first != fields.end();) {
    const std::string_view head = PathHead(first->name);
    const auto is_below = [&](const Field& field) { return IsBelowPath(field.name, head); };
    const auto is_leaf = [&](const Field& field) {
      return !field.composite.empty() && is_below(field);
    };
    const std::span<Field> run(
        first, is_leaf(*first) ? std::find_if_not(first, fields.end(), is_leaf) : first + 1);
    first += run.size();
    if (run[0].composite.empty()) continue;
    std::vector<UserTypePtr> types = {catalog.FindType(run[0].composite),
                                      BuiltinVectorType(Concat("VEC", run.size()))};
    std::ranges::copy(catalog.types(), std::back_inserter(types));
    const auto fitting = std::ranges::find_if(types, [&](const UserTypePtr& type) {
      return type != nullptr && AreLeavesOf(catalog, run, *type);
    });
    const bool is_alone = std::ranges::count_if(fields, [&](const Field& field) {
                            return is_below(field) || SameName(field.name, head);
                          }) == std::ssize(run);
    const bool fits = fitting != types.end() && is_alone && !SameName(head, "entity") &&
                      !head.empty() && head.size() <= kMaxMemberNameBytes;
    for (Field& leaf : run) leaf.composite = fits ? (*fitting)->name : "";
  }
}

bool HasWholeComposites(const Catalog& catalog, const Component& component) {
  for (std::uint32_t position = 0; position < component.fields.size();) {
    const Field& first = component.fields[position];
    const FieldRange range = WholeField(component, position);
    position = range.end();
    if (first.composite.empty()) continue;
    const UserTypePtr type = catalog.FindType(first.composite);
    if (type == nullptr || type->is_enum()) return false;
    const auto leaves = std::span(component.fields).subspan(range.first, range.count);
    const auto is_of_type = [&](const Field& leaf) { return leaf.composite == type->name; };
    if (!AreLeavesOf(catalog, leaves, *type) || !std::ranges::all_of(leaves, is_of_type))
      return false;
  }
  return true;
}

DeclaredType TypeOfWhole(const Field& field) {
  if (!field.composite.empty()) return {.user_type = field.composite};
  return field.enumeration != nullptr ? DeclaredType{.user_type = field.enumeration->name}
                                      : DeclaredType{field.type};
}

std::string TypeNameOf(const Field& field) {
  return field.enumeration != nullptr ? field.enumeration->name
                                      : std::string(to_string(field.type));
}

std::optional<std::int32_t> FindLabel(const UserType& enumeration, std::string_view label) {
  return LabelTable(enumeration.packed_labels).Find(label);
}

bool IsPrefixOf(const UserType& a, const UserType& b) {
  return &a == &b || (SameName(a.name, b.name) &&
                      std::ranges::mismatch(a.labels, b.labels).in1 == a.labels.end());
}

std::string DescribeCell(const Field& field, const Value& value) {
  if (field.enumeration == nullptr || value.is_null()) return DescribeValue(value);
  const auto code = static_cast<std::size_t>(value.as<std::int64_t>());
  return DescribeValue(
      code < field.enumeration->labels.size() ? Value(field.enumeration->labels[code]) : value);
}

UserTypePtr BuiltinVectorType(std::string_view name) {
  if (name.size() != 4 || !SameName(name.substr(0, 3), "VEC") || name[3] < '2' || name[3] > '4')
    return nullptr;
  return MakeVectorType(name[3] - '0');
}

UserTypePtr CompleteType(const Catalog& catalog, UserType type) {
  if (type.name.empty() || !(type.labels.empty() || type.members.empty())) {
    Fail(ErrorCode::invalid_argument, "a type needs a name, and either labels or members");
  }
  if (type.is_enum()) {
    CompleteEnum(type);
  } else {
    CompleteComposite(catalog, type);
  }
  return std::make_shared<const UserType>(std::move(type));
}

void RequireUnusedType(const Catalog& catalog, const UserType& type) {
  const auto refuse = [&](std::string_view user) {
    Fail(ErrorCode::dependency, Concat("cannot drop type ", type.name, ": ", user, " needs it"), {},
         "drop that first");
  };
  for (const UserTypePtr& other : catalog.types()) {
    for (const TypeMember& member : other->members) {
      if (member.type.user_type == type.name) refuse("type " + other->name);
    }
  }
  for (const Component* component : catalog.components()) {
    for (const Field& field : component->fields) {
      if (field.composite == type.name)
        refuse(Concat("field ", component->name, '.', PathHead(field.name)));
      if (field.enumeration.get() == &type)
        refuse(Concat("field ", component->name, '.', field.name));
    }
  }
}

}  // namespace entable::internal
