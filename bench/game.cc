// How many enemies a whole tick of examples/survivors.sql holds in 16 ms, on one thread, and
// what tracking their positions, and recording, add.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <limits>
#include <sstream>
#include <vector>

#include "entable/entable.h"

namespace entable::bench {
namespace {

constexpr double kBudgetMs = 16;

World PlayedGame() {
  std::ostringstream script;
  script << std::ifstream(ENTABLE_GAME_SCRIPT).rdbuf();
  World world({.allow_files = true});
  world.run_script(script.str()).value();
  world.run_script("SET history = 0; DELETE FROM {Enemy}; UPDATE {Hero, Health} SET hp = 1000000")
      .value();
  return world;
}

// The mean over half a second of game time, in which every system but one has its turn.
double TickMs(const World& game, std::int64_t enemies, const std::string& setting = "") {
  constexpr int kTicks = 30;
  World world = game.fork();
  // A disc round the hero, as dense as 6,713 are on 1920 by 1080.
  world
      .query(R"(
      INSERT INTO Ghoul (prey, x, y)
      SELECT h.entity, x + radius * cos(angle), y + radius * sin(angle)
      FROM {Hero, Position} h CROSS JOIN
           (SELECT 2 * pi() * random() AS angle, sqrt(random() * :n * 309 / pi()) AS radius FROM range(:n)) disc;
      TICK 2)",
             enemies)
      .value();
  world.query(setting).value();
  const auto start = std::chrono::steady_clock::now();
  world.query("TICK ?; RECORD OFF", kTicks).value();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
             .count() /
         kTicks;
}

void Report() {
  const World game = PlayedGame();
  // The cost is nearly linear, so each guess is scaled from the one before.
  std::vector<std::int64_t> guesses{5000};
  for (int round = 0; round < 5; ++round) {
    const double scale = kBudgetMs / TickMs(game, guesses.back());
    guesses.push_back(static_cast<std::int64_t>(static_cast<double>(guesses.back()) * scale));
  }
  std::sort(guesses.end() - 3, guesses.end());
  std::cout << "game: a whole tick holds " << *(guesses.end() - 2) << " enemies in " << kBudgetMs
            << " ms\n";

  World tracked = game.fork();
  tracked.query("ALTER COMPONENT Position SET TRACKED").value();
  double plain_ms = std::numeric_limits<double>::infinity();
  double tracked_ms = plain_ms;
  for (int round = 0; round < 5; ++round) {
    plain_ms = std::min(plain_ms, TickMs(game, guesses.back()));
    tracked_ms = std::min(tracked_ms, TickMs(tracked, guesses.back()));
  }
  std::cout << "game: with Position tracked a tick takes " << std::setprecision(3)
            << tracked_ms / plain_ms << "x as long (target: 1.3x)\n";

  const std::string path =
      std::filesystem::temp_directory_path() / ("entable-game-" + std::to_string(getpid()));
  double history_ms = std::numeric_limits<double>::infinity();
  double recorded_ms = history_ms;
  for (int round = 0; round < 5; ++round) {
    history_ms = std::min(history_ms, TickMs(game, guesses.back(), "SET history = 8"));
    recorded_ms = std::min(recorded_ms, TickMs(game, guesses.back(), "RECORD TO '" + path + "'"));
  }
  std::filesystem::remove(path);
  std::cout << "game: with RECORD a tick takes " << recorded_ms / history_ms
            << "x as long as with history, the last sync included (target: 1.5x)\n";
}

}  // namespace
}  // namespace entable::bench

int main() {
  try {
    entable::bench::Report();
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
