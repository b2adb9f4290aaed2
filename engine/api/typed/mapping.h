// How a list of C++ types maps to the components of one world.
//
// A world keeps a Mapping for each list that it has been given, and makes it again when the
// catalogue's version differs, which is how schema changes and rollbacks are noticed.
#ifndef ENTABLE_ENGINE_API_TYPED_MAPPING_H_
#define ENTABLE_ENGINE_API_TYPED_MAPPING_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/api/typed/finder_tables.h"
#include "engine/api/typed/struct_schema.h"
#include "engine/session/starting_values.h"
#include "entable/detail/calls.h"
#include "storage/write/change_plan.h"

namespace entable::internal {

class Session;

// The calls that change one entity, link or singleton.
enum class RowCall : std::uint8_t {
  kSpawn,
  kAdd,
  kSet,
  kRemove,
  kDestroy,
  kClone,
  kLink,
  kUnlink,
  kSetSingleton,
};

// For a row that has more fields than its structs give: by a bundle, or left by a migration.
struct Starter {
  std::unique_ptr<StartingValues> values;
  // The ends of a link, the structs' fields, and then those of `values`.
  ChangePlan insert;
  ChangePlan add;
  std::vector<ComponentId> checked = {};
};

// The first of RowCall, each of which is one step of a plan.
inline constexpr std::size_t kPlannedCalls = 4;

// In Session::attached_edges. It has a plan there if the call is nothing but its step.
inline std::size_t PlaceOfEdge(const detail::TypeList& list, RowCall call) {
  return list.number.load(std::memory_order_relaxed) * kPlannedCalls +
         static_cast<std::size_t>(call);
}

struct Mapping {
  // kSet is also for a link or a singleton.
  ChangePlan& PlanOf(RowCall call, Session& session) const {
    std::optional<ChangePlan>& plan = plans[static_cast<std::size_t>(call)];
    if (!plan) [[unlikely]]
      MakePlan(call, session);
    return *plan;
  }
  [[gnu::noinline]] void MakePlan(RowCall call, Session& session) const;
  bool NeedsStarter(RowCall call) const {
    return call == RowCall::kLink || (has_other_fields && call <= RowCall::kAdd);
  }

  const detail::TypeList* list = nullptr;
  std::uint64_t catalog_version = 0;
  // Whether the world has all the components. The rest is about those that it has.
  bool complete = true;
  // Whether a component has fields that its struct lacks.
  bool has_other_fields = false;
  std::vector<ComponentId> checked;  // those with a CHECK that their struct could break
  std::vector<ComponentId> components;
  // Both in the order of the members.
  std::vector<FieldId> fields;
  std::vector<detail::FieldType> members;
  // Those whose fields may hold what they cannot: no CHECK says otherwise, or the enum has more.
  std::vector<std::size_t> unguarded;
  mutable FinderTables finder_tables;
  mutable std::array<std::optional<ChangePlan>, kPlannedCalls> plans;
  mutable std::map<std::string, std::unique_ptr<Starter>, std::less<>> starters;  // by bundle
};

// Gives a list of the host's its place in every world's tables, from 1.
std::uint32_t AssignNumber(std::atomic<std::uint32_t>& number, std::atomic<std::uint32_t>& last);

class Mappings {
 public:
  explicit Mappings(Session& session) : session_(session) {}
  Mappings(Session& fork, const Mappings& original) : session_(fork), owners_(original.owners_) {}

  // Good until the catalogue changes. Fails, naming the field, if a type and its component differ.
  const Mapping& Of(detail::TypeList& list, const Catalog& catalog) {
    const std::uint32_t number = list.number.load(std::memory_order_relaxed);
    const Mapping* known = number < by_number_.size() ? by_number_[number].get() : nullptr;
    return known != nullptr && known->catalog_version == catalog.version() ? *known : Remap(list);
  }

  // After a migration: the component is this type's from now on, whatever other fields it has.
  void Adopt(const detail::ComponentType& type);

 private:
  // The struct that last stood for a component. Another may do so once this one no longer fits.
  struct Owner {
    std::string name;
    std::vector<StructLeaf> leaves;
    bool allows_other_fields = false;
  };

  static std::vector<FieldId> MatchFields(const Owner& owner, const Component& component);
  const Owner& Claim(const detail::ComponentType& type, const Component& component,
                     std::vector<FieldId>& fields);
  void Add(const detail::ComponentType& type, const Component& component, Mapping& mapping);
  [[gnu::noinline]] const Mapping& Remap(detail::TypeList& list);

  Session& session_;
  std::vector<std::unique_ptr<Mapping>> by_number_;
  std::map<std::string, Owner> owners_;  // by the folded name of the component
};

// nullptr if the name is free. Fails if it is that of another kind of thing.
const Component* FindComponentOf(const Catalog& catalog, const detail::ComponentType& type);
// Creates the components that the world lacks. If it throws, some may have been created.
void CreateMissing(Session& session, const detail::TypeList& list);

// Fails unless `bytes` may be stored in the field, which is a TEXT or a BLOB.
void RequireStorableBytes(const Catalog& catalog, FieldId field, std::string_view bytes);
// Fails unless each of the cells that is not NULL is within the bounds of `member`.
void RequireWithinMember(const Catalog& catalog, FieldId field, const detail::FieldType& member,
                         const Vector& cells, std::span<const Entity> ids);
[[noreturn]] void FailNullInMember(const Catalog& catalog, FieldId field, Entity id);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_MAPPING_H_
