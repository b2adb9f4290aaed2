#include "tools/shell/shell.h"

#include <optional>
#include <string>

#include "entable/syntax.h"
#include "tools/shell/dot_commands.h"
#include "tools/shell/interrupt.h"
#include "tools/shell/line_editor.h"
#include "tools/shell/script.h"
#include "tools/shell/streams.h"

namespace entable::shell {
namespace {

// A dot command, or lines up to the end of a statement. Empty if abandoned; nothing after Ctrl-D.
std::optional<std::string> ReadEntry(LineEditor& editor) {
  std::string entry;
  do {
    const std::optional<std::string> line = editor.Read(entry.empty() ? "entable> " : "    ...> ");
    if (!line) {
      if (entry.empty() && !Interrupted()) return std::nullopt;
      editor.Remember(entry);
      return "";
    }
    entry += *line;
  } while (!LooksLikeDotCommand(entry) && !is_complete(entry));
  editor.Remember(entry);
  return entry;
}

}  // namespace

void RunShell(Runner& runner) {
  runner.display().interactive = TerminalWidth() > 0;
  const InterruptScope interrupts(runner.world());
  LineEditor editor(runner.world());
  Report("Entable " + std::string(version()) +
         ". End a statement with a semicolon; .help lists the commands.");
  while (const std::optional<std::string> entry = ReadEntry(editor)) {
    ClearInterrupt();
    if (RunText(runner, *entry, {}) == Outcome::kQuit) return;
    ClearInterrupt();
  }
}

}  // namespace entable::shell
