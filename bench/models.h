// The three agent models as plain C++, each with turns and with all agents acting at once.
//
// They have the rules of examples/ and bench/at_once/, and give the columns of those scripts' last
// queries. Their random numbers are their own, so only the means over many seeds can agree.
#ifndef ENTABLE_BENCH_MODELS_H_
#define ENTABLE_BENCH_MODELS_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace entable::bench {

using Outcome = std::vector<double>;

// SplitMix64, which is several times as fast as the standard library's generators.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  double Unit() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  int Below(std::size_t count) { return static_cast<int>((Next() >> 32) * count >> 32); }
  template <typename T>
  void Shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[Below(left)]);
  }

 private:
  std::uint64_t Next() {
    std::uint64_t bits = state_ += 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
    return bits ^ bits >> 31;
  }

  std::uint64_t state_;
};

template <bool kAtOnce>
class Flocking {
 public:
  static Outcome Run(std::uint64_t seed) { return Flocking(seed).Simulate(); }

 private:
  static constexpr int kBirds = kAtOnce ? 40'000 : 400;
  static constexpr int kCells = kAtOnce ? 100 : 10;
  static constexpr double kSight = 15;
  static constexpr double kSide = kCells * kSight;
  struct Bird {
    double x, y, dx, dy;
  };

  explicit Flocking(std::uint64_t seed) : random_(seed), cells_(std::size_t{kCells} * kCells) {
    for (int i = 0; i < kBirds; ++i) {
      birds_.push_back({random_.Unit() * kSide, random_.Unit() * kSide, 2 * random_.Unit() - 1,
                        2 * random_.Unit() - 1});
      CellOf(birds_[i]).push_back(i);
    }
  }

  static double Wrap(double x, double low) {
    return x < low ? x + kSide : x >= low + kSide ? x - kSide : x;
  }
  static int Line(double at) { return std::min(static_cast<int>(at * (1 / kSight)), kCells - 1); }
  std::vector<int>& CellOf(const Bird& bird) {
    return cells_[Line(bird.y) * kCells + Line(bird.x)];
  }

  template <typename Visit>
  void ForEachInSight(int self, const Visit& visit) const {
    const Bird bird = birds_[self];
    for (int row = Line(bird.y) + kCells - 1; row <= Line(bird.y) + kCells + 1; ++row) {
      for (int column = Line(bird.x) + kCells - 1; column <= Line(bird.x) + kCells + 1; ++column) {
        for (const int other : cells_[row % kCells * kCells + column % kCells]) {
          const double x = Wrap(birds_[other].x - bird.x, -kSide / 2);
          const double y = Wrap(birds_[other].y - bird.y, -kSide / 2);
          if (x * x + y * y <= kSight * kSight && other != self) visit(x, y, birds_[other]);
        }
      }
    }
  }

  Bird Flown(int self) const {
    double turn_x = 0;
    double turn_y = 0;
    int count = 0;
    ForEachInSight(self, [&](double x, double y, const Bird& other) {
      const double pull = x * x + y * y < 1 ? 0.03 - 0.015 : 0.03;
      turn_x += pull * x + 0.05 * other.dx;
      turn_y += pull * y + 0.05 * other.dy;
      ++count;
    });
    const Bird& bird = birds_[self];
    const double dx = bird.dx + turn_x / std::max(count, 1);
    const double dy = bird.dy + turn_y / std::max(count, 1);
    const double scale = 1 / std::sqrt(dx * dx + dy * dy);
    return {Wrap(bird.x + dx * scale, 0), Wrap(bird.y + dy * scale, 0), dx * scale, dy * scale};
  }

  void Place(int self, const Bird& flown) {
    std::vector<int>& from = CellOf(birds_[self]);
    std::vector<int>& to = CellOf(birds_[self] = flown);
    if (&from == &to) return;
    *std::ranges::find(from, self) = from.back();
    from.pop_back();
    to.push_back(self);
  }

