// The statements of tests/sample/, short of memory.
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "tests/allocation/sweep.h"
#include "tests/support/sample.h"
#include "tests/support/scratch_folder.h"

namespace entable::test {
namespace {

Call Running(const std::string& sql) {
  return [sql](World& world) { return world.query(sql); };
}

TEST(Statements, FailCleanly) {
  const ScratchFolder scratch;
  std::filesystem::copy(ENTABLE_TESTS "/fuzz/cases/flecs/scene.json", ".");
  const World sample = MakeSampleWorld(ModeNamed("default"), {.allow_files = true});
  for (const Lines& script : SampleScripts()) {
    World world = sample.fork();
    // A fork has no transaction, so each has to open its own.
    std::string transaction;
    for (const std::string& sql : script) {
      SCOPED_TRACE(sql);
      SweepCopies(world, Running(sql), [&](World& fork) { fork.query(transaction).value(); });
      if (script[0] == "BEGIN") {
        transaction += sql + ';';
      } else {
        world.query(sql).value();
      }
    }
  }
}

TEST(Statements, FailCleanlyWhileWritingInPlace) {
  const World sample = MakeSampleWorld(ModeNamed("default"), {});
  for (const Lines& script : SampleScripts()) {
    const std::string& sql = script[0];
    if (!sql.starts_with("INSERT") && !sql.starts_with("UPDATE") && !sql.starts_with("DELETE")) {
      continue;
    }
    SCOPED_TRACE(sql);
    SweepInPlace(sample, Running(sql));
  }
}

TEST(Statements, FailCleanlyOnTwoThreads) {
  const World sample = MakeSampleWorld(ModeNamed("threads"), {});
  SweepCopies(sample, Running("SELECT y, sum(x) FROM Pos GROUP BY y ORDER BY y"));
  SweepCopies(sample, Running("UPDATE Pos SET x = x + 1"));
}

}  // namespace
}  // namespace entable::test
