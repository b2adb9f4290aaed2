// Ctrl-C in the shell. Outside the shell it ends the process, as for any other command.
#ifndef ENTABLE_TOOLS_SHELL_INTERRUPT_H_
#define ENTABLE_TOOLS_SHELL_INTERRUPT_H_

#include "entable/world.h"

namespace entable::shell {

// While one exists, Ctrl-C cancels the world's running statement and sets Interrupted().
class InterruptScope {
 public:
  explicit InterruptScope(World& world);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();
};

bool Interrupted();
void ClearInterrupt();

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_INTERRUPT_H_
