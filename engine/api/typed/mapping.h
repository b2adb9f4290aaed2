// How a list of C++ types maps to the components of one world.
//
// A world keeps a Mapping for each list that it has been given, and makes it again when the
// catalogue's version differs, which is how schema changes and rollbacks are noticed.
#ifndef ENTABLE_ENGINE_API_TYPED_MAPPING_H_
#define ENTABLE_ENGINE_API_TYPED_MAPPING_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/api/typed/finder_tables.h"
#include "entable/detail/calls.h"
#include "storage/write/row_shape.h"

namespace entable::internal {

class Session;

struct Mapping {
  std::uint64_t catalog_version = 0;
  // Whether the world has all the components. The rest is about those that it has.
  bool complete = true;
  // Its fields are in the order of the members.
  RowShape shape;
  std::vector<detail::FieldType> members;
  bool has_text = false;
  bool has_checks = false;
  // Complete, with neither of those: a write is the Store's business alone.
  bool simple = false;
  mutable FinderTables finder_tables;
};

class Mappings {
 public:
  explicit Mappings(Session& session) : session_(session) {}

  // Good until the catalogue changes. Fails, naming the field, if a type and its component differ.
  const Mapping& Of(detail::TypeList& list, const Catalog& catalog) {
    const Mapping* known = Latest(list);
    return known != nullptr && known->catalog_version == catalog.version() ? *known : Remap(list);
  }
  // For whichever catalogue it was made; nullptr if there is none.
  const Mapping* Latest(const detail::TypeList& list) const {
    const std::uint32_t number = list.number.load(std::memory_order_relaxed);
    return number < by_number_.size() ? by_number_[number].get() : nullptr;
  }

 private:
  const Mapping& Remap(detail::TypeList& list);

  Session& session_;
  std::vector<std::unique_ptr<Mapping>> by_number_;
};

std::string_view ComponentNameOf(const detail::ComponentType& type);

// Creates the components that the world lacks. If it throws, some may have been created.
void CreateMissing(Session& session, const detail::TypeList& list);

// Fails unless `text` may be stored in the field.
void RequireStorableText(const Catalog& catalog, FieldId field, std::string_view text);
// Fails unless the CHECK constraints hold for the ids.
void VerifyChecks(Session& session, const Mapping& mapping, std::span<const Entity> ids);
[[noreturn]] void FailNullInMember(const Catalog& catalog, FieldId field, Entity id);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_MAPPING_H_
