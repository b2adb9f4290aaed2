#include "tools/shell/serve.h"

#include <chrono>

#include "entable/detail/file_ban.h"
#include "entable/explorer.h"
#include "tools/shell/interrupt.h"
#include "tools/shell/streams.h"

namespace entable::shell {

#ifdef ENTABLE_HAS_EXPLORER

bool CheckCanServe() { return true; }

bool ServeExplorer(World& world, std::uint16_t port, bool allow_writes) {
  const internal::FileBan ban(world);  // for good, so any saved world may be opened in the page
  Result<Explorer> explorer = Explorer::start(
      world, {.port = port, .allow_writes = allow_writes, .time_limit = std::chrono::seconds(30)});
  if (!explorer) {
    Report("entable: error: " + explorer.error().describe());
    return false;
  }
  const InterruptScope interrupt(world);
  Print(explorer->url() + "\n");
  Report("Open that address in a browser. Ctrl-C stops the explorer.");
  while (!Interrupted()) explorer->sync(world, std::chrono::milliseconds(100));
  return true;
}

#else

bool CheckCanServe() {
  Report(
      "entable: error: this build has no explorer\n"
      "hint: ./dev build includes it; with plain CMake, install npm and cpp-httplib, and configure "
      "with -DENTABLE_BUILD_EXPLORER=ON");
  return false;
}

bool ServeExplorer(World& /*world*/, std::uint16_t /*port*/, bool /*allow_writes*/) {
  return CheckCanServe();
}

#endif

}  // namespace entable::shell
