// The fields of a component that a name stands for. A lookup compares it with each of them.
#ifndef ENTABLE_PLANNER_BIND_FIELD_RUNS_H_
#define ENTABLE_PLANNER_BIND_FIELD_RUNS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "planner/bind/binding.h"

namespace entable::internal::binder {

// A field, the leaves of a composite, or all of a component.
struct FieldRun {
  const Field& field(std::size_t i = 0) const { return component->fields[range.first + i]; }
  std::string_view name() const;

  const Component* component = nullptr;
  FieldRange range;
  // The bytes that the names of the fields share: that of the composite, and its dot.
  std::size_t prefix = 0;
  bool is_row = false;
};

// With an empty range if there is none.
FieldRun FindRun(const Component& component, std::string_view path);
FieldRun WholeComponent(const Component& component);
// Whether it has two to four fields, all of them numbers.
bool IsVector(const Component& component);
// The field, or a row of the leaves. `read` takes a position in the component.
ExprPtr ReadRun(Binding& binding, const FieldRun& run, Span span,
                absl::FunctionRef<ExprPtr(std::uint32_t)> read);

// These fail with a hint: a near miss, or another component that has such a field.
FieldRun ResolveRun(const Binding& binding, const Component& component, const ast::Name& path);
[[noreturn]] void FailUnknownField(const Binding& binding, const ast::Name& field,
                                   std::string_view owner, std::span<const std::string> known);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_FIELD_RUNS_H_
