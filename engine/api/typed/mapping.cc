#include "engine/api/typed/mapping.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <string>
#include <utility>

#include "common/exhaustion.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "storage/write/violations.h"

namespace entable::internal {
namespace {

constexpr const char* kMigrationHint = "declare<...>({.migrate = true}) brings the world into line";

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

template <typename T>
std::size_t FirstOutside(detail::Bounds bounds, const Vector& cells, std::size_t count) {
  const auto is_outside = [&](std::size_t i) {
    return cells.cells<T>()[i] < bounds.least || cells.cells<T>()[i] > bounds.most;
  };
  // A first pass with no branch, since nearly always there is none.
  T least = std::numeric_limits<T>::max();
  T most = std::numeric_limits<T>::min();
  for (const T cell : std::span(cells.cells<T>(), count)) {
    least = std::min(least, cell);
    most = std::max(most, cell);
  }
  for (std::size_t i = 0; (least < bounds.least || most > bounds.most) && i < count; ++i) {
    if (is_outside(i) && !cells.is_null(i)) return i;
  }
  return count;
}

}  // namespace

void Mapping::MakePlan(RowCall call, Session& session) const {
  const State& state = session.state();
  ChangePlan::Spec spec;
  if (call == RowCall::kSpawn) spec.kind = ChangePlan::Kind::kInsert;
  if (call != RowCall::kSet) {
    (call == RowCall::kRemove ? spec.remove : spec.add) = components;
  } else if (state.catalog().component(components[0]).kind != ComponentKind::kComponent) {
    spec.table = components[0];
  }
  for (std::size_t i = 0; call != RowCall::kRemove && i < fields.size(); ++i)
    spec.fields.push_back({fields[i]});
  spec.may_give_nulls =
      call != RowCall::kRemove && std::ranges::any_of(members, &detail::FieldType::optional);
  const ChangePlan& plan = plans[static_cast<std::size_t>(call)].emplace(state, std::move(spec));
  if (call == RowCall::kRemove || (checked.empty() && !NeedsStarter(call)))
    session.attached_edges()[PlaceOfEdge(*list, call)] = {&plan};
}

std::uint32_t AssignNumber(std::atomic<std::uint32_t>& number, std::atomic<std::uint32_t>& last) {
  std::uint32_t unnumbered = 0;
  if (number.load() == unnumbered) number.compare_exchange_strong(unnumbered, ++last);
  return number.load();
}

// For each leaf, its field.
std::vector<FieldId> Mappings::MatchFields(const Owner& owner, const Component& component) {
  std::vector<FieldId> fields;
  std::vector<bool> is_matched(component.fields.size());
  for (const StructLeaf& leaf : owner.leaves) {
    const std::optional<std::uint32_t> position = FindField(component, leaf.path);
    if (!position) {
      Fail(ErrorCode::type_mismatch,
           Concat("the C++ type ", owner.name, " has a field ", leaf.path, ", and component ",
                  component.name, " has none"),
           {}, kMigrationHint);
    }
    const Field& field = component.fields[*position];
    if (!leaf.Fits(field)) {
      Fail(ErrorCode::type_mismatch,
           Concat(component.name, '.', field.name, " is ", TypeNameOf(field), " in the world, but ",
                  leaf.TypeName(), " in the C++ type ", owner.name),
           {}, kMigrationHint);
    }
    if (is_matched[*position] || IsLinkEnd(component, *position)) {
      Fail(ErrorCode::duplicate_name,
           Concat("the C++ type ", owner.name, " lists the field ", field.name,
                  is_matched[*position] ? " twice" : ", which link is given apart"));
    }
    is_matched[*position] = true;
    fields.push_back({component.id, *position});
  }
  for (std::uint32_t i = 0; !owner.allows_other_fields && i < component.fields.size(); ++i) {
    if (is_matched[i] || IsLinkEnd(component, i)) continue;
    Fail(ErrorCode::type_mismatch,
         Concat("component ", component.name, " has a field ", component.fields[i].name,
                ", and the C++ type ", owner.name, " has none"),
         {}, "ENTABLE_COMPONENT must list every field, unless it is declared with .migrate = true");
  }
  return fields;
}

const Mappings::Owner& Mappings::Claim(const detail::ComponentType& type,
                                       const Component& component, std::vector<FieldId>& fields) {
  Owner claimant = {std::string(FullNameOf(type)), LeavesOf(type)};
  const auto earlier = owners_.find(FoldCase(component.name));
  const auto still_fits = [&](const Owner& owner) {
    try {
      return MatchFields(owner, component), true;
    } catch (const Failure& failure) {
      RethrowIfExhausted(failure);
      return false;
    }
  };
  if (earlier != owners_.end() && earlier->second.name == claimant.name) {
    claimant.allows_other_fields = earlier->second.allows_other_fields;
  } else if (earlier != owners_.end() && still_fits(earlier->second)) {
    Fail(ErrorCode::duplicate_name,
         Concat("the C++ types ", earlier->second.name, " and ", claimant.name, " are both the ",
                KindName(component), ' ', component.name),
         {},
         Concat("give one another name by an alias: using Other", component.name, " = ",
                claimant.name, "; ENTABLE_COMPONENT(Other", component.name, ", ...)"));
  }
  fields = MatchFields(claimant, component);
  return owners_[FoldCase(component.name)] = std::move(claimant);
}

void Mappings::Adopt(const detail::ComponentType& type) {
  owners_[FoldCase(ComponentNameOf(type))] = {std::string(FullNameOf(type)), LeavesOf(type), true};
}

void Mappings::Add(const detail::ComponentType& type, const Component& component,
                   Mapping& mapping) {
  std::vector<FieldId> fields;
  const Owner& owner = Claim(type, component, fields);
  // A member cannot break the CHECK that holds its field to its range.
  std::vector<std::string> checks = component.checks_sql;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto& [path, member, labels] = owner.leaves[i];
    const bool is_guarded =
        !member.bounds ||
        (member.is_enum
             ? component.fields[fields[i].position].enumeration->labels.size() == labels.size()
             : std::erase(checks, RangeCheckSql(path, *member.bounds)) != 0);
    if (!is_guarded) mapping.unguarded.push_back(mapping.members.size());
    mapping.fields.push_back(fields[i]);
    mapping.members.push_back(member);
  }
  mapping.components.push_back(component.id);
  if (!checks.empty()) mapping.checked.push_back(component.id);
  const std::size_t ends = component.kind == ComponentKind::kRelation ? 2 : 0;
  mapping.has_other_fields |= ends + fields.size() < component.fields.size();
}

