#include "engine/api/typed/mapping.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>

#include "common/limits.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

std::string_view WithoutSpaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> MemberNames(const detail::ComponentType& type) {
  std::vector<std::string_view> names;
  for (std::size_t at = 0; names.size() < type.fields.size();) {
    const std::size_t end = std::min(type.field_names.find(',', at), type.field_names.size());
    names.push_back(WithoutSpaces(type.field_names.substr(at, end - at)));
    at = end + 1;
  }
  return names;
}

void RequireDistinctNames(const detail::TypeList& list) {
  for (std::size_t i = 0; i < list.types.size(); ++i) {
    const std::string_view name = ComponentNameOf(*list.types[i]);
    for (const detail::ComponentType* earlier : list.types.first(i)) {
      if (SameName(ComponentNameOf(*earlier), name)) {
        Fail(ErrorCode::invalid_argument, Concat("component ", name, " is given twice"));
      }
    }
  }
}

// For each member, its field.
std::vector<FieldId> MatchFields(const detail::ComponentType& type, const Component& component) {
  const std::vector<std::string_view> names = MemberNames(type);
  std::vector<FieldId> fields;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::optional<std::uint32_t> position = FindField(component, names[i]);
    if (!position) {
      Fail(ErrorCode::type_mismatch, Concat("the C++ type ", type.name, " has a field ", names[i],
                                            ", and component ", component.name, " has none"));
    }
    const Field& field = component.fields[*position];
    if (field.type != type.fields[i].type) {
      Fail(ErrorCode::type_mismatch,
           Concat(component.name, '.', field.name, " is ", to_string(field.type),
                  " in the world, but ", to_string(type.fields[i].type), " in the C++ type ",
                  type.name));
    }
    if (std::ranges::find(fields, *position, &FieldId::position) != fields.end()) {
      Fail(ErrorCode::duplicate_name,
           Concat("the C++ type ", type.name, " lists the field ", field.name, " twice"));
    }
    fields.push_back({component.id, *position});
  }
  for (std::uint32_t position = 0; position < component.fields.size(); ++position) {
    if (std::ranges::find(fields, position, &FieldId::position) != fields.end()) continue;
    Fail(ErrorCode::type_mismatch,
         Concat("component ", component.name, " has a field ", component.fields[position].name,
                ", and the C++ type ", type.name, " has none"),
         {}, "ENTABLE_COMPONENT must list every field");
  }
  return fields;
}

// nullptr if the name is free.
const Component* FindComponentOf(const Catalog& catalog, const detail::ComponentType& type) {
  const std::string_view name = ComponentNameOf(type);
  if (!catalog.HasName(name)) return nullptr;
  const Component* component = catalog.FindComponent(name);
  if (component == nullptr || component->kind != ComponentKind::kComponent) {
    Fail(ErrorCode::type_mismatch, Concat(name, " is not a component in this world"), {},
         "relations, singletons, views and bundles are reached through SQL");
  }
  return component;
}

// Empty for none.
std::string DefaultSqlOf(const Value& value) {
  if (value.is_null() || value.type() == Type::entity || value.type() == Type::object) return {};
  const std::string text = to_string(value);
  if (value.type() == Type::text) return Quote(text, '\'');
  const bool is_literal = value.type() == Type::boolean ||
                          (text != "-0" && text.find_first_not_of("-.0123456789") == text.npos);
  return is_literal ? text : Concat("CAST('", text, "' AS ", to_string(value.type()), ')');
}

Component DefineComponent(const Session& session, const detail::ComponentType& type) {
  Component component{.name = std::string(ComponentNameOf(type)),
                      .storage = session.tuning().sparse_by_default ? StorageKind::kSparse
                                                                    : StorageKind::kArchetype};
  const std::vector<std::string_view> names = MemberNames(type);
  std::vector<Value> defaults(names.size());
  type.defaults(defaults.data());
  for (std::size_t i = 0; i < names.size(); ++i) {
    CheckFieldName(component, {names[i], {}});
    component.fields.push_back({std::string(names[i]), type.fields[i].type,
                                !type.fields[i].optional, DefaultSqlOf(defaults[i])});
  }
  RebindComponent(session.Binding(), component);
  return component;
}

}  // namespace

