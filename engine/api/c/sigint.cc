// Cancels a world on SIGINT, for hosts that cannot do so from a handler of their own.
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

#include "common/platform/system.h"
#include "engine/api/c/handles.h"
#include "engine/api/c/status.h"

namespace entable::internal {
namespace {

class SigintWatch {
 public:
  // nullptr ends the watch.
  static void Set(std::shared_ptr<CWorld> world) {
    static std::mutex mutex;
    static auto& held = *new std::shared_ptr<CWorld>();
    const std::lock_guard lock(mutex);
    WatchCtrlC(nullptr);
    target = nullptr;
    while (running_handlers != 0) std::this_thread::yield();
    held.swap(world);
    if (held == nullptr) return;
    target = &held->world;
    WatchCtrlC(Handle);
  }

 private:
  static void Handle() {
    ++running_handlers;
    if (World* world = target) world->cancel();
    --running_handlers;
  }

  static inline std::atomic<World*> target = nullptr;
  static inline std::atomic<int> running_handlers = 0;
};

}  // namespace

extern "C" entable_status entable_cancel_on_sigint(entable_world* world) {
  return StatusOf(
      [&] { SigintWatch::Set(world == nullptr ? nullptr : Handles<CWorld>::Get(world)); });
}

}  // namespace entable::internal
