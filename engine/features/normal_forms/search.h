// The search for keys and minimal functional dependencies, smallest determinants first.
//
// A sample of the rows refutes most candidates, and all the rows verify the rest. The work is
// bounded by a multiple of the number of cells, and counted rather than timed, so a search that
// stops early always stops at the same place.
#ifndef ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_SEARCH_H_
#define ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_SEARCH_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "engine/features/normal_forms/code_grouper.h"

namespace entable::internal {

inline constexpr std::size_t kMostDeterminingFields = 3;

// No part of the determinant determines any of the dependents, and it is not unique.
struct Dependency {
  FieldSet determinant;
  FieldSet dependents;
  // Of the dependents, in the rows that repeat a determinant.
  std::uint64_t wasted_bytes = 0;
  // Too few rows bear it out to tell it from chance.
  bool is_coincidence = false;
};

// Fields that have one value throughout take no part.
struct Discoveries {
  std::vector<FieldSet> unique_sets;  // minimal ones
  std::vector<Dependency> dependencies;
  // Every determinant of up to this many fields was tried.
  std::size_t searched_size = 0;
  bool stopped_early = false;
  // Whether there are too few fields for a wider determinant to exist.
  bool is_exhaustive = false;
};

using SearchProgress = std::function<void(std::uint64_t done, std::uint64_t total)>;

Discoveries SearchDependencies(const CodedRows& data, const SearchProgress& progress);

// How many ways there are to choose `size` of `count` things.
double Combinations(std::size_t count, std::size_t size);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_SEARCH_H_
