#include "tests/support/modes.h"

#include <span>
#include <stdexcept>
#include <string>

namespace entable::test {

const Mode& ModeNamed(std::string_view name) {
  std::string message = "no mode is named '" + std::string(name) + "'; the modes are";
  for (const auto modes : std::array<std::span<const Mode>, 2>{kModes, kLoopModes}) {
    for (const Mode& mode : modes) {
      if (mode.name == name) return mode;
      message.append(" ").append(mode.name);
    }
  }
  throw std::runtime_error(message);
}

World MakeWorld(const Mode& mode) {
  World world = internal::WorldAccess::Make({.allow_files = true}, mode.tuning);
  if (!mode.settings.empty()) world.query(mode.settings).value();
  return world;
}

}  // namespace entable::test
