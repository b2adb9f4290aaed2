#include "engine/session/settings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "common/cell_text.h"
#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

using Given = const std::optional<Value>&;

constexpr std::int64_t kLargestSetting = std::numeric_limits<std::int64_t>::max();

[[noreturn]] void RefuseSetting(const Value& value, std::string_view expected) {
  Fail(ErrorCode::invalid_argument, Concat("expected ", expected, ", not ", DescribeValue(value)));
}

std::int64_t WholeNumber(const Value& value, std::int64_t least, std::int64_t most) {
  std::int64_t number = 0;
  if (IsFloat(value.type()) || !ParseCell(to_string(value), number))
    RefuseSetting(value, "a whole number");
  if (number < least) RefuseSetting(value, Concat("at least ", least));
  if (number > most) RefuseSetting(value, Concat("at most ", most));
  return number;
}

bool IsOn(Given value) {
  Bool on = 1;
  if (value && !ParseCell(to_string(*value), on)) RefuseSetting(*value, "on or off");
  return on != 0;
}

std::string OnOrOff(bool on) { return on ? "on" : "off"; }

constexpr auto kSpatialStrategies =
    std::to_array<std::string_view>({"auto", "per_cell", "per_entity", "nested_loop"});

void SetSpatialJoin(Session& session, Given value) {
  const auto found =
      std::ranges::find(kSpatialStrategies, value ? FoldCase(to_string(*value)) : "auto");
  if (found == kSpatialStrategies.end())
    RefuseSetting(*value, "auto, per_cell, per_entity or nested_loop");
  session.mutable_settings().spatial_join =
      static_cast<SpatialStrategy>(found - kSpatialStrategies.begin());
  session.results().Clear();
}

// 0 stands for no limit.
void RefuseLooser(std::uint64_t wanted, std::uint64_t of_host, std::string_view described) {
  if (of_host != 0 && (wanted == 0 || wanted > of_host)) {
    Fail(ErrorCode::not_allowed, Concat("the host program has limited it to ", described));
  }
}

std::size_t SizeInBytes(const Value& value) {
  static constexpr auto kUnits = std::to_array<std::string_view>({"kb", "mb", "gb", "tb"});
  std::string text = FoldCase(to_string(value));
  if (text.ends_with("ib")) text.erase(text.size() - 2, 1);
  double unit = 1;
  for (std::size_t i = 0; i < kUnits.size(); ++i) {
    if (text.ends_with(kUnits[i])) unit = std::ldexp(1, 10 * static_cast<int>(i + 1));
  }
  if (text.ends_with('b')) text.resize(text.size() - (unit == 1 ? 1 : 2));
  double number = 0;
  if (!ParseCell(text, number) || !(number * unit < 0x1p62))
    RefuseSetting(value, "a size such as '512MB'");
  if (number * unit < 0x1p20) RefuseSetting(value, "at least '1MB'");
  return static_cast<std::size_t>(number * unit);
}

void SetMemoryLimit(Session& session, Given value) {
  const std::size_t of_host = session.options().memory_limit;
  const std::size_t usual = of_host != 0 ? of_host : DefaultMemoryLimit();
  const std::size_t limit = value ? SizeInBytes(*value) : usual;
  RefuseLooser(limit, of_host, DescribeBytes(of_host));
  session.memory().set_limit(limit);
}

void SetTimeout(Session& session, Given value) {
  const std::int64_t of_host = session.options().timeout_ms;
  const std::int64_t timeout = value ? WholeNumber(*value, 0, kLargestSetting) : of_host;
  RefuseLooser(timeout, of_host, Concat(of_host));
  session.mutable_settings().timeout_ms = timeout;
}

void SetThreads(Session& session, Given value) {
  const std::int64_t threads =
      value ? WholeNumber(*value, 1, kMaxThreads) : UsualThreads(session.options());
  RefuseLooser(threads, session.options().threads, Concat(session.options().threads));
  session.mutable_settings().threads = threads;
}

void SetJit(Session& session, Given value) {
  const bool allowed = session.options().allow_jit;
  const bool on = value ? IsOn(value) : allowed;
  if (on && !allowed) Fail(ErrorCode::not_allowed, "the host program has turned it off");
  session.mutable_settings().jit = on;
}

constexpr std::array kSettings = {
    SettingInfo{
        "history",
        "How many ticks are kept for RESTORE TICK and AS OF TICK.",
        [](const Session& session) { return Concat(session.timeline().history()); },
        [](Session& session, Given value) {
          session.RequireWritable();
          session.timeline().SetHistory(value ? WholeNumber(*value, 0, kLargestSetting) : 0);
        },
    },
    SettingInfo{
        "jit",
        "Whether expressions are compiled to machine code where that pays.",
        [](const Session& session) { return OnOrOff(session.settings().jit); },
        SetJit,
    },
    SettingInfo{
        "memory_limit",
        "How much the world's rows, results and running statement may take.",
        [](const Session& session) { return DescribeBytes(session.memory().limit()); },
        SetMemoryLimit,
    },
    SettingInfo{
        "optimizer",
        "Whether plans are rewritten to run faster.",
        [](const Session& session) { return OnOrOff(session.settings().optimizer); },
        [](Session& session, Given value) { session.mutable_settings().optimizer = IsOn(value); },
    },
    SettingInfo{
        "result_cache",
        "Whether a query's result is kept while what it read is unchanged.",
        [](const Session& session) { return OnOrOff(session.settings().result_cache); },
        [](Session& session, Given value) {
          session.mutable_settings().result_cache = IsOn(value);
          if (!session.settings().result_cache) session.results().Clear();
        },
    },
    SettingInfo{
        "seed",
        "What random() starts from.",
        [](const Session& session) {
          return Concat(static_cast<std::int64_t>(session.state().counters().seed));
        },
        [](Session& session, Given value) {
          session.RequireWritable();
          const std::int64_t seed =
              value ? WholeNumber(*value, -kLargestSetting - 1, kLargestSetting) : 0;
          Counters& counters = session.store().counters();
          counters.seed = static_cast<std::uint64_t>(seed);
          counters.draws = 0;
          counters.read_draws = 0;
        },
    },
    SettingInfo{
        "spatial_join",
        "How pairs within a distance are found.",
        [](const Session& session) {
          return std::string(
              kSpatialStrategies[static_cast<std::size_t>(session.settings().spatial_join)]);
        },
        SetSpatialJoin,
    },
    SettingInfo{
        "threads",
        "How many threads a statement may use.",
        [](const Session& session) { return Concat(session.settings().threads); },
        SetThreads,
    },
    SettingInfo{
        "timeout_ms",
        "How long a statement may run; 0 is for ever.",
        [](const Session& session) { return Concat(session.settings().timeout_ms); },
        SetTimeout,
    },
};

}  // namespace

std::int64_t UsualThreads(const Options& options) {
  return std::clamp<std::int64_t>(options.threads, 1, kMaxThreads);
}

std::span<const SettingInfo> AllSettings() { return kSettings; }

}  // namespace entable::internal
