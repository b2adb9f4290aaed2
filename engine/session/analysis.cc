#include "engine/session/analysis.h"

#include <algorithm>

#include "common/strings.h"
#include "engine/exec/program/routine.h"
#include "planner/explain.h"

namespace entable::internal {
namespace {

std::string InMilliseconds(std::chrono::nanoseconds time) {
  const auto micros = std::chrono::round<std::chrono::microseconds>(time).count();
  return Concat(micros / 1000, '.', Concat(1000 + micros % 1000).substr(1), " ms");
}

std::string DescribeProfile(const NodeProfile& profile) {
  const auto& [starts, rows, examined, archetypes, time] = profile;
  if (starts == 0) return "    (never ran)";
  return Concat("    (rows: ", rows, examined > rows ? Concat(", examined: ", examined) : "",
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

std::vector<PlanLine> DescribeRun(const Execution& execution, const State& before,
                                  std::span<const std::string> parameter_names) {
  const auto annotate = [&](const Plan& node) {
    const auto found = execution.profile->find(&node);
    return found == execution.profile->end() ? std::nullopt : std::optional(found->second);
  };
  std::vector<PlanLine> lines = Explain(execution.plan, before, annotate, parameter_names);
  for (const auto& routine : execution.routines->all())
    lines.push_back({.kind = PlanLine::Kind::kSummary, .text = DescribeLoop(*routine)});
  return lines;
}

PlanLine DescribeOutcome(std::size_t returned, std::uint64_t changed,
                         std::chrono::nanoseconds time) {
  return {.kind = PlanLine::Kind::kSummary,
          .text = Concat("Returned ", CountOf(returned, "row"), " and changed ", changed, " in ",
                         InMilliseconds(time))};
}

std::string TextOf(const PlanLine& line) {
  std::string text =
      Concat(std::string(2 * line.depth, ' '), line.kind == PlanLine::Kind::kDetail ? "- " : "",
             line.text, line.profile ? DescribeProfile(*line.profile) : "");
  // Names and texts may hold line breaks, which would break the indentation.
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return text;
}

}  // namespace entable::internal
