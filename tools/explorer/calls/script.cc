#include "tools/explorer/calls/script.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "tools/explorer/calls/limits.h"

namespace entable::explorer {
namespace {

// 0 for a count that TICK would refuse.
std::int64_t CountOf(World& world, const StatementOutline& tick) {
  if (tick.count.empty()) return tick.until.empty() ? 1 : std::numeric_limits<std::int64_t>::max();
  const Result<QueryResult> result = world.query("SELECT " + std::string(tick.count));
  if (!result || result->row_count() != 1) return 0;
  const Value count = result->at(0, 0);
  const bool is_whole = count.type() == Type::int32 || count.type() == Type::int64;
  return is_whole ? count.as<std::int64_t>() : 0;
}

}  // namespace

Script::Script(World& world, std::string_view sql)
    : sql_(sql), statements_(internal::OutlineScript(world, sql).value()) {}

bool Script::only_asks() const { return std::ranges::all_of(statements_, &StatementOutline::asks); }

void Script::RunSlice(World& world, ScriptPlace from) {
  const Clock::time_point end = Clock::now() + kSliceTime;
  for (; from.statement < statements_.size(); from = {from.statement + 1}) {
    const StatementOutline& statement = statements_[from.statement];
    if (from.ticks == 0 && statement.ticks && !internal::IsInTransaction(world))
      from.ticks = CountOf(world, statement);
    if (!statement.ticks || from.ticks <= 0) {
      RunWhole(world, from.statement);
    } else if (!RunTicks(world, from, end)) {
      rest_ = from;
      return;
    }
  }
}

void Script::Measure(World& world) {
  if (statements_.empty())
    throw Exception({ErrorCode::invalid_statement, "there is no statement to measure"});
  for (std::size_t number = 0; number < statements_.size(); ++number) {
    const StatementOutline& statement = statements_[number];
    // An earlier statement may have brought a system back.
    if (statement.runs_systems && Script(world, statement.text).statements_[0].calls_host) {
      throw Exception({ErrorCode::not_allowed, "the host's own systems cannot run on a copy"});
    }
    if (number + 1 < statements_.size() || statement.explains) {
      RunWhole(world, number);
    } else {
      const std::string prefix = "EXPLAIN ANALYZE ";
      Note(number, Query(world, statement, prefix + std::string(statement.text), prefix.size()), 0,
           {});
    }
  }
}

QueryResult Script::Query(World& world, const StatementOutline& statement, std::string_view text,
                          std::optional<std::size_t> start) {
  Result<QueryResult> result = world.query(text);
  if (!result) {
    Error error = result.error();
    if (error.line == 0 || !start || error.offset < *start) {
      error.offset = 0;
      error.length = statement.text.size();
    } else {
      error.offset -= *start;
    }
    error.offset += statement.text.data() - sql_.data();
    error.line = 1 + std::ranges::count(sql_.substr(0, error.offset), '\n');
    throw Exception(std::move(error));
  }
  for (const std::string& warning : result->warnings()) {
    std::vector<std::string>& all = answer_.warnings;
    if (all.size() < kMaxWarnings && std::ranges::count(all, warning) == 0) all.push_back(warning);
  }
  return std::move(*result);
}

void Script::RunWhole(World& world, std::size_t number) {
  const Clock::time_point start = Clock::now();
  const QueryResult result = Query(world, statements_[number], statements_[number].text, 0);
  Note(number, result, result.changed(), Clock::now() - start);
}

bool Script::RunTicks(World& world, ScriptPlace& place, Clock::time_point end) {
  const StatementOutline& tick = statements_[place.statement];
  const std::string words =
      tick.until.empty() ? "TICK " : "TICK UNTIL " + std::string(tick.until) + " LIMIT ";
  const Clock::time_point start = Clock::now();
  std::uint64_t changed = 0;
  QueryResult result;
  for (std::int64_t step = 1; place.ticks_done < place.ticks; step *= 2) {
    const std::int64_t wanted = std::min(step, place.ticks - place.ticks_done);
    result = Query(world, tick, words + std::to_string(wanted), std::nullopt);
    const std::int64_t done = tick.until.empty() ? wanted : result.at(0, 0).as<std::int64_t>();
    changed += result.changed();
    place.ticks_done += done;
    if (done < wanted) place.ticks = place.ticks_done;
    if (Clock::now() >= end) break;
  }
  if (!tick.until.empty()) result = world.query("SELECT ? AS ticks", place.ticks_done).value();
  Note(place.statement, result, changed, Clock::now() - start);
  return place.ticks_done >= place.ticks;
}

void Script::Note(std::size_t number, QueryResult result, std::uint64_t changed,
                  Clock::duration time) {
  const bool is_table = !result.columns().empty();
  outcomes_.push_back({number, statements_[number].text,
                       is_table ? std::optional(result.row_count()) : std::nullopt, changed, time});
  if (outcomes_.size() > kMaxOutcomes) outcomes_.pop_front();
  answer_.result = std::move(result);
  answer_.time += time;
}

}  // namespace entable::explorer
