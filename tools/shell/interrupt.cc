#include "tools/shell/interrupt.h"

#include <atomic>

namespace entable::shell {
namespace {

std::atomic<World*> world_to_cancel = nullptr;
std::atomic<bool> interrupted = false;

void OnInterrupt(int /*signal*/) {
  interrupted = true;
  if (World* world = world_to_cancel) world->cancel();
}

}  // namespace

InterruptScope::InterruptScope(World& world) {
  world_to_cancel = &world;
  struct sigaction action{};  // without SA_RESTART, so that the line editor stops reading
  action.sa_handler = OnInterrupt;
  sigaction(SIGINT, &action, &previous_);
}

InterruptScope::~InterruptScope() {
  sigaction(SIGINT, &previous_, nullptr);
  world_to_cancel = nullptr;
}

bool Interrupted() { return interrupted; }
void ClearInterrupt() { interrupted = false; }

}  // namespace entable::shell
