#include "engine/session/analysis.h"

#include "common/strings.h"
#include "engine/exec/program/routine.h"
#include "planner/explain.h"

namespace entable::internal {
namespace {

std::string InMilliseconds(std::chrono::nanoseconds time) {
  const auto micros = std::chrono::round<std::chrono::microseconds>(time).count();
  return Concat(micros / 1000, '.', Concat(1000 + micros % 1000).substr(1), " ms");
}

std::string DescribeProfile(const Profile& profile, const Plan& node) {
  const auto found = profile.find(&node);
  if (found == profile.end()) return "";
  const auto& [starts, rows, examined, archetypes, time] = found->second;
  if (starts == 0) return "  (never ran)";
  return Concat("  (rows: ", rows, examined > rows ? Concat(", examined: ", examined) : "",
                archetypes > starts ? Concat(", archetypes: ", archetypes) : "",
                time.count() > 0 ? Concat(", time: ", InMilliseconds(time)) : "",
                starts > 1 ? Concat(", starts: ", starts) : "", ')');
}

std::string DescribeLoop(const program::Routine& routine) {
  const program::InstructionSet set = routine.compiled_for();
  return Concat(
      "Loop of ", routine.purpose(), ": ", CountOf(routine.program().code.size(), "operation"),
      ", ",
      set == program::InstructionSet::kNone ? "interpreted" : Concat("compiled for ", NameOf(set)));
}

}  // namespace

std::vector<std::string> DescribeRun(const Execution& execution, const State& before,
                                     std::span<const std::string> parameter_names) {
  const auto annotate = [&](const Plan& node) { return DescribeProfile(*execution.profile, node); };
  std::vector<std::string> lines = Explain(execution.plan, before, annotate, parameter_names);
  for (const auto& routine : execution.routines->all()) lines.push_back(DescribeLoop(*routine));
  return lines;
}

std::string DescribeOutcome(std::size_t returned, std::uint64_t changed,
                            std::chrono::nanoseconds time) {
  return Concat("Returned ", CountOf(returned, "row"), " and changed ", changed, " in ",
                InMilliseconds(time));
}

}  // namespace entable::internal
