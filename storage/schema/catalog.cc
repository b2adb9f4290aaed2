#include "storage/schema/catalog.h"

#include <algorithm>
#include <utility>

#include "common/assert.h"
#include "common/failure.h"
#include "common/strings.h"
#include "storage/page/stamp.h"
#include "storage/schema/user_types.h"

namespace entable::internal {
namespace {

template <typename T>
std::vector<const T*> ListUndropped(const CowVector<Cow<T>>& all) {
  std::vector<const T*> undropped;
  all.ForEachHeld([&](const Cow<T>& each) { undropped.push_back(each.get()); });
  return undropped;
}

}  // namespace

std::string_view KindName(const Component& component) {
  if (component.kind == ComponentKind::kComponent) return "component";
  return component.kind == ComponentKind::kRelation ? "relation" : "singleton";
}

// As PostgreSQL names them.
std::string UsualName(const Component& owner, const IndexSchema& index) {
  if (index.origin == IndexSchema::Origin::kPrimaryKey) return owner.name + "_pkey";
  std::string name = owner.name;
  for (const IndexKey& key : index.keys) name += Concat('_', owner.fields[key.field].name);
  return name + (index.unique ? "_key" : "_idx");
}

std::optional<std::uint32_t> FindField(const Component& component, std::string_view name) {
  for (std::uint32_t i = 0; i < component.fields.size(); ++i) {
    if (SameName(component.fields[i].name, name)) return i;
  }
  return std::nullopt;
}

std::optional<std::size_t> Catalog::Find(std::string_view name, Named::Kind kind) const {
  const Named* named = names_.Find(FoldCase(name));
  if (named == nullptr || named->kind != kind) return std::nullopt;
  return named->position;
}

const Component* Catalog::FindComponent(std::string_view name) const {
  const auto position = Find(name, Named::Kind::kComponent);
  return position ? &components_[*position]->component : nullptr;
}

const View* Catalog::FindView(std::string_view name) const {
  const auto position = Find(name, Named::Kind::kView);
  return position ? views_[*position].get() : nullptr;
}

const Bundle* Catalog::FindBundle(std::string_view name) const {
  const auto position = Find(name, Named::Kind::kBundle);
  return position ? bundles_[*position].get() : nullptr;
}

const IndexSchema* Catalog::FindIndex(std::string_view name) const {
  const IndexId* id = index_names_.Find(FoldCase(name));
  return id == nullptr ? nullptr : &index(*id);
}

bool Catalog::HasName(std::string_view name) const {
  return names_.Find(FoldCase(name)) != nullptr;
}

std::vector<const Component*> Catalog::components() const {
  std::vector<const Component*> all;
  for (const Entry* entry : ListUndropped(components_)) all.push_back(&entry->component);
  return all;
}

std::vector<const View*> Catalog::views() const { return ListUndropped(views_); }
std::vector<const Bundle*> Catalog::bundles() const { return ListUndropped(bundles_); }
std::vector<const IndexSchema*> Catalog::indexes() const { return ListUndropped(indexes_); }

void Catalog::Claim(std::string_view name, Named named) {
  if (HasName(name)) {
    std::string_view kind = FindView(name) != nullptr ? "view" : "bundle";
    if (const Component* component = FindComponent(name)) kind = KindName(*component);
    Fail(ErrorCode::duplicate_name, Concat("a ", kind, " named ", name, " already exists"));
  }
  version_ = NewStamp();
  names_.Mutable(FoldCase(name)) = named;
}

ComponentId Catalog::AddComponent(Component component) {
  const auto id = static_cast<ComponentId>(components_.size());
  Claim(component.name, {Named::Kind::kComponent, components_.size()});
  component.id = id;
  components_.push_back(Cow(Entry{std::move(component), {}}));
  return id;
}

void Catalog::RenameComponent(ComponentId id, std::string name) {
  names_.Erase(FoldCase(component(id).name));
  Claim(name, {Named::Kind::kComponent, ToIndex(id)});
  AlterComponent(id).name = std::move(name);
}

Component& Catalog::AlterComponent(ComponentId id) {
  version_ = NewStamp();
  return components_.Mutable(ToIndex(id)).Mutable().component;
}

void Catalog::DropComponent(ComponentId id) {
  while (!IndexesOf(id).empty()) DropIndex(IndexesOf(id).back());
  version_ = NewStamp();
  names_.Erase(FoldCase(component(id).name));
  components_.Erase(ToIndex(id));
}

std::string Catalog::ChooseName(const IndexSchema& index) const {
  const std::string stem = UsualName(component(index.component), index);
  std::string name = stem;
  for (int suffix = 1; FindIndex(name) != nullptr; ++suffix) name = Concat(stem, suffix);
  return name;
}

IndexId Catalog::AddIndex(IndexSchema index) {
  if (index.name.empty()) index.name = ChooseName(index);
  if (FindIndex(index.name) != nullptr) {
    Fail(ErrorCode::duplicate_name, Concat("an index named ", index.name, " already exists"));
  }
  version_ = NewStamp();
  const auto id = static_cast<IndexId>(indexes_.size());
  index.id = id;
  index_names_.Mutable(FoldCase(index.name)) = id;
  components_.Mutable(ToIndex(index.component)).Mutable().indexes.push_back(id);
  indexes_.push_back(Cow(std::move(index)));
  return id;
}

std::vector<IndexKey>& Catalog::AlterIndexKeys(IndexId id) {
  version_ = NewStamp();
  return indexes_.Mutable(ToIndex(id)).Mutable().keys;
}

void Catalog::DropIndex(IndexId id) {
  version_ = NewStamp();
  index_names_.Erase(FoldCase(index(id).name));
  std::erase(components_.Mutable(ToIndex(index(id).component)).Mutable().indexes, id);
  indexes_.Erase(ToIndex(id));
}

void Catalog::AddView(View view) {
  Claim(view.name, {Named::Kind::kView, views_.size()});
  views_.push_back(Cow(std::move(view)));
}

void Catalog::AddBundle(Bundle bundle) {
  Claim(bundle.name, {Named::Kind::kBundle, bundles_.size()});
  bundles_.push_back(Cow(std::move(bundle)));
}

void Catalog::SetViewQuery(std::string_view name, std::string query_sql) {
  views_.Mutable(Find(name, Named::Kind::kView).value()).Mutable().query_sql = std::move(query_sql);
  version_ = NewStamp();
}

void Catalog::SetBundlePattern(std::string_view name, std::string pattern_sql) {
  bundles_.Mutable(Find(name, Named::Kind::kBundle).value()).Mutable().pattern_sql =
      std::move(pattern_sql);
  version_ = NewStamp();
}

void Catalog::DropView(std::string_view name) {
  const auto position = Find(name, Named::Kind::kView);
  if (!position) Fail(ErrorCode::unknown_name, Concat("there is no view named ", name));
  version_ = NewStamp();
  names_.Erase(FoldCase(name));
  views_.Erase(*position);
}

void Catalog::DropBundle(std::string_view name) {
  const auto position = Find(name, Named::Kind::kBundle);
  if (!position) Fail(ErrorCode::unknown_name, Concat("there is no bundle named ", name));
  version_ = NewStamp();
  names_.Erase(FoldCase(name));
  bundles_.Erase(*position);
}

const Function* Catalog::FindFunction(std::string_view name) const {
  if (functions_.size() == 0) return nullptr;
  const std::size_t* position = function_names_.Find(FoldCase(name));
  return position == nullptr ? nullptr : functions_[*position].get();
}

std::vector<const Function*> Catalog::functions() const { return ListUndropped(functions_); }

void Catalog::PutFunction(Function function) {
  if (FindFunction(function.name) != nullptr) DropFunction(function.name);
  version_ = NewStamp();
  function_names_.Mutable(FoldCase(function.name)) = functions_.size();
  functions_.push_back(Cow(std::move(function)));
}

void Catalog::DropFunction(std::string_view name) {
  const std::string folded = FoldCase(name);
  version_ = NewStamp();
  functions_.Erase(*function_names_.Find(folded));
  function_names_.Erase(folded);
}

const System* Catalog::FindSystem(std::string_view name) const {
  const SystemId* id = system_names_.Find(FoldCase(name));
  return id == nullptr ? nullptr : systems_[ToIndex(*id)].get();
}

std::vector<const System*> Catalog::systems() const {
  std::vector<const System*> all;
  if (!system_order_) return all;
  for (const SystemId id : *system_order_) all.push_back(systems_[ToIndex(id)].get());
  return all;
}

SystemId Catalog::PutSystem(System system, std::size_t position) {
  version_ = NewStamp();
  const System* replaced = FindSystem(system.name);
  const SystemId id = replaced != nullptr ? replaced->id : static_cast<SystemId>(systems_.size());
  system.id = id;
  system_names_.Mutable(FoldCase(system.name)) = id;
  systems_.Mutable(ToIndex(id)) = Cow(std::move(system));
  std::vector<SystemId>& order = system_order_.Mutable();
  std::erase(order, id);
  order.insert(order.begin() + static_cast<std::ptrdiff_t>(position), id);
  return id;
}

void Catalog::DropSystem(SystemId id) {
  version_ = NewStamp();
  system_names_.Erase(FoldCase(systems_[ToIndex(id)]->name));
  std::erase(system_order_.Mutable(), id);
  systems_.Erase(ToIndex(id));
}

UserTypePtr Catalog::FindType(std::string_view name) const {
  const std::size_t* position = type_names_.Find(FoldCase(name));
  return position != nullptr ? *types_[*position] : BuiltinVectorType(name);
}

std::vector<UserTypePtr> Catalog::types() const {
  std::vector<UserTypePtr> all;
  for (const UserTypePtr* type : ListUndropped(types_)) all.push_back(*type);
  return all;
}

void Catalog::AddType(UserType type) {
  if (FindType(type.name) != nullptr) {
    Fail(ErrorCode::duplicate_name, Concat("there is a type named ", type.name, " already"));
  }
  const std::string key = FoldCase(type.name);
  UserTypePtr complete = CompleteType(*this, std::move(type));
  version_ = NewStamp();
  type_names_.Mutable(key) = types_.size();
  types_.push_back(Cow(std::move(complete)));
}

void Catalog::AddLabel(std::string_view enumeration, std::string label) {
  const UserTypePtr before = FindType(enumeration);
  ENTABLE_ASSERT(before != nullptr && before->is_enum());
  UserType longer = {before->name, before->labels};
  longer.labels.push_back(std::move(label));
  const UserTypePtr after = CompleteType(*this, std::move(longer));
  version_ = NewStamp();
  types_.Mutable(*type_names_.Find(FoldCase(enumeration))) = Cow(after);
  for (std::size_t i = 0; i < components_.size(); ++i) {
    if (!components_.Holds(i) ||
        std::ranges::count(components_[i]->component.fields, before, &Field::enumeration) == 0)
      continue;
    for (Field& field : components_.Mutable(i).Mutable().component.fields) {
      if (field.enumeration == before) field.enumeration = after;
    }
  }
}

void Catalog::DropType(std::string_view name) {
  const std::size_t* found = type_names_.Find(FoldCase(name));
  if (found == nullptr) Fail(ErrorCode::unknown_name, Concat("there is no type named ", name));
  const std::size_t position = *found;
  RequireUnusedType(*this, **types_[position]);
  version_ = NewStamp();
  type_names_.Erase(FoldCase(name));
  types_.Erase(position);
}

}  // namespace entable::internal
