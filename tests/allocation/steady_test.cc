// A tick like the one before it asks neither operator new nor the kernel for memory.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

#include "entable/entable.h"
#include "tests/allocation/failing_new.h"

// Under AddressSanitizer the library has no pool, so that stale pointers show.
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if !defined(__SANITIZE_ADDRESS__) && !__has_feature(address_sanitizer)

namespace entable::test {
namespace {

std::atomic<int> mappings_made = 0;

constexpr const char* kSteadyGame = R"(
    CREATE SINGLETON Clock (dt FLOAT DEFAULT 0.0625);
    CREATE COMPONENT Position (x FLOAT DEFAULT 0, y FLOAT);
    CREATE COMPONENT Velocity (dx FLOAT DEFAULT 1, dy FLOAT DEFAULT -2);
    CREATE COMPONENT Health (hp INT DEFAULT 9);
    CREATE COMPONENT Cooldown (remaining FLOAT DEFAULT 0.25);
    CREATE COMPONENT Sprite (image INT DEFAULT 0);
    INSERT INTO {Position, Velocity, Sprite} (y) SELECT i % 4 FROM range(:n);
    INSERT INTO {Position, Velocity, Health, Cooldown} (y) SELECT i % 3 FROM range(:n);
    INSERT INTO {Position, Health, Sprite} (y) SELECT i FROM range(:n))";

constexpr const char* kSteadySystems = R"(
    CREATE SYSTEM fall AS UPDATE Velocity SET dy = dy - 8 * Clock.dt;
    CREATE SYSTEM move AS UPDATE {Position, Velocity} SET x = x + dx * Clock.dt, y = y + dy * Clock.dt;
    CREATE SYSTEM bounce AS UPDATE {Position, Velocity} SET dy = -dy WHERE y < 0 AND dy < 0;
    CREATE SYSTEM poison AS UPDATE Health SET hp = hp - 3;
    CREATE SYSTEM revive AS UPDATE Health SET hp = 9 WHERE hp <= 0;
    CREATE SYSTEM reload EVERY 2 TICKS AS UPDATE Cooldown
      SET remaining = CASE WHEN remaining > 0 THEN remaining - Clock.dt ELSE 0.25 END;
    CREATE SYSTEM animate AS UPDATE Sprite SET image = (image + 1) % 8)";

World SteadyGame(int entities_of_each_kind, const Options& options = {}) {
  World world(options);
  world.query(kSteadyGame, entities_of_each_kind).value();
  world.query(kSteadySystems).value();
  return world;
}

// After some ticks to warm up.
testing::AssertionResult TicksSteadily(World& world) {
  constexpr int kTicks = 16;
  Statement tick = world.prepare("TICK").value();
  for (int i = 0; i < kTicks; ++i) tick.run().value();
  const int mappings_before = mappings_made;
  if (mappings_before == 0) return testing::AssertionFailure() << "mappings are not counted";

  StartFailing(Failing::kTheRest, 0);
  bool ticked = true;
  for (int i = 0; i < kTicks; ++i) ticked = tick.run() && ticked;
  if (StopFailing()) return testing::AssertionFailure() << "a tick called operator new";
  if (!ticked) return testing::AssertionFailure() << "a tick failed";
  if (mappings_made != mappings_before) return testing::AssertionFailure() << "a tick called mmap";
  return testing::AssertionSuccess();
}

TEST(SteadyTick, AllocatesNothing) {
  for (const int entities : {100, 9000}) {
    World world = SteadyGame(entities);
    EXPECT_TRUE(TicksSteadily(world)) << entities;
  }
}

TEST(SteadyTick, AllocatesNothingOnTwoThreads) {
  World world = SteadyGame(70'000, {.threads = 2});
  // The second thread needs scratch memory when it first helps, and on a busy machine that is late.
  testing::AssertionResult steady = TicksSteadily(world);
  for (int attempt = 0; attempt < 4 && !steady; ++attempt) steady = TicksSteadily(world);
  EXPECT_TRUE(steady);
}

}  // namespace
}  // namespace entable::test

// Takes the place of the C library's.
extern "C" void* mmap(void* address, std::size_t bytes, int protection, int flags, int file,
                      off_t offset) noexcept {
  ++entable::test::mappings_made;
  return reinterpret_cast<void*>(
      syscall(SYS_mmap, address, bytes, protection, flags, file, offset));
}

#endif
