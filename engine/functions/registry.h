// The functions that a statement may use, by name.
//
// Every Signature that a registry hands out is a ScalarFunction or, if is_aggregate, an
// AggregateFunction, and lives as long as the registry. A lookup is a binary search. Any number of
// threads may read a registry that nobody is adding to.
#ifndef ENTABLE_ENGINE_FUNCTIONS_REGISTRY_H_
#define ENTABLE_ENGINE_FUNCTIONS_REGISTRY_H_

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/functions/function.h"
#include "entable/value.h"
#include "planner/signature.h"

namespace entable::internal {

// A row of sys.functions: one overload.
struct FunctionListing {
  std::string name;
  std::string kind;       // "operator", "scalar", "aggregate" or "window"
  std::string signature;  // "clamp(FLOAT, FLOAT, FLOAT) -> FLOAT"
  std::string help;
};

class FunctionRegistry : public FunctionSignatures {
 public:
  // A name added here hides the same name in `base`, which must outlive this registry.
  explicit FunctionRegistry(const FunctionRegistry* base = nullptr) : base_(base) {}
  FunctionRegistry(const FunctionRegistry&) = delete;
  FunctionRegistry& operator=(const FunctionRegistry&) = delete;

  static const FunctionRegistry& Builtin();

  const std::vector<const Signature*>& Overloads(std::string_view name) const override;
  const Signature* Cast(Type from, Type to) const override;
  std::vector<std::string> Names() const override;
  // Special forms count; the base does not.
  bool Has(std::string_view name) const { return entries_.contains(name); }
  // Sorted by name. Leaves out casts and the names that begin with '$'.
  std::vector<FunctionListing> List() const;

  // The name and the help line are copied. A name has one help line: the first that it is given.
  void Add(ScalarFunction function, std::string_view help);
  void Add(AggregateFunction function, std::string_view help);
  // Lists a function that the binder builds itself. It has no overloads.
  void AddSpecialForm(std::string_view name, std::string_view signature, std::string_view help,
                      std::string_view kind = "scalar");

 private:
  static constexpr std::size_t kTypes = static_cast<std::size_t>(Type::blob) + 1;
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  struct Entry {
    std::vector<const Signature*> overloads;
    std::string special_signature;
    std::string help;
    std::string_view special_kind;
  };

  void Index(Signature& function, std::string_view help);
  std::map<std::string_view, const Entry*> VisibleEntries() const;

  const FunctionRegistry* base_;
  std::unordered_map<std::string, Entry, NameHash, std::equal_to<>> entries_;
  std::array<std::array<const Signature*, kTypes>, kTypes> casts_{};  // by the two types
  std::deque<ScalarFunction> scalars_;
  std::deque<AggregateFunction> aggregates_;
};

// "=", "<" and so on, for two values of `type`; nullptr for Type::null.
const ScalarFunction* BuiltinComparison(std::string_view name, Type type);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_REGISTRY_H_
