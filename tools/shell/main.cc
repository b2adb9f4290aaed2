// The entable command. docs/command.md describes it.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "tools/shell/arguments.h"
#include "tools/shell/pipe.h"
#include "tools/shell/runner.h"
#include "tools/shell/script.h"
#include "tools/shell/serve.h"
#include "tools/shell/shell.h"
#include "tools/shell/streams.h"
#include "tools/shell/system.h"

namespace entable::shell {
namespace {

Outcome RunInput(Runner& runner, const Input& input) {
  if (input.kind == Input::Kind::kSql) return RunText(runner, input.text, {.name = "<command>"});
  if (input.kind == Input::Kind::kWorld) return runner.LoadWorld(input.text);
  if (input.kind == Input::Kind::kScript) {
    LineReader file(input.text);
    return RunLines(runner, file, {.name = input.text});
  }
  LineReader standard_input;
  return RunLines(runner, standard_input, {.name = "<stdin>"});
}

bool Run(const Arguments& arguments) {
  if (arguments.serve && !CheckCanServe()) return false;
  // What is served may be built by scripts first.
  Runner runner(arguments.read_only && !arguments.serve);
  runner.display().format = arguments.format;
  // Their readers expect only replies, or only the address.
  runner.display().prints_results = !arguments.pipe && !arguments.serve;
  for (const Input& input : arguments.inputs) {
    const Outcome outcome = RunInput(runner, input);
    if (outcome != Outcome::kDone) return outcome == Outcome::kQuit;
  }
  if (arguments.pipe) return ServePipe(runner.world());
  if (arguments.serve) return ServeExplorer(runner.world(), arguments.port, !arguments.read_only);

  const auto is_world = [](const Input& input) { return input.kind == Input::Kind::kWorld; };
  if (!arguments.interactive && !std::ranges::all_of(arguments.inputs, is_world)) return true;
  if (WidthOfTerminal(kStandardInputFile) == 0)
    return RunInput(runner, {.kind = Input::Kind::kStandardInput}) != Outcome::kFailed;
  RunShell(runner);
  return true;
}

int Main(int argc, const char* const* argv) {
  PrepareProcess();
  try {
    const Arguments arguments = ParseArguments(argc, argv);
    Flush();
    if (arguments.exit_status) return *arguments.exit_status;
    return Run(arguments) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::bad_alloc&) {
    Report("entable: error: out of memory");
    return EXIT_FAILURE;
  }
}

}  // namespace
}  // namespace entable::shell

int main(int argc, char** argv) { return entable::shell::Main(argc, argv); }
