// Distinct types for the things that storage numbers.
#ifndef ENTABLE_STORAGE_SCHEMA_IDS_H_
#define ENTABLE_STORAGE_SCHEMA_IDS_H_

#include <compare>
#include <cstdint>

namespace entable::internal {

// Components, relations and singletons share one numbering.
enum class ComponentId : std::uint32_t {};
enum class ArchetypeId : std::uint32_t {};
enum class IndexId : std::uint32_t {};
enum class SystemId : std::uint32_t {};

// Valid for one version of the catalogue.
struct FieldId {
  ComponentId component{};
  std::uint32_t position = 0;

  friend auto operator<=>(const FieldId&, const FieldId&) = default;
};

template <typename Id>
constexpr std::uint32_t ToIndex(Id id) {
  return static_cast<std::uint32_t>(id);
}

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_SCHEMA_IDS_H_