void Mapping::MakePlan(RowCall call, const State& state) const {
  ChangePlan::Spec spec;
  if (call == RowCall::kSpawn) spec.kind = ChangePlan::Kind::kInsert;
  if (call == RowCall::kSet) {
    spec.required = components[0];
  } else {
    (call == RowCall::kRemove ? spec.remove : spec.add) = components;
  }
  for (std::size_t i = 0; call != RowCall::kRemove && i < fields.size(); ++i)
    spec.fields.push_back({fields[i]});
  plans[static_cast<std::size_t>(call)].emplace(state, std::move(spec));
}

std::uint32_t AssignNumber(std::atomic<std::uint32_t>& number, std::atomic<std::uint32_t>& last) {
  std::uint32_t unnumbered = 0;
  if (number.load() == unnumbered) number.compare_exchange_strong(unnumbered, ++last);
  return number.load();
}

const Mapping& Mappings::Remap(detail::TypeList& list) {
  RequireDistinctNames(list);
  auto mapping = std::make_unique<Mapping>();
  mapping->catalog_version = session_.catalog().version();
  for (const detail::ComponentType* type : list.types) {
    const Component* component = FindComponentOf(session_.catalog(), *type);
    if (component == nullptr) {
      mapping->complete = false;
      continue;
    }
    mapping->components.push_back(component->id);
    std::ranges::copy(MatchFields(*type, *component), std::back_inserter(mapping->fields));
    std::ranges::copy(type->fields, std::back_inserter(mapping->members));
    if (!component->checks_sql.empty()) mapping->checked.push_back(component->id);
  }
  mapping->has_handles =
      std::ranges::any_of(mapping->members, HasTextCells, &detail::FieldType::type);
  mapping->is_bare = mapping->complete && !mapping->has_handles && mapping->checked.empty();

  static constinit std::atomic<std::uint32_t> last_number = 0;
  const std::uint32_t number = AssignNumber(list.number, last_number);
  if (number >= by_number_.size()) by_number_.resize(number + 1);
  by_number_[number] = std::move(mapping);
  return *by_number_[number];
}

std::string_view ComponentNameOf(const detail::ComponentType& type) {
  const std::size_t colon = type.name.rfind(':', type.name.find('<'));
  return WithoutSpaces(colon == std::string_view::npos ? type.name : type.name.substr(colon + 1));
}

void CreateMissing(Session& session, const detail::TypeList& list) {
  for (const detail::ComponentType* type : list.types) {
    if (FindComponentOf(session.catalog(), *type) != nullptr) continue;
    ClaimName(session, {ComponentNameOf(*type), {}}, false);
    session.store().CreateComponent(DefineComponent(session, *type));
  }
}

void RequireStorableText(const Catalog& catalog, FieldId field, std::string_view text) {
  if (text.size() > kMaxTextBytes) {
    Fail(ErrorCode::limit, Concat("the text for ", QualifiedName(catalog, field),
                                  " is longer than ", kMaxTextBytes, " bytes"));
  }
  if (const std::size_t at = FindInvalidUtf8(text); at != std::string_view::npos) {
    Fail(ErrorCode::invalid_argument, Concat("the text for ", QualifiedName(catalog, field),
                                             " is not valid UTF-8 at byte ", at));
  }
}

void FailNullInMember(const Catalog& catalog, FieldId field, Entity id) {
  Fail(ErrorCode::type_mismatch,
       Concat(QualifiedName(catalog, field), " of entity ", to_string(id),
              " is NULL, which its C++ member cannot hold"),
       {}, "make the member a std::optional, or the field NOT NULL");
}

}  // namespace entable::internal
