// The schema of a world, as a value that is cheap to copy.
//
// Components, relations, singletons, views and bundles share one namespace; indexes have their own,
// and so do systems, types and functions. Names ignore case. Ids are never reused. Lookups are
// O(1), and a change costs little however much the catalogue holds. What a lookup returns is valid
// until this Catalog next changes.
#ifndef ENTABLE_STORAGE_SCHEMA_CATALOG_H_
#define ENTABLE_STORAGE_SCHEMA_CATALOG_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/page/cow.h"
#include "storage/schema/ids.h"
#include "storage/schema/schema.h"

namespace entable::internal {

// The positions of a relation's two ends.
inline constexpr std::uint32_t kSourceField = 0;
inline constexpr std::uint32_t kTargetField = 1;

inline bool IsLinkEnd(const Component& component, std::uint32_t position) {
  return component.kind == ComponentKind::kRelation && position <= kTargetField;
}

// "component", "relation" or "singleton".
std::string_view KindName(const Component& component);
// The name that an index gets if it has none, and no other has this one.
std::string UsualName(const Component& owner, const IndexSchema& index);
std::optional<std::uint32_t> FindField(const Component& component, std::string_view name);

class Catalog {
 public:
  // Changes with every change of schema. Two catalogues of one version are equal, whatever their
  // worlds, so a plan is valid while this is what it was.
  std::uint64_t version() const { return version_; }

  // nullptr if there is none. FindComponent also finds relations and singletons.
  const Component* FindComponent(std::string_view name) const;
  const View* FindView(std::string_view name) const;
  const Bundle* FindBundle(std::string_view name) const;
  const IndexSchema* FindIndex(std::string_view name) const;
  const System* FindSystem(std::string_view name) const;
  const Function* FindFunction(std::string_view name) const;
  // Also finds VEC2, VEC3 and VEC4.
  UserTypePtr FindType(std::string_view name) const;
  // Whether a component, relation, singleton, view or bundle has this name.
  bool HasName(std::string_view name) const;

  bool Contains(ComponentId id) const { return components_.Holds(ToIndex(id)); }
  const Component& component(ComponentId id) const { return components_[ToIndex(id)]->component; }
  const Field& field(FieldId id) const { return component(id.component).fields[id.position]; }
  const IndexSchema& index(IndexId id) const { return *indexes_[ToIndex(id)]; }

  // These list in order of creation, implicit indexes too.
  std::span<const IndexId> IndexesOf(ComponentId id) const {
    return components_[ToIndex(id)]->indexes;
  }
  std::vector<const Component*> components() const;
  std::vector<const View*> views() const;
  std::vector<const Bundle*> bundles() const;
  std::vector<const IndexSchema*> indexes() const;
  std::vector<const Function*> functions() const;
  // Without the built-in ones. Each comes after those that it uses.
  std::vector<UserTypePtr> types() const;
  // In the order in which they run.
  std::vector<const System*> systems() const;

  // Changes, for Store, which keeps the data in step. One that throws may be half done. The Add
  // calls choose the id, and fail with ErrorCode::duplicate_name.
  ComponentId AddComponent(Component component);
  void RenameComponent(ComponentId id, std::string name);
  // Its id and name must stay.
  Component& AlterComponent(ComponentId id);
  // Drops its indexes too.
  void DropComponent(ComponentId id);
  // Chooses a name if it has none.
  IndexId AddIndex(IndexSchema index);
  std::vector<IndexKey>& AlterIndexKeys(IndexId id);
  void DropIndex(IndexId id);
  void AddView(View view);
  void AddBundle(Bundle bundle);
  // The view or the bundle must exist.
  void SetBundlePattern(std::string_view name, std::string pattern_sql);
  void SetViewQuery(std::string_view name, std::string query_sql);
  // These fail with ErrorCode::unknown_name.
  void DropView(std::string_view name);
  void DropBundle(std::string_view name);
  // Replaces the system of that name, whose id it takes over, or adds one. `position` counts among
  // the others. These two cost in proportion to the number of systems.
  SystemId PutSystem(System system, std::size_t position);
  void DropSystem(SystemId id);
  // Replaces the function of that name, or adds one.
  void PutFunction(Function function);
  // It must exist.
  void DropFunction(std::string_view name);
  // These fail if the type would be unsound, or a field or a type still needs it.
  void AddType(UserType type);
  void AddLabel(std::string_view enumeration, std::string label);
  void DropType(std::string_view name);

 private:
  struct Entry {
    Component component;
    std::vector<IndexId> indexes;
  };
  struct Named {
    enum class Kind : std::uint8_t { kComponent, kView, kBundle };
    Kind kind = Kind::kComponent;
    std::size_t position = 0;
  };

  std::optional<std::size_t> Find(std::string_view name, Named::Kind kind) const;
  void Claim(std::string_view name, Named named);
  std::string ChooseName(const IndexSchema& index) const;

  std::uint64_t version_ = 0;
  // What was dropped leaves a gap.
  CowVector<Cow<Entry>> components_;
  CowVector<Cow<View>> views_;
  CowVector<Cow<Bundle>> bundles_;
  CowVector<Cow<IndexSchema>> indexes_;
  CowVector<Cow<System>> systems_;
  CowVector<Cow<UserTypePtr>> types_;
  CowVector<Cow<Function>> functions_;
  Cow<std::vector<SystemId>> system_order_;
  CowMap<std::string, Named> names_;
  CowMap<std::string, IndexId> index_names_;
  CowMap<std::string, SystemId> system_names_;
  CowMap<std::string, std::size_t> type_names_;
  CowMap<std::string, std::size_t> function_names_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_SCHEMA_CATALOG_H_
