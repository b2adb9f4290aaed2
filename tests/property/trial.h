// One seed of a property test in one mode: a world, its random choices, and the script so far.
#ifndef ENTABLE_TESTS_PROPERTY_TRIAL_H_
#define ENTABLE_TESTS_PROPERTY_TRIAL_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

#include "entable/world.h"
#include "tests/support/lines.h"
#include "tests/support/modes.h"

namespace entable::test {

// Whatever finds a fault throws std::runtime_error, which ends the trial.
class Trial {
 public:
  Trial(const Mode& mode, std::uint64_t seed);

  const Mode& mode() const { return mode_; }
  World& world() { return world_; }
  const std::string& script() const { return script_; }

  // The standard's distributions differ between libraries, so these use none.
  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool Chance(int percent) { return Between(0, 99) < percent; }
  std::string Number(int low, int high) { return std::to_string(Between(low, high)); }
  template <typename Range>
  const auto& Pick(const Range& items) {
    return *std::next(items.begin(), Between(0, static_cast<int>(items.size()) - 1));
  }
  std::string OneOf(std::initializer_list<std::string_view> items) {
    return std::string(Pick(items));
  }

  // Adds a line to the script.
  void Note(std::string_view line);
  Result<QueryResult> Try(const std::string& sql);
  QueryResult Run(const std::string& sql);
  void ExpectError(const std::string& sql, ErrorCode code);
  // A query that matches the rows in any order. It is left out of the script if it does.
  void ExpectRows(const std::string& sql, const Lines& expected);
  void ExpectOrderedRows(const std::string& sql, const Lines& expected);

 private:
  void CompareRows(const std::string& sql, const Lines& expected, bool ordered);

  Mode mode_;
  World world_;
  std::mt19937_64 random_;
  std::string script_;
};

void Require(bool holds, const std::string& fault);
void RequireSameRows(const Lines& expected, const Lines& actual);

// Runs `body` for each seed in each mode and checks integrity after it. The first fault fails the
// current test. ENTABLE_SEEDS in the environment replaces `seeds`.
void RunTrials(int seeds, const std::function<void(Trial&)>& body);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_PROPERTY_TRIAL_H_
