// Whoever owns the world that is explored: a program with the server inside it, or the playground's
// worker. What goes wrong is thrown as Exception.
#ifndef ENTABLE_TOOLS_EXPLORER_CALLS_HOST_H_
#define ENTABLE_TOOLS_EXPLORER_CALLS_HOST_H_

#include <functional>
#include <string_view>

#include "entable/world.h"

namespace entable::explorer {

class Host {
 public:
  virtual ~Host() = default;

  // Neither it nor its forks can reach files.
  virtual World Snapshot() = 0;
  // Calls `work` where the world may be changed, and waits for that. Later snapshots show it.
  virtual void WithWorld(const std::function<void(World&)>& work) = 0;
  // Calls `work`, and cancels what that runs in `world` if it is too long, or `job` is cancelled.
  virtual void Watch(World& world, std::string_view job, const std::function<void()>& work) = 0;
  virtual void Cancel(std::string_view job) = 0;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_CALLS_HOST_H_
