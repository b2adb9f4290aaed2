#include "tools/shell/shell.h"

#include <optional>
#include <string>

#include "entable/syntax.h"
#include "tools/shell/dot_commands.h"
#include "tools/shell/interrupt.h"
#include "tools/shell/line_editor.h"
#include "tools/shell/script.h"
#include "tools/shell/streams.h"
#include "tools/shell/text.h"

namespace entable::shell {
namespace {

// What a newcomer types first. As SQL it would only wait for a semicolon, and then fail.
std::string WithForgottenDot(const std::string& line) {
  std::string word = LowerCase(Trim(line));
  if (word.ends_with(';')) word.pop_back();
  if (word == "help") return ".help\n";
  return word == "quit" || word == "exit" ? ".quit\n" : line;
}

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
    entry += entry.empty() ? WithForgottenDot(*line) : *line;
  } while (!LooksLikeDotCommand(entry) && !is_complete(entry));
  editor.Remember(entry);
  return entry;
}

}  // namespace

void RunShell(Runner& runner) {
  runner.display().interactive = TerminalWidth() > 0;
  const InterruptScope interrupts(runner.world());
  const std::unique_ptr<LineEditor> editor = LineEditor::Make(runner.world());
  Report("Entable " + std::string(version()) +
         ". End a statement with a semicolon; .help lists the commands.");
  while (const std::optional<std::string> entry = ReadEntry(*editor)) {
    ClearInterrupt();
    if (RunText(runner, *entry, {}) == Outcome::kQuit) return;
    ClearInterrupt();
  }
}

}  // namespace entable::shell
