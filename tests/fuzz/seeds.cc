#include "tests/fuzz/seeds.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "tests/fuzz/targets.h"
#include "tests/sql_runner/script.h"
#include "tests/support/sample.h"
#include "tests/support/saved_blocks.h"

namespace entable::test {
namespace {

std::vector<Script> SqlTests() {
  std::vector<Script> scripts;
  for (const auto& path : FindFiles(ENTABLE_TESTS "/sql", {".sql"})) {
    scripts.push_back(ReadScript(path));
  }
  return scripts;
}

// The name in `CREATE COMPONENT Name` or `INSERT INTO {Name`, or else nothing.
std::string NameSetUpBy(const Step& step) {
  const Lines words = Split(step.sql, ' ');
  if (words.size() < 3 || (words[0] != "CREATE" && words[0] != "INSERT") ||
      std::ranges::count(step.expectations, Expectation::Kind::kError, &Expectation::kind) > 0) {
    return "";
  }
  const std::string name = words[2].substr(words[2].starts_with('{') ? 1 : 0);
  return name.substr(0, name.find_first_of("(,};\n"));
}

// A statement, after those that create and first fill what it names.
std::string WithItsSetUp(const Script& script, std::size_t step) {
  std::string sql = script.steps[step].sql;
  for (const std::string_view verb : {"INSERT", "CREATE"}) {
    Lines done;
    std::string set_up;
    for (std::size_t i = 0; i < step; ++i) {
      const std::string name = NameSetUpBy(script.steps[i]);
      if (name.empty() || !script.steps[i].sql.starts_with(verb) ||
          sql.find(name) == std::string::npos || std::ranges::count(done, name) > 0) {
        continue;
      }
      done.push_back(name);
      set_up += script.steps[i].sql;
    }
    sql.insert(0, set_up);
  }
  return sql;
}

void AddSql(Lines& seeds) {
  for (const Lines& script : SampleScripts()) seeds.push_back(Join(script, ";\n"));
  for (const Script& script : SqlTests()) {
    for (std::size_t i = 0; i < script.steps.size(); ++i) seeds.push_back(WithItsSetUp(script, i));
  }
}

void AddFiles(std::string_view extension, Lines& seeds) {
  for (const Script& script : SqlTests()) {
    for (const InputFile& input : script.inputs) {
      if (input.name.ends_with(extension)) seeds.push_back(input.content);
    }
  }
  if (!std::filesystem::exists(ENTABLE_SHARED_DATA)) return;
  for (const auto& path : FindFiles(ENTABLE_SHARED_DATA, {extension})) {
    seeds.push_back(ReadBytes(path));
  }
}

void AddWorlds(Lines& seeds) {
  const auto add = [&](World world, const Lines& script) {
    for (const std::string& sql : script) static_cast<void>(world.query(sql));
    seeds.push_back(ContentOfSaved(world.save()->bytes));
  };
  const World sample = MakeSampleWorld(ModeNamed("default"), {});
  seeds.push_back(sample.save()->bytes);
  for (const Lines& script : SampleScripts()) add(sample.fork(), script);
  for (const Script& script : SqlTests()) {
    add(World(), SplitStatements(WithItsSetUp(script, script.steps.size() / 2)));
  }
}

void AddPatches(Lines& seeds) {
  const World sample = MakeSampleWorld(ModeNamed("default"), {});
  for (const Lines& script : SampleScripts()) {
    World world = sample.fork();
    for (const std::string& sql : script) {
      static_cast<void>(world.query(sql));
      seeds.push_back(ContentOfSaved(world.diff(sample).value()));
    }
  }
}

}  // namespace

Lines KeptCases(std::string_view target) {
  Lines cases;
  for (const auto& entry :
       std::filesystem::directory_iterator(Cat({ENTABLE_TESTS "/fuzz/cases/", target}))) {
    cases.push_back(ReadBytes(entry.path()));
  }
  return Sorted(cases);
}

Lines Seeds(std::string_view target) {
  Lines seeds = KeptCases(target);
  if (target == "sql") AddSql(seeds);
  if (target == "csv") {
    for (const char* extension : {".csv", ".tsv", ".txt"}) AddFiles(extension, seeds);
  }
  if (target == "json" || target == "flecs") AddFiles(".json", seeds);
  if (target == "load") AddWorlds(seeds);
  if (target == "apply") AddPatches(seeds);
  return seeds;
}

}  // namespace entable::test
