// Cancels a world on SIGINT, for hosts that cannot do so from a handler of their own.
#include <atomic>
#include <csignal>
#include <memory>
#include <mutex>
#include <thread>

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
    if (held != nullptr) sigaction(SIGINT, &previous, nullptr);
    target = nullptr;
    while (running_handlers != 0) std::this_thread::yield();
    held.swap(world);
    if (held == nullptr) return;
    sigaction(SIGINT, nullptr, &previous);
    target = &held->world;
    struct sigaction ours = previous;
    ours.sa_sigaction = Handle;
    ours.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &ours, nullptr);
  }

 private:
  static void Handle(int signal, siginfo_t* info, void* context) {
    ++running_handlers;
    if (World* world = target) world->cancel();
    const struct sigaction next = previous;
    --running_handlers;
    if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN) return;
    if ((next.sa_flags & SA_SIGINFO) != 0) return next.sa_sigaction(signal, info, context);
    next.sa_handler(signal);
  }

  static inline std::atomic<World*> target = nullptr;
  static inline std::atomic<int> running_handlers = 0;
  static inline struct sigaction previous = {};
};

}  // namespace

extern "C" entable_status entable_cancel_on_sigint(entable_world* world) {
  return StatusOf(
      [&] { SigintWatch::Set(world == nullptr ? nullptr : Handles<CWorld>::Get(world)); });
}

}  // namespace entable::internal
