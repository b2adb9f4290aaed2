// What Tab offers. The catalogue is read afresh each time, so it is never stale.
#ifndef ENTABLE_TOOLS_SHELL_COMPLETION_H_
#define ENTABLE_TOOLS_SHELL_COMPLETION_H_

#include <string>
#include <string_view>
#include <vector>

#include "entable/world.h"

namespace entable::shell {

struct Completion {
  std::string_view word;             // the end of the text, which a choice replaces
  std::vector<std::string> choices;  // sorted, and distinct whatever their case
  std::string shared;                // how all of them start
};

Completion Complete(World& world, std::string_view before_cursor);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_COMPLETION_H_
