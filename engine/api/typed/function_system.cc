// C++ functions as systems.
#include <algorithm>
#include <memory>
#include <utility>

#include "common/strings.h"
#include "engine/api/typed/entry.h"
#include "engine/exec/host/host_call.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/systems/host_system.h"
#include "entable/world.h"

namespace entable {
namespace internal {
namespace {

class FunctionSystem : public HostSystem {
 public:
  explicit FunctionSystem(std::function<void(World&)> function) : function_(std::move(function)) {}

  void Run(Session& session) const override {
    World world = WorldAccess::Over(session.shared_from_this());
    const InterruptScope typed_calls_finish(nullptr);
    const Session::CallbackScope callback(session, Session::Callback::kSystem);
    try {
      function_(world);
    } catch (...) {
      throw HostFailure("its function");
    }
  }

 private:
  std::function<void(World&)> function_;
};

void RequireValidSystem(const Catalog& catalog, std::string_view name,
                        const SystemOptions& options) {
  if (name.empty() || FindInvalidUtf8(name) != std::string_view::npos) {
    Fail(ErrorCode::invalid_argument, "the name of a system must be UTF-8, and not empty");
  }
  if (catalog.FindSystem(name) != nullptr) {
    Fail(ErrorCode::duplicate_name, Concat("there is a system named ", name, " already"), {},
         "DROP SYSTEM removes it");
  }
  if (options.every < 1) {
    Fail(ErrorCode::invalid_argument, Concat("`every` must be 1 or more, not ", options.every));
  }
  if (!options.before.empty() && !options.after.empty()) {
    Fail(ErrorCode::invalid_argument, "a system takes `before` or `after`, not both");
  }
}

std::size_t PlaceAmongSystems(const Catalog& catalog, const SystemOptions& options) {
  const std::vector<const System*> order = catalog.systems();
  const std::string& neighbour = options.before.empty() ? options.after : options.before;
  if (neighbour.empty()) return order.size();
  const auto found = std::ranges::find(order, &RequireSystem(catalog, {neighbour, {}}));
  return found - order.begin() + (options.before.empty() ? 1 : 0);
}

}  // namespace
}  // namespace internal

Result<void> World::add_system(std::string_view name, std::function<void(World&)> function,
                               const SystemOptions& options) {
  return Enter(session_.get(), [&](internal::Session& session) {
    session.RequireNoCallback();
    session.RequireWritable();
    if (!function) internal::Fail(ErrorCode::invalid_argument, "the system's function is empty");
    internal::RequireValidSystem(session.catalog(), name, options);
    const std::size_t position = internal::PlaceAmongSystems(session.catalog(), options);
    session.systems().ResetStatistics(name);
    session.store().PutSystem(
        {.name = std::string(name),
         .every = options.every,
         .host = std::make_shared<internal::FunctionSystem>(std::move(function))},
        position);
  });
}

Result<void> World::add_fallible_system(std::string_view name,
                                        std::function<Result<void>(World&)> function,
                                        const SystemOptions& options) {
  return internal::Catching([&] {
    std::function<void(World&)> throwing;
    if (function)
      throwing = [fallible = std::move(function)](World& world) { fallible(world).value(); };
    add_system(name, std::move(throwing), options).value();
  });
}

}  // namespace entable
