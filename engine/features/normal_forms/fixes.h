// Writes the NORMALIZE statement for a finding, with a name that is free.
#ifndef ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_FIXES_H_
#define ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_FIXES_H_

#include <optional>
#include <set>
#include <span>
#include <string>

#include "engine/features/normal_forms/search.h"
#include "storage/state/state.h"

namespace entable::internal {

class FixWriter {
 public:
  FixWriter(const State& state, const CodedRows& data) : state_(state), data_(data) {}

  // Nothing if NORMALIZE cannot move the fields, or rows outside the pattern break the dependency.
  std::optional<std::string> Share(const Dependency& dependency);
  // Nothing for the fields of a link.
  std::optional<std::string> Split(const FieldSet& fields);

 private:
  bool HoldsForAllRows(ComponentId component, const FieldSet& determinant,
                       const FieldSet& dependents) const;
  const std::string& NameOf(std::uint32_t field) const;
  std::string ListOf(const FieldSet& fields) const;
  std::string Statement(const Component& component, const std::string& fields,
                        const FieldSet& moved, const std::string& stem);

  const State& state_;
  const CodedRows& data_;
  std::set<std::string> used_names_;  // folded
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_FIXES_H_
