// A host for the explorer's tests: it may reach files, ticks all the time, and allows no writes.
// With the argument "writable" it does allow them, and with "frozen" it also serves a read-only
// copy. It prints the address, and ends when its standard input does.
#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string_view>

#include "entable/entable.h"
#include "entable/explorer.h"

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  entable::World world({.allow_files = true});
  world
      .query(
          "CREATE COMPONENT Position (x FLOAT, y FLOAT);"
          "INSERT INTO Position SELECT i, i % 3 FROM range(10);"
          "CREATE SYSTEM drift AS UPDATE Position SET x = x + 1")
      .value();
  int ticks = 0;
  world.add_system("count_ticks", [&](entable::World&) { ++ticks; }).value();
  world.query("SET history = 20; CREATE SINGLETON Wind (speed FLOAT DEFAULT 2)").value();
  entable::Explorer explorer =
      entable::Explorer::start(
          world, {.allow_writes = !mode.empty(), .time_limit = std::chrono::seconds(2)})
          .value();
  std::cout << explorer.url() << '\n' << std::flush;

  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  while (poll(&input, 1, 20) == 0) {
    world.query("TICK").value();
    entable::World frozen = world.snapshot();
    explorer.sync(mode == "frozen" ? frozen : world);
  }
}
