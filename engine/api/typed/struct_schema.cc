#include "engine/api/typed/struct_schema.h"

#include <algorithm>
#include <span>
#include <utility>

#include "common/cell_text.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/sys/schema_sql.h"
#include "parser/type_names.h"

namespace entable::internal {
namespace {

using detail::Shape;

std::string_view WithoutNamespaces(std::string_view name) {
  const std::size_t colon = name.rfind(':', name.find('<'));
  return TrimBlanks(colon == std::string_view::npos ? name : name.substr(colon + 1));
}

struct NamedShape {
  std::string name;
  const Shape* shape;
};

std::vector<NamedShape> MembersOf(const Shape& shape) {
  std::vector<NamedShape> members;
  for (std::size_t i = 0; i < shape.array_size; ++i)
    members.push_back({Concat('_', i), shape.members[0]});
  if (shape.array_size > 0 || shape.members.empty()) return members;
  for (std::string& name : SplitNames(shape.names))
    members.push_back({std::move(name), shape.members[members.size()]});
  return members;
}

void AppendStructLeaves(const Shape& shape, const std::string& path, std::vector<StructLeaf>& out) {
  if (shape.field.type != Type::null) out.push_back({path, shape.field, SplitNames(shape.names)});
  for (const auto& [name, member] : MembersOf(shape))
    AppendStructLeaves(*member, path.empty() ? name : Concat(path, '.', name), out);
}

bool StartsWithLabels(std::span<const std::string> labels, std::span<const std::string> first) {
  return std::ranges::mismatch(first, labels).in1 == first.end();
}

// `cell` is as entable/detail/calls.h describes it.
std::string LiteralOf(const StructLeaf& leaf, const void* cell) {
  const Type type = leaf.member.type;
  if (cell == nullptr || type == Type::object) return {};
  if (leaf.member.is_enum) return Quote(leaf.labels[*static_cast<const std::int32_t*>(cell)], '\'');
  if (HasTextCells(type)) {
    const auto bytes = *static_cast<const std::string_view*>(cell);
    if (type == Type::text) return Quote(bytes, '\'');
    return Concat("x'", to_string(Value(std::as_bytes(std::span(bytes)))).substr(2), '\'');
  }
  const std::string text = to_string(Vector{cell, nullptr, type}.ValueAt(0));
  const bool is_literal = type == Type::boolean || type == Type::entity ||
                          (text != "-0" && text.find_first_not_of("-.0123456789") == text.npos);
  return is_literal ? text : Concat("CAST('", text, "' AS ", to_string(type), ')');
}

// The first of `stem`, `stem`_2 and so on that is free, or whose type `fits`.
std::string ChooseTypeName(const Catalog& catalog, std::string_view stem,
                           absl::FunctionRef<bool(const UserType&)> fits) {
  for (int number = 1;; ++number) {
    const std::string name = number == 1 ? std::string(stem) : Concat(stem, '_', number);
    const UserTypePtr type = catalog.FindType(name);
    if (type == nullptr ? !FindBuiltinType(name) : fits(*type))
      return type == nullptr ? name : type->name;
  }
}

DeclaredType CreateUnlessPresent(Store& store, UserType type, std::vector<std::string>& done) {
  DeclaredType declared = {.user_type = type.name};
  if (store.catalog().FindType(type.name) != nullptr) return declared;
  done.push_back(CreateTypeSql(type));
  store.CreateType(std::move(type));
  return declared;
}

DeclaredType EnsureEnum(Store& store, const Shape& shape, const std::optional<DeclaredType>& stored,
                        std::vector<std::string>& done) {
  const Catalog& catalog = store.catalog();
  const std::string_view stem = WithoutNamespaces(shape.name);
  UserType wanted = {.labels = SplitNames(shape.names)};
  // No row loses its label, though C++ cannot read one that the enum no longer lists.
  if (const UserTypePtr old = stored ? catalog.FindType(stored->user_type) : nullptr) {
    for (const std::string& label : old->labels) {
      if (std::ranges::count(wanted.labels, label) == 0) wanted.labels.push_back(label);
    }
  }
  wanted.name = ChooseTypeName(catalog, stem, [&](const UserType& type) {
    return type.is_enum() && (StartsWithLabels(type.labels, wanted.labels) ||
                              (stored && StartsWithLabels(wanted.labels, type.labels)));
  });
  const UserTypePtr found = catalog.FindType(wanted.name);
  if (const UserTypePtr other = catalog.FindType(stem);
      found == nullptr && other != nullptr && !stored) {
    Fail(ErrorCode::type_mismatch,
         Concat("the C++ enum ", shape.name, " has the labels ", ListNames(wanted.labels),
                ", and the type ", other->name, " does not begin with those"),
         {}, "declare<...>({.migrate = true}) brings the world into line");
  }
  for (std::size_t i = found != nullptr ? found->labels.size() : wanted.labels.size();
       i < wanted.labels.size(); ++i) {
    store.AddLabel(wanted.name, wanted.labels[i]);
    done.push_back(Concat("ALTER TYPE ", QuotePath(wanted.name), " ADD VALUE ",
                          Quote(wanted.labels[i], '\'')));
  }
  return CreateUnlessPresent(store, std::move(wanted), done);
}

bool HasSameMembers(const UserType& a, const UserType& b) {
  return std::ranges::equal(a.members, b.members, [](const TypeMember& x, const TypeMember& y) {
    return x.name == y.name && x.type.type == y.type.type && x.type.user_type == y.type.user_type;
  });
}

}  // namespace

bool StructLeaf::Fits(const Field& field) const {
  if (field.type != member.type || member.is_enum != (field.enumeration != nullptr)) return false;
  return !member.is_enum || StartsWithLabels(field.enumeration->labels, labels);
}

std::string StructLeaf::TypeName() const {
  return member.is_enum ? Concat("an enum (", ListNames(labels), ')')
                        : std::string(to_string(member.type));
}

std::vector<std::string> SplitNames(std::string_view names) {
  std::vector<std::string> split;
  for (std::size_t at = 0; at < names.size();) {
    const std::size_t end = std::min(names.find(',', at), names.size());
    split.emplace_back(TrimBlanks(names.substr(at, end - at)));
    at = end + 1;
  }
  return split;
}

std::string_view ComponentNameOf(const detail::ComponentType& type) {
  return WithoutNamespaces(type.shape->name);
}

std::string_view FullNameOf(const detail::ComponentType& type) {
  const std::string_view signature = type.signature;
  const std::size_t start = signature.find("T = ");
  if (start == std::string_view::npos) return signature;
  return signature.substr(start + 4, signature.size() - start - 5);
}

ComponentKind KindOf(const detail::ComponentType& type) {
  using enum detail::ComponentType::Kind;
  if (type.kind == kComponent) return ComponentKind::kComponent;
  return type.kind == kRelation ? ComponentKind::kRelation : ComponentKind::kSingleton;
}

std::vector<StructLeaf> LeavesOf(const detail::ComponentType& type) {
  std::vector<StructLeaf> leaves;
  AppendStructLeaves(*type.shape, {}, leaves);
  return leaves;
}

std::vector<std::string> DefaultsOf(const detail::ComponentType& type) {
  std::vector<std::string> defaults;
  auto use = [&](const void* const* cells) {
    for (const StructLeaf& leaf : LeavesOf(type)) defaults.push_back(LiteralOf(leaf, *cells++));
  };
  const auto call = [](void* function, const void* const* cells) {
    (*static_cast<decltype(use)*>(function))(cells);
  };
  BlameHost(Concat("making a default ", type.shape->name),
            [&] { type.use_defaults(call, &use).value(); });
  return defaults;
}

std::string RangeCheckSql(std::string_view path, detail::Bounds bounds) {
  return Concat(QuotePath(path), " BETWEEN ", bounds.least, " AND ", bounds.most);
}

DeclaredType EnsureType(Session& session, const Shape& shape,
                        const std::optional<DeclaredType>& stored, std::vector<std::string>& done) {
  if (shape.field.is_enum) return EnsureEnum(session.store(), shape, stored, done);
  if (shape.field.type != Type::null) return {shape.field.type};
  const UserTypePtr old = stored ? session.catalog().FindType(stored->user_type) : nullptr;
  std::vector<TypeMember> left = old != nullptr ? old->members : std::vector<TypeMember>();
  UserType wanted;
  for (const auto& [name, member] : MembersOf(shape)) {
    std::optional<DeclaredType> before = stored ? std::optional(DeclaredType()) : std::nullopt;
    const auto same = std::ranges::find_if(
        left, [&, &sought = name](const TypeMember& each) { return SameName(each.name, sought); });
    if (same != left.end()) {
      before = same->type;
      left.erase(same);
    }
    wanted.members.push_back({name, EnsureType(session, *member, before, done)});
  }
  wanted.members.insert(wanted.members.end(), left.begin(), left.end());
  const DeclaredType& element = wanted.members[0].type;
  const std::string stem =
      shape.array_size == 0
          ? std::string(WithoutNamespaces(shape.name))
          : Concat(element.user_type.empty() ? to_string(element.type) : element.user_type, '_',
                   shape.array_size);
  wanted.name = ChooseTypeName(session.catalog(), stem,
                               [&](const UserType& type) { return HasSameMembers(type, wanted); });
  return CreateUnlessPresent(session.store(), std::move(wanted), done);
}

void CreateComponentFor(Session& session, const detail::ComponentType& type, bool migrates,
                        std::vector<std::string>& done) {
  ClaimName(session, {ComponentNameOf(type), {}}, false);
  Component component = OutlineComponent(session, ComponentNameOf(type), KindOf(type));
  const std::size_t first = component.fields.size();
  const std::optional<DeclaredType> stored =
      migrates ? std::optional(DeclaredType()) : std::nullopt;
  for (const auto& [name, member] : MembersOf(*type.shape)) {
    CheckFieldName(component, {name, {}});
    const DeclaredType declared = EnsureType(session, *member, stored, done);
    std::ranges::move(LeavesOf(session.catalog(), name, declared),
                      std::back_inserter(component.fields));
  }
  const std::vector<StructLeaf> leaves = LeavesOf(type);
  std::vector<std::string> defaults = DefaultsOf(type);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const detail::FieldType& member = leaves[i].member;
    component.fields[first + i].not_null = !member.optional;
    component.fields[first + i].default_sql = std::move(defaults[i]);
    if (member.bounds && !member.is_enum)
      component.checks_sql.push_back(RangeCheckSql(leaves[i].path, *member.bounds));
  }
  RebindComponent(session.Binding(), component);
  const std::vector<Value> row = StartingRow(session, component);
  const ComponentId id = session.store().CreateComponent(std::move(component), row);
  done.push_back(CreateComponentSql(session.catalog(), session.catalog().component(id)));
}

}  // namespace entable::internal