const Mapping& Mappings::Remap(detail::TypeList& list) {
  RequireDistinctNames(list);
  auto mapping = std::make_unique<Mapping>();
  mapping->list = &list;
  mapping->catalog_version = session_.catalog().version();
  for (const detail::ComponentType* type : list.types) {
    const Component* component = FindComponentOf(session_.catalog(), *type);
    if (component == nullptr) {
      mapping->complete = false;
      continue;
    }
    Add(*type, *component, *mapping);
  }

  static constinit std::atomic<std::uint32_t> last_number = 0;
  const std::uint32_t number = AssignNumber(list.number, last_number);
  if (number >= by_number_.size()) by_number_.resize(number + 1);
  std::vector<RecentEdge>& edges = session_.attached_edges();
  edges.resize(by_number_.size() * kPlannedCalls);
  std::fill_n(&edges[PlaceOfEdge(list, RowCall())], kPlannedCalls, RecentEdge());
  by_number_[number] = std::move(mapping);
  return *by_number_[number];
}

const Component* FindComponentOf(const Catalog& catalog, const detail::ComponentType& type) {
  const std::string_view name = ComponentNameOf(type);
  if (!catalog.HasName(name)) return nullptr;
  const Component* component = catalog.FindComponent(name);
  if (component != nullptr && component->kind == KindOf(type)) return component;
  Fail(ErrorCode::type_mismatch,
       Concat(name, " is not a ", KindName(Component{.kind = KindOf(type)}), " in this world"), {},
       Concat("it is a ", KindName(KindOfName(catalog, name).value())));
}

void CreateMissing(Session& session, const detail::TypeList& list) {
  std::vector<std::string> done;
  for (const detail::ComponentType* type : list.types) {
    if (FindComponentOf(session.catalog(), *type) == nullptr)
      CreateComponentFor(session, *type, /*migrates=*/false, done);
  }
}

void RequireStorableBytes(const Catalog& catalog, FieldId field, std::string_view bytes) {
  const bool is_text = catalog.field(field).type == Type::text;
  if (bytes.size() > kMaxTextBytes) {
    Fail(ErrorCode::limit,
         Concat("the ", is_text ? "text" : "BLOB", " for ", QualifiedName(catalog, field),
                " is longer than ", kMaxTextBytes, " bytes"));
  }
  if (const std::size_t at = is_text ? FindInvalidUtf8(bytes) : bytes.npos; at != bytes.npos) {
    Fail(ErrorCode::invalid_argument, Concat("the text for ", QualifiedName(catalog, field),
                                             " is not valid UTF-8 at byte ", at));
  }
}

void RequireWithinMember(const Catalog& catalog, FieldId field, const detail::FieldType& member,
                         const Vector& cells, std::span<const Entity> ids) {
  const detail::Bounds bounds = member.bounds.value();
  const std::size_t row = cells.type == Type::int32
                              ? FirstOutside<std::int32_t>(bounds, cells, ids.size())
                              : FirstOutside<std::int64_t>(bounds, cells, ids.size());
  if (row == ids.size()) return;
  const std::string place =
      Concat(QualifiedName(catalog, field), " of entity ", to_string(ids[row]));
  const Value value = cells.ValueAt(row);
  if (member.is_enum && value.as<std::int32_t>() == detail::kNoCode) {
    Fail(ErrorCode::out_of_range, Concat(place, " was given a value that has no label"), {},
         "ENTABLE_ENUM must list every value that is stored");
  }
  Fail(ErrorCode::out_of_range,
       Concat(place, " is ", DescribeCell(catalog.field(field), value),
              ", which its C++ member cannot hold"),
       {},
       member.is_enum ? "ENTABLE_ENUM does not list it"
                      : Concat("that holds ", bounds.least, " to ", bounds.most));
}

void FailNullInMember(const Catalog& catalog, FieldId field, Entity id) {
  Fail(ErrorCode::type_mismatch,
       Concat(QualifiedName(catalog, field), " of entity ", to_string(id),
              " is NULL, which its C++ member cannot hold"),
       {}, "make the member a std::optional, or the field NOT NULL");
}

}  // namespace entable::internal
