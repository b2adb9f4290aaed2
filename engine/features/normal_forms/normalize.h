// NORMALIZE: moves fields, with their values, checks and indexes, from one component to a new one.
// It refuses whatever would lose a value or a constraint, or change what stored SQL means.
#ifndef ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_NORMALIZE_H_
#define ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_NORMALIZE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "storage/schema/schema.h"

namespace entable::internal {

class Session;

struct Normalization {
  enum class Kind : std::uint8_t {
    // Each entity that has a value gets the new component.
    kSplit,
    // A new entity for each value of the determinant, which moves too, and a reference to it.
    kShare,
    // The determinant is an end of a link. It stays, and the entity there gets the new component.
    kToLinkEnd,
  };

  Kind kind{};
  Component from;
  // Distinct positions in `from`: the determinant, and then its dependents.
  std::vector<std::uint32_t> fields;
  std::size_t determinant_count = 0;
  std::string into;  // a free name
};

// Atomic. Returns how many entities got the new component.
std::size_t Normalize(Session& session, const Normalization& normalization);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_NORMALIZE_H_
