#include "tests/property/trial.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "tests/support/sqlite.h"

namespace entable::test {

Trial::Trial(const Mode& mode, std::uint64_t seed)
    : mode_(mode), world_(MakeWorld(mode)), random_(seed) {
  if (!mode.settings.empty()) Note(Cat({mode.settings, ";"}));
}

void Trial::Note(std::string_view line) { script_.append(line).push_back('\n'); }

Result<QueryResult> Trial::Try(const std::string& sql) {
  Note(sql + ";");
  Result<QueryResult> result = world_.query(sql);
  if (!result) Note(Cat({"-- error: ", to_string(result.error().code)}));
  return result;
}

QueryResult Trial::Run(const std::string& sql) { return Try(sql).value(); }

void Trial::ExpectError(const std::string& sql, ErrorCode code) {
  const Result<QueryResult> result = Try(sql);
  Require(!result && result.error().code == code,
          Cat({"expected the error ", to_string(code), ", got ",
               result ? "none" : result.error().message}));
}

void Trial::ExpectRows(const std::string& sql, const Lines& expected) {
  CompareRows(sql, Sorted(expected), false);
}

void Trial::ExpectOrderedRows(const std::string& sql, const Lines& expected) {
  CompareRows(sql, expected, true);
}

void Trial::CompareRows(const std::string& sql, const Lines& expected, bool ordered) {
  const std::size_t script_size = script_.size();
  const Lines actual = FormatAsSqlite(Run(sql));
  RequireSameRows(expected, ordered ? actual : Sorted(actual));
  script_.resize(script_size);
}

void Require(bool holds, const std::string& fault) {
  if (!holds) throw std::runtime_error(fault);
}

void RequireSameRows(const Lines& expected, const Lines& actual) {
  if (expected != actual) throw std::runtime_error(DescribeDifference(expected, actual));
}

void RunTrials(int seeds, const std::function<void(Trial&)>& body) {
  if (const char* wanted = std::getenv("ENTABLE_SEEDS")) seeds = std::stoi(wanted);
  for (int seed = 1; seed <= seeds; ++seed) {
    for (const Mode& mode : kModes) {
      Trial trial(mode, seed);
      try {
        body(trial);
        trial.world().check().value();
      } catch (const std::runtime_error& error) {
        FAIL() << trial.script() << "-- Seed " << seed << " in mode " << mode.name
               << " went wrong at the statement above:\n"
               << error.what();
      }
    }
  }
}

}  // namespace entable::test
