// Save, load and continue equals continue: a world that is never saved runs beside one that keeps
// being replaced by a new world loaded from its bytes.
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "tests/property/trial.h"
#include "tests/property/world_statements.h"

namespace entable::test {
namespace {

class SavingTrial {
 public:
  explicit SavingTrial(Trial& trial) : trial_(trial), twin_(MakeWorld(trial.mode())) {}

  void Run() {
    Require(Both(kSavedSchema), "the schema was refused");
    for (int step = 0; step < 120; ++step) {
      if (trial_.Chance(8)) Reload();
      if (trial_.Chance(5)) {
        Both(Cat({"BEGIN; ", statements_.Write()}));
        Both(trial_.OneOf({"ROLLBACK", "COMMIT"}));
      }
      Both(trial_.Chance(70)   ? statements_.Write()
           : trial_.Chance(60) ? statements_.Time()
                               : statements_.Alter());
    }
    for (const char* sql : kSavedViews) Require(Both(sql), "the query failed");
    Require(trial_.world().save()->bytes == twin_.save()->bytes, "the worlds save differently");
  }

 private:
  bool Both(const std::string& sql) {
    const Result<QueryResult> result = trial_.Try(sql);
    RequireSameRows(RowsOrMessageOf(result), RowsOrMessageOf(twin_.query(sql)));
    Require(result || result.error().code != ErrorCode::syntax, "the statement is misspelt");
    return result.has_value();
  }

  // The bytes pass through a world that has another page size, or the same.
  void Reload() {
    trial_.Note("-- the twin is saved and loaded");
    const std::string bytes = twin_.save()->bytes;
    World between = MakeWorld(trial_.Pick(kModes));
    between.load(bytes).value();
    Require(between.save()->bytes == bytes, "a loaded world saves differently");
    if (trial_.Chance(70)) twin_ = MakeWorld(trial_.mode());
    Require(twin_.load(bytes)->empty(), "loading gave a warning");
    twin_.check().value();
    for (int i = 0; i < 3; ++i) Both(trial_.Pick(kSavedViews));
  }

  Trial& trial_;
  WorldStatements statements_{trial_};
  World twin_;
};

TEST(Saving, LoadingAndContinuingEqualsContinuing) {
  RunTrials(3, [](Trial& trial) { SavingTrial(trial).Run(); });
}

}  // namespace
}  // namespace entable::test