  Outcome Simulate() {
    std::vector<int> order(kBirds);
    std::iota(order.begin(), order.end(), 0);
    std::vector<Bird> next(kAtOnce ? kBirds : 0);
    for (int step = 0; step < 100; ++step) {
      if constexpr (kAtOnce) {
        for (const std::vector<int>& cell : cells_) {
          for (const int self : cell) next[self] = Flown(self);
        }
        for (const int self : order) Place(self, next[self]);
      } else {
        random_.Shuffle(order);
        for (const int self : order) Place(self, Flown(self));
      }
    }
    double pairs = 0;
    double alignment = 0;
    for (const int self : order) {
      ForEachInSight(self, [&](double, double, const Bird& other) {
        ++pairs;
        alignment += birds_[self].dx * other.dx + birds_[self].dy * other.dy;
      });
    }
    return {pairs / kBirds, alignment / pairs};
  }

  Random random_;
  std::vector<Bird> birds_;
  std::vector<std::vector<int>> cells_;
};

template <bool kAtOnce>
class Schelling {
 public:
  static Outcome Run(std::uint64_t seed) { return Schelling(seed).Simulate(); }

 private:
  static constexpr int kSide = kAtOnce ? 1000 : 100;
  static constexpr int kAgents = kSide * kSide / 10 * 8;
  // With a border of two empty cells.
  static constexpr int kStride = kSide + 4;

  explicit Schelling(std::uint64_t seed) : random_(seed), teams_(std::size_t{kStride} * kStride) {
    for (int i = 0; i < kSide * kSide; ++i)
      free_.push_back((i / kSide + 2) * kStride + i % kSide + 2);
    for (int i = 0; i < kAgents; ++i) agents_.push_back(Settle(1 + i % 2));
  }

  int Settle(int team) {
    const int cell = std::exchange(free_[random_.Below(free_.size())], free_.back());
    free_.pop_back();
    teams_[cell] = static_cast<std::int8_t>(team);
    return cell;
  }

  int Friends(int cell) const {
    int count = -1;
    for (int y = -2; y <= 2; ++y) {
      for (int x = -2; x <= 2; ++x) count += teams_[cell + y * kStride + x] == teams_[cell] ? 1 : 0;
    }
    return count;
  }

  void TakeTurns() {
    random_.Shuffle(agents_);
    for (int& cell : agents_) {
      if (Friends(cell) >= 8) continue;
      const int home = std::exchange(cell, Settle(teams_[cell]));
      teams_[home] = 0;
      free_.push_back(home);
    }
  }

  void MoveAtOnce() {
    std::vector<std::pair<int*, int>> unhappy;
    for (int& cell : agents_) {
      if (Friends(cell) < 8) unhappy.emplace_back(&cell, teams_[cell]);
    }
    for (const auto& [cell, team] : unhappy) {
      teams_[*cell] = 0;
      free_.push_back(*cell);
    }
    for (const auto& [cell, team] : unhappy) *cell = Settle(team);
  }

  Outcome Simulate() {
    for (int step = 0; step < 20; ++step) kAtOnce ? MoveAtOnce() : TakeTurns();
    double friends = 0;
    double unhappy = 0;
    for (const int cell : agents_) {
      friends += Friends(cell);
      unhappy += Friends(cell) < 8 ? 1 : 0;
    }
    return {friends / kAgents, unhappy};
  }

  Random random_;
  std::vector<std::int8_t> teams_;  // 0 for a free cell
  std::vector<int> agents_;
  std::vector<int> free_;
};

template <bool kAtOnce>
class Wolves {
 public:
  static Outcome Run(std::uint64_t seed) { return Wolves(seed).Simulate(); }

 private:
  static constexpr int kSide = kAtOnce ? 1000 : 100;
  static constexpr int kCells = kSide * kSide;
  static constexpr int kNone = -1;
  static constexpr float kEaten = -1;
  struct Animal {
    int cell() const { return y * kSide + x; }

    int x, y;
    float energy;
    int next_in_cell = kNone;
  };

  explicit Wolves(std::uint64_t seed)
      : random_(seed), ripe_at_(kCells), first_sheep_(kCells, kNone) {
    for (int& tick : ripe_at_) tick = random_.Unit() < 0.5 ? 0 : 1 + random_.Below(10);
    const auto scatter = [&](std::vector<Animal>& animals, int count, int meal) {
      for (int i = 0; i < count; ++i) {
        animals.push_back({random_.Below(kSide), random_.Below(kSide),
                           static_cast<float>(1 + random_.Below(std::size_t{2} * meal))});
      }
    };
    scatter(sheep_, kCells / 10, 5);
    scatter(wolves_, kCells / 20, 13);
  }

