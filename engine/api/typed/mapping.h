// How a list of C++ types maps to the components of one world.
//
// A world keeps a Mapping for each list that it has been given, and makes it again when the
// catalogue's version differs, which is how schema changes and rollbacks are noticed.
#ifndef ENTABLE_ENGINE_API_TYPED_MAPPING_H_
#define ENTABLE_ENGINE_API_TYPED_MAPPING_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/api/typed/finder_tables.h"
#include "entable/detail/calls.h"
#include "storage/write/change_plan.h"

namespace entable::internal {

class Session;

// The calls that change one entity.
enum class RowCall : std::uint8_t { kSpawn, kAdd, kSet, kRemove, kDestroy };

struct Mapping {
  // For any call but kDestroy.
  ChangePlan& PlanOf(RowCall call, const State& state) const {
    std::optional<ChangePlan>& plan = plans[static_cast<std::size_t>(call)];
    if (!plan) [[unlikely]]
      MakePlan(call, state);
    return *plan;
  }
  [[gnu::noinline]] void MakePlan(RowCall call, const State& state) const;

  std::uint64_t catalog_version = 0;
  // Whether the world has all the components. The rest is about those that it has.
  bool complete = true;
  // Whether a member is a text or an object, whose cell has to be made.
  bool has_handles = false;
  // Complete, and with neither handles nor checks.
  bool is_bare = false;
  std::vector<ComponentId> checked;  // those that have a CHECK
  std::vector<ComponentId> components;
  // Both in the order of the members.
  std::vector<FieldId> fields;
  std::vector<detail::FieldType> members;
  mutable FinderTables finder_tables;
  mutable std::array<std::optional<ChangePlan>, 4> plans;
};

// Gives a list of the host's its place in every world's tables, from 1.
std::uint32_t AssignNumber(std::atomic<std::uint32_t>& number, std::atomic<std::uint32_t>& last);

class Mappings {
 public:
  explicit Mappings(Session& session) : session_(session) {}

  // Good until the catalogue changes. Fails, naming the field, if a type and its component differ.
  const Mapping& Of(detail::TypeList& list, const Catalog& catalog) {
    const std::uint32_t number = list.number.load(std::memory_order_relaxed);
    const Mapping* known = number < by_number_.size() ? by_number_[number].get() : nullptr;
    return known != nullptr && known->catalog_version == catalog.version() ? *known : Remap(list);
  }

 private:
  [[gnu::noinline]] const Mapping& Remap(detail::TypeList& list);

  Session& session_;
  std::vector<std::unique_ptr<Mapping>> by_number_;
};

std::string_view ComponentNameOf(const detail::ComponentType& type);

// Creates the components that the world lacks. If it throws, some may have been created.
void CreateMissing(Session& session, const detail::TypeList& list);

// Fails unless `text` may be stored in the field.
void RequireStorableText(const Catalog& catalog, FieldId field, std::string_view text);
[[noreturn]] void FailNullInMember(const Catalog& catalog, FieldId field, Entity id);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_MAPPING_H_
