#include "tests/allocation/sweep.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <optional>
#include <string>

#include "engine/api/world_access.h"
#include "engine/session/session.h"
#include "storage/write/archetype_collection.h"
#include "tests/allocation/failing_new.h"
#include "tests/support/lines.h"
#include "tests/support/modes.h"

namespace entable::test {
namespace {

// Nothing if the call made do with what was allowed.
using Outcome = std::optional<Result<QueryResult>>;

std::int64_t StrideOf([[maybe_unused]] Failing failing) {
#ifndef NDEBUG
  if (failing != Failing::kOneBlock && std::getenv("ENTABLE_EVERY_ALLOCATION") == nullptr)
    return 41;
#endif
  return 1;
}

// Neither handler allocates.
Result<QueryResult> Catching(const Call& call, World& world) {
  try {
    return call(world);
  } catch (const Exception& exception) {
    return Error{.code = exception.error().code};
  } catch (const std::bad_alloc&) {
    return Error{.code = ErrorCode::out_of_memory};
  }
}

Outcome CallWhileFailing(const Call& call, World& world, Failing failing, std::int64_t allowed) {
  StartFailing(failing, allowed);
  Result<QueryResult> result = Catching(call, world);
  return StopFailing() ? Outcome(std::move(result)) : std::nullopt;
}

Outcome CallUnderLimit(const Call& call, World& world, std::size_t spare_bytes) {
  internal::MemoryAccount& account = internal::WorldAccess::SessionOf(world).memory();
  const std::size_t usual = account.limit();
  account.set_limit(account.used() + spare_bytes);
  Result<QueryResult> result = Catching(call, world);
  account.set_limit(usual);
  return result ? std::nullopt : Outcome(std::move(result));
}

std::string Describe(const Result<QueryResult>& result) {
  if (!result) return Cat({to_string(result.error().code), ": ", result.error().message});
  return Cat({std::to_string(result->changed()), " changed\n", Join(FormatRows(*result), "\n")});
}

// While a copy of a State lives, a write to it must replace one of the pointers at its top. So
// equal bytes prove that nothing changed, and far sooner than saving does.
auto TopOf(World& world) {
  std::array<std::byte, sizeof(internal::State)> bytes{};
  std::memcpy(bytes.data(),
              static_cast<const void*>(&internal::WorldAccess::SessionOf(world).state()),
              bytes.size());
  return bytes;
}

// What the call does when memory is plentiful.
class Expectation {
 public:
  Expectation(World world, const Call& call)
      : before_(world.save()->bytes),
        result_(Describe(call(world).value())),
        after_(world.save()->bytes) {}

  // These return the fault, if there is one.
  std::string OfFailure(const Result<QueryResult>& result, World& world, bool touched) const {
    if (result.error().code != ErrorCode::out_of_memory) return Describe(result);
    return touched ? Compare(world, before_, "the failure changed the world") : "";
  }
  std::string OfSuccess(const Result<QueryResult>& result, World& world, bool touched) const {
    if (Describe(result) != result_) return "the result is wrong: " + Describe(result);
    // A collection of archetypes that lacks memory is only put off.
    internal::Store& store = internal::WorldAccess::SessionOf(world).store();
    if (internal::State state = store.state(); state.counters().archetype_churn != 0) {
      internal::CollectArchetypesIfDue(state, 0);
      if (state.counters().archetype_churn == 0) store.Restore(std::move(state));
    }
    return touched ? Compare(world, after_, "the call left the wrong world") : "";
  }

 private:
  static std::string Compare(World& world, const std::string& saved, const char* fault) {
    if (const Result<void> sound = world.check(); !sound) return sound.error().message;
    return world.save()->bytes == saved ? "" : fault;
  }

  std::string before_;
  std::string result_;
  std::string after_;
};

}  // namespace

void SweepCopies(const World& sample, const Call& call,
                 const std::function<void(World&)>& prepare) {
  const auto make_world = [&] {
    World world = sample.fork();
    if (prepare) prepare(world);
    return world;
  };
  const Expectation expected(make_world(), call);
  bool finished = false;
  const auto find_fault = [&](const std::function<Outcome(World&)>& attempt) -> std::string {
    World world = make_world();
    const World copy = world.fork();
    const auto top = TopOf(world);
    const Outcome outcome = attempt(world);
    finished = !outcome;
    if (finished) return "";
    const bool touched = TopOf(world) != top;
    if (*outcome) return expected.OfSuccess(*outcome, world, true);
    const std::string fault = expected.OfFailure(*outcome, world, touched);
    return fault.empty() ? expected.OfSuccess(Catching(call, world), world, touched) : fault;
  };
  // Returns whether the sweep goes on.
  const auto step = [&](std::int64_t allowed, std::string_view what, const auto& attempt) {
    const std::int64_t live = LiveAllocations();
    std::string fault = find_fault(attempt);
    if (fault.empty() && LiveAllocations() != live) fault = "memory leaked";
    EXPECT_EQ(fault, "") << "after " << allowed << what;
    return !finished && fault.empty();
  };
  for (const Failing failing : {Failing::kOne, Failing::kTheRest, Failing::kOneBlock}) {
    std::int64_t count = 0;
    const auto attempt = [&](World& world) {
      return CallWhileFailing(call, world, failing, count);
    };
    while (step(count, failing == Failing::kOneBlock ? " blocks" : " allocations", attempt))
      count += StrideOf(failing);
  }
  std::int64_t bytes = 0;
  const auto attempt = [&](World& world) { return CallUnderLimit(call, world, bytes); };
  while (step(bytes, " bytes", attempt)) bytes += 64 + bytes / 2;
}

void SweepInPlace(const World& sample, const Call& call) {
  const std::string bytes = sample.save()->bytes;
  const auto make_world = [&] {
    World world = MakeWorld(ModeNamed("tiny_pages"));
    world.load(bytes).value();
    return world;
  };
  const Expectation expected(make_world(), call);
  for (const Failing failing : {Failing::kTheRest, Failing::kOneBlock}) {
    // Loading is slow, so one world takes all the failures, and keeps what each leaves cached.
    World world = make_world();
    for (std::int64_t count = 0;; count += StrideOf(failing)) {
      StartFailing(failing, count);
      const Result<QueryResult> result = Catching(call, world);
      StopFailing();
      ASSERT_EQ(result ? expected.OfSuccess(result, world, true)
                       : expected.OfFailure(result, world, true),
                "")
          << "in place, after " << count;
      if (result) break;
    }
  }
}

}  // namespace entable::test
