#include "tools/shell/interrupt.h"

#include <atomic>

#include "tools/shell/system.h"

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
  CatchCtrlC(OnInterrupt);
}

InterruptScope::~InterruptScope() {
  CatchCtrlC(nullptr);
  world_to_cancel = nullptr;
}

bool Interrupted() { return interrupted; }
void ClearInterrupt() { interrupted = false; }

}  // namespace entable::shell