  void Walk(Animal& animal) {
    const int cell = 5 + random_.Below(8);
    animal.x = (animal.x + cell % 3 - 1 + kSide) % kSide;
    animal.y = (animal.y + cell / 3 % 3 - 1 + kSide) % kSide;
    animal.energy -= 1;
  }

  void StarveAndBreed(std::vector<Animal>& animals, float least, double chance) {
    std::erase_if(animals, [&](const Animal& animal) { return animal.energy < least; });
    for (std::size_t i = 0, count = animals.size(); i < count; ++i) {
      if (random_.Unit() >= chance) continue;
      animals[i].energy /= 2;
      animals.push_back(animals[i]);
    }
  }

  void Graze(int tick) {
    if (!kAtOnce) random_.Shuffle(sheep_);
    for (Animal& sheep : sheep_) {
      Walk(sheep);
      if (ripe_at_[sheep.cell()] > tick) continue;
      ripe_at_[sheep.cell()] = tick + 10;
      sheep.energy += 5;
    }
  }

  // Sheep stand still meanwhile, so a list for each cell is made once.
  void Hunt() {
    if (wolves_.empty()) return;
    if (!kAtOnce) random_.Shuffle(wolves_);
    for (int i = 0; i < std::ssize(sheep_); ++i)
      sheep_[i].next_in_cell = std::exchange(first_sheep_[sheep_[i].cell()], i);
    for (Animal& wolf : wolves_) {
      Walk(wolf);
      int& first = first_sheep_[wolf.cell()];
      if (first == kNone) continue;
      int* link = &first;
      int count = 0;
      for (int i = first; i != kNone; i = sheep_[i].next_in_cell) ++count;
      for (int skipped = count > 1 ? random_.Below(count) : 0; skipped > 0; --skipped)
        link = &sheep_[*link].next_in_cell;
      sheep_[*link].energy = kEaten;
      *link = sheep_[*link].next_in_cell;
      if (kAtOnce) first = kNone;
      wolf.energy += 13;
    }
    for (const Animal& sheep : sheep_) first_sheep_[sheep.cell()] = kNone;
    std::erase_if(sheep_, [](const Animal& sheep) { return sheep.energy == kEaten; });
  }

  Outcome Simulate() {
    constexpr int kSteps = 100;
    for (int tick = 0; tick < kSteps; ++tick) {
      Graze(tick);
      if (kAtOnce) Hunt();
      StarveAndBreed(sheep_, 1, 0.4);
      if (!kAtOnce) Hunt();
      StarveAndBreed(wolves_, 0, 0.2);
    }
    const auto grass = std::ranges::count_if(ripe_at_, [](int tick) { return tick <= kSteps; });
    return {static_cast<double>(grass), static_cast<double>(sheep_.size()),
            static_cast<double>(wolves_.size())};
  }

  Random random_;
  std::vector<int> ripe_at_;
  std::vector<int> first_sheep_;
  std::vector<Animal> sheep_;
  std::vector<Animal> wolves_;
};

struct Model {
  const char* name;
  const char* script;  // from the root of the repository
  Outcome (*run)(std::uint64_t seed);
  // How many seeds give a row's answer.
  int seeds;
};

inline constexpr auto kModels = std::to_array<Model>({
    {"flocking", "examples/flocking.sql", Flocking<false>::Run, 8},
    {"schelling", "examples/schelling.sql", Schelling<false>::Run, 8},
    {"wolves", "examples/wolves.sql", Wolves<false>::Run, 8},
    {"flocking_at_once", "bench/at_once/flocking.sql", Flocking<true>::Run, 1},
    {"schelling_at_once", "bench/at_once/schelling.sql", Schelling<true>::Run, 1},
    {"wolves_at_once", "bench/at_once/wolves.sql", Wolves<true>::Run, 1},
});

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_MODELS_H_
