// What today's rows say about a pattern's or a relation's design: its keys, its dependencies, the
// normal forms that those break, and its fields that are NULL together.
#ifndef ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_ANALYSIS_H_
#define ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_ANALYSIS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/features/normal_forms/search.h"
#include "storage/schema/catalog.h"

namespace entable::internal {

enum class NormalForm : std::uint8_t { kFirst, kSecond, kThird, kBoyceCodd, kFourth, kFifth };

// Unique, minimal and never NULL. The entity is one too, and is not listed.
struct CandidateKey {
  FieldSet fields;
  bool is_coincidence = false;
};

struct Violation {
  Dependency dependency;
  NormalForm form{};  // the lowest that it breaks
};

// Among the links that agree on the determinant, every source is linked to every target.
struct MultivaluedDependency {
  FieldSet determinant;
  std::uint64_t wasted_bytes = 0;
};

struct Analysis {
  bool is_relation = false;
  Discoveries search;
  std::vector<CandidateKey> keys;
  std::vector<Violation> violations;  // the most wasteful first, and coincidences last
  std::optional<MultivaluedDependency> multivalued;
  // Two or more fields of one component each.
  std::vector<FieldSet> null_together;
};

// A relation comes with all of its fields, in order.
Analysis Analyse(const Catalog& catalog, const CodedRows& data, bool is_relation,
                 const SearchProgress& progress);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_ANALYSIS_H_
