// run_sql_tests [--modes=a,b] FILE_OR_FOLDER...
// Runs .sql tests and the SQL blocks of .md pages, each on a new world in each mode. Without
// --modes, the default mode is also run with each lesser SIMD target that this CPU has.
#include <absl/flags/flag.h>
#include <absl/flags/parse.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/functions/simd.h"
#include "tests/sql_runner/check.h"
#include "tests/sql_runner/script.h"
#include "tests/support/modes.h"
#include "tests/support/scratch_folder.h"

ABSL_FLAG(std::vector<std::string>, modes, {}, "the modes to run in; all of them by default");

namespace entable::test {
namespace {

class ScriptRunner {
 public:
  void RunOnLesserTargets(const Script& script) {
    const std::vector<internal::SimdTarget> targets = internal::SimdTargets();
    for (const internal::SimdTarget& target : std::span(targets).subspan(1)) {
      internal::ForceSimdTarget(target);
      Run(script, kModes[0], target.name);
      // A target that has no code generator interprets the loops.
      Run(script, kLoopModes[0], Cat({"loops on ", target.name}));
    }
    internal::ForceSimdTarget({});
  }

  void Run(const Script& script, const Mode& mode, std::string_view label) {
    if (std::ranges::count(script.skipped_modes, mode.name) > 0) return;
    const ScratchFolder scratch;
    for (const InputFile& input : script.inputs)
      std::ofstream(input.name, std::ios::binary) << input.content;
    World world = MakeWorld(mode);
    for (const Step& step : script.steps) {
      if (std::ranges::count(step.skipped_modes, mode.name) > 0) continue;
      ++statements_;
      const std::string faults = CheckStep(world, step);
      if (faults.empty()) continue;
      Report(Cat({script.name, ":", std::to_string(step.line)}), label, step.sql + faults);
    }
    if (const Result<void> sound = world.check(); !sound) {
      Report(script.name, label, Cat({"integrity check: ", sound.error().message, "\n"}));
    }
  }

  int Finish() const {
    std::cout << statements_ << " statements run, " << failures_.size() << " failures\n";
    return failures_.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  // A failure that is the same in a later mode is not printed again.
  void Report(const std::string& place, std::string_view label, const std::string& text) {
    if (!failures_.insert(place + text).second) return;
    std::cout << place << ": [" << label << "] " << text << '\n' << std::flush;
  }

  std::size_t statements_ = 0;
  std::set<std::string> failures_;
};

int RunSqlTests(std::span<char*> paths) {
  if (paths.empty()) throw std::runtime_error("usage: run_sql_tests [--modes=a,b] PATH...");
  std::vector<Mode> modes;
  for (const std::string& name : absl::GetFlag(FLAGS_modes)) modes.push_back(ModeNamed(name));
  const bool runs_all = modes.empty();
  if (runs_all) {
    modes.assign(kModes.begin(), kModes.end());
    modes.insert(modes.end(), kLoopModes.begin(), kLoopModes.end());
  }

  ScriptRunner runner;
  for (const char* path : paths) {
    for (const std::filesystem::path& file : FindFiles(path, {".sql", ".md"})) {
      const Script script = ReadScript(file);
      for (const Mode& mode : modes) runner.Run(script, mode, mode.name);
      if (runs_all) runner.RunOnLesserTargets(script);
    }
  }
  return runner.Finish();
}

}  // namespace
}  // namespace entable::test

int main(int argc, char** argv) {
  try {
    std::vector<char*> arguments = absl::ParseCommandLine(argc, argv);
    return entable::test::RunSqlTests(std::span(arguments).subspan(1));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
