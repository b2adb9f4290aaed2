// What the host has added to one world: functions and attached tables.
//
// They stand outside the world's state, so no rollback, RESTORE or LOAD touches them. A plan is
// good only for the version that it was made with. Forking copies no function.
#ifndef ENTABLE_ENGINE_SESSION_EXTENSIONS_H_
#define ENTABLE_ENGINE_SESSION_EXTENSIONS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/functions/registry.h"
#include "planner/plan.h"
#include "storage/page/cow.h"

namespace entable::internal {

class AttachedTable;
struct HostFunction;

class Extensions {
 public:
  std::uint64_t version() const { return version_; }

  // The host's functions over the built-in ones. Valid until the next AddFunction.
  const FunctionRegistry& functions() const;
  // Replaces the function that has its name and parameter types.
  void AddFunction(HostFunction function);

  // nullptr if there is none.
  std::shared_ptr<const ExternalTable> FindTable(std::string_view name) const;
  void Attach(const std::shared_ptr<AttachedTable>& table);
  void Detach(std::string_view name);

  // With the functions, but not the tables: a fork could outlive the memory behind those.
  Extensions Fork() const;

 private:
  using Overload = std::pair<std::string, std::vector<Type>>;

  std::uint64_t version_ = 0;
  Cow<std::map<Overload, std::shared_ptr<const HostFunction>>> functions_;
  // Made when first needed, so that adding many functions takes linear time.
  mutable std::shared_ptr<const FunctionRegistry> registry_;
  std::map<std::string, std::shared_ptr<AttachedTable>> tables_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_EXTENSIONS_H_
