// Runs a script a statement at a time, and keeps what each gave.
//
// A long TICK outside a transaction can be run in slices. The run then stops with a place to go on
// from, so that the world can be looked at in between.
#ifndef ENTABLE_TOOLS_EXPLORER_CALLS_SCRIPT_H_
#define ENTABLE_TOOLS_EXPLORER_CALLS_SCRIPT_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "entable/detail/inspection.h"
#include "entable/world.h"

namespace entable::explorer {

using Clock = std::chrono::steady_clock;
using internal::StatementOutline;

struct Answer {
  QueryResult result;
  Clock::duration time{};
  std::vector<std::string> warnings = {};
};

struct ScriptPlace {
  std::size_t statement = 0;
  // Of that statement, if it is a TICK that has begun.
  std::int64_t ticks_done = 0;
  std::int64_t ticks = 0;
};

struct Outcome {
  std::size_t statement = 0;
  std::string_view text;
  std::optional<std::size_t> rows;  // if it gave a table
  std::uint64_t changed = 0;
  Clock::duration time{};
};

class Script {
 public:
  // Throws Exception at a syntax error. `sql` must outlive it.
  Script(World& world, std::string_view sql);

  const std::vector<StatementOutline>& statements() const { return statements_; }
  bool only_asks() const;

  // These throw Exception, with its place in the script.
  void RunSlice(World& world, ScriptPlace from);
  // Runs all but the last statement, and gives the plan of that, as measured. `world` is a copy.
  void Measure(World& world);

  // The last few.
  const std::deque<Outcome>& outcomes() const { return outcomes_; }
  // Of the last statement that ran, with the warnings of all.
  Answer& answer() { return answer_; }
  // Where a slice stopped, if not at the end.
  const std::optional<ScriptPlace>& rest() const { return rest_; }

 private:
  // `text` stands for the statement, and has it at `start` if it has it at all.
  QueryResult Query(World& world, const StatementOutline& statement, std::string_view text,
                    std::optional<std::size_t> start);
  void RunWhole(World& world, std::size_t number);
  // False if time ran out first.
  bool RunTicks(World& world, ScriptPlace& place, Clock::time_point end);
  void Note(std::size_t number, QueryResult result, std::uint64_t changed, Clock::duration time);

  std::string_view sql_;
  std::vector<StatementOutline> statements_;
  std::deque<Outcome> outcomes_;
  Answer answer_;
  std::optional<ScriptPlace> rest_;
};

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_CALLS_SCRIPT_H_
