// The systems of systems.h as loops over arrays, written so that the compiler vectorises whatever
// it can. They check for no overflow.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "bench/harness.h"
#include "bench/systems.h"

namespace entable::bench {
namespace {

// A field's array, aligned as Entable's pages are. A NULL has the cell 0 and no flag in `present`.
template <typename T>
struct BodyColumn {
  BodyColumn(const BodyField& field, std::size_t size)
      : cells(static_cast<T*>(std::aligned_alloc(64, (size * sizeof(T) / 64 + 1) * 64))),
        present(field.has_nulls ? size : 0) {
    for (std::size_t i = 0; i < size; ++i) {
      const std::optional<double> value = field.Of(static_cast<std::int64_t>(i));
      cells[i] = static_cast<T>(value.value_or(0));
      if (field.has_nulls) present[i] = value.has_value() ? 1 : 0;
    }
  }

  double SumOfMagnitudes(std::size_t size) const {
    double sum = 0;
    for (std::size_t i = 0; i < size; ++i) sum += std::abs(static_cast<double>(cells[i]));
    return sum;
  }

  std::unique_ptr<T[], decltype([](T* array) { std::free(array); })> cells;
  std::vector<std::uint8_t> present;
};

// The size of the arrays, and the flags of the one that has NULLs.
struct Bodies {
  std::size_t size;
  const std::uint8_t* __restrict present;
};

template <typename Result, typename... T, std::size_t... kField>
Trial LoopTrial(const BodySystem& system, std::size_t size, Result (*loop)(Bodies, T*...),
                std::index_sequence<kField...> /*fields*/) {
  const std::vector<std::string> names = system.Fields();
  const auto columns = std::make_shared<std::tuple<BodyColumn<T>...>>(
      BodyColumn<T>(BodyFieldNamed(names.at(kField)), size)...);
  const Bodies bodies = {size, std::max({std::get<kField>(*columns).present.data()...})};
  const std::tuple arguments(bodies, std::get<kField>(*columns).cells.get()...);
  if constexpr (std::is_void_v<Result>) {
    return {[=] { std::apply(loop, arguments); },
            [=] { return (std::get<kField>(*columns).SumOfMagnitudes(size) + ...); }};
  } else {
    const auto result = std::make_shared<Result>();
    return {[=] { *result = std::apply(loop, arguments); },
            [result, columns] { return static_cast<double>(*result); }};
  }
}

// `loop` takes the system's fields in their order.
template <typename Result, typename... T>
Workload BodyLoop(const std::string& name, Result (*loop)(Bodies, T*...)) {
  std::vector<BodySystem> systems = BodySystems();
  systems.push_back(BodyTick());
  const BodySystem system = *std::ranges::find(systems, name, &BodySystem::name);
  return {"system_" + name, [=](std::int64_t entities) {
            return LoopTrial(system, entities, loop, std::index_sequence_for<T...>());
          }};
}

using Flags = std::uint8_t* __restrict;
using Ints = std::int32_t* __restrict;
using Bigints = std::int64_t* __restrict;
using Floats = float* __restrict;
using Doubles = double* __restrict;

// As bits, since the compiler would otherwise branch.
float Either(bool condition, float yes, float no) {
  const std::int32_t mask = -std::int32_t{condition};
  return std::bit_cast<float>((std::bit_cast<std::int32_t>(yes) & mask) |
                              (std::bit_cast<std::int32_t>(no) & ~mask));
}

void Regen(Bodies all, Ints hp, Ints regen, Ints max_hp) {
  for (std::size_t i = 0; i < all.size; ++i) hp[i] = std::min(hp[i] + regen[i], +max_hp[i]);
}

void Cooldown(Bodies all, Ints timer, Ints reload) {
  for (std::size_t i = 0; i < all.size; ++i) {
    const std::int32_t fresh = reload[i];
    timer[i] = timer[i] > 0 ? timer[i] - 1 : fresh;
  }
}

void Age(Bodies all, Ints timer) {
  for (std::size_t i = 0; i < all.size; ++i) ++timer[i];
}

void Animate(Bodies all, Ints frame) {
  for (std::size_t i = 0; i < all.size; ++i) frame[i] = (frame[i] + 1) % 12;
}

void AnimateEach(Bodies all, Ints frame, Ints frames) {
  for (std::size_t i = 0; i < all.size; ++i) frame[i] = (frame[i] + 1) % frames[i];
}

void Damage(Bodies all, Ints hp, Ints damage, Ints armor, Ints max_hp) {
  for (std::size_t i = 0; i < all.size; ++i) {
    hp[i] = std::min(std::max(hp[i] + 5 - damage[i] * (100 - armor[i]) / 100, 0), +max_hp[i]);
  }
}

void Dice(Bodies all, Bigints seed) {
  for (std::size_t i = 0; i < all.size; ++i) seed[i] = (seed[i] * 48271 + 11) % 2147483647;
}

void States(Bodies all, Ints state, Ints timer, Ints hp) {
  for (std::size_t i = 0; i < all.size; ++i) {
    const std::int32_t now = state[i];
    const std::int32_t left = timer[i];
    const std::int32_t next = std::int32_t{now == 0} + 2 * std::int32_t{now == 1};
    const std::int32_t unhurt = left > 0 ? now : next;
    state[i] = hp[i] < 10 ? 3 : unhurt;
    timer[i] = left > 0 ? left - 1 : 10 + 5 * now;
  }
}

template <std::int32_t kPercent>
void MoveWhere(Bodies all, Floats x, Floats y, Floats dx, Floats dy, Ints roll) {
  for (std::size_t i = 0; i < all.size; ++i) {
    const float step = Either(roll[i] < kPercent, kTimeStep, 0);
    x[i] += dx[i] * step;
    y[i] += dy[i] * step;
  }
}

void Shield(Bodies all, Ints shield, Ints regen) {
  for (std::size_t i = 0; i < all.size; ++i) {
    shield[i] = (shield[i] + regen[i]) % 64 & -std::int32_t{all.present[i]};
  }
}

void Haste(Bodies all, Floats x, Floats dx, Floats haste) {
  for (std::size_t i = 0; i < all.size; ++i) {
    x[i] += dx[i] * Either(all.present[i] != 0, haste[i], 1) * kTimeStep;
  }
}

void Economy(Bodies all, Doubles gold, Doubles wage) {
  for (std::size_t i = 0; i < all.size; ++i) gold[i] = std::max(gold[i] * 0.999 + wage[i] - 4, 0.0);
}

void Gravity(Bodies all, Doubles vx, Doubles vy, Doubles px, Doubles py) {
  for (std::size_t i = 0; i < all.size; ++i) {
    const double squared = px[i] * px[i] + py[i] * py[i] + 1;
    const double pull = kTimeStep / (squared * std::sqrt(squared));
    vx[i] -= px[i] * pull;
    vy[i] -= py[i] * pull;
  }
}

void LimitSpeed(Bodies all, Floats dx, Floats dy, Floats speed) {
  for (std::size_t i = 0; i < all.size; ++i) {
    const float length = std::sqrt(dx[i] * dx[i] + dy[i] * dy[i]);
    const float scale = Either(length > speed[i], speed[i] / length, 1);
    dx[i] *= scale;
    dy[i] *= scale;
  }
}

void Seek(Bodies all, Floats dx, Floats dy, Floats x, Floats y, Floats tx, Floats ty,
          Floats speed) {
  for (std::size_t i = 0; i < all.size; ++i) {
    const float across = tx[i] - x[i];
    const float up = ty[i] - y[i];
    const float scale = speed[i] / std::sqrt(across * across + up * up);
    dx[i] = across * scale;
    dy[i] = up * scale;
  }
}

void Spin(Bodies all, Floats qw, Floats qx, Floats qy, Floats qz, Floats dx, Floats dy) {
  for (std::size_t i = 0; i < all.size; ++i) {
    const float w = qw[i] - (dx[i] * qx[i] + dy[i] * qy[i]) * kTimeStep;
    const float x = qx[i] + (dx[i] * qw[i] + dy[i] * qz[i]) * kTimeStep;
    const float y = qy[i] + (dy[i] * qw[i] - dx[i] * qz[i]) * kTimeStep;
    const float z = qz[i] + (dx[i] * qy[i] - dy[i] * qx[i]) * kTimeStep;
    const float scale = 1 / std::sqrt(w * w + x * x + y * y + z * z);
    qw[i] = w * scale;
    qx[i] = x * scale;
    qy[i] = y * scale;
    qz[i] = z * scale;
  }
}

void Wrap(Bodies all, Floats x, Floats dx) {
  for (std::size_t i = 0; i < all.size; ++i)
    x[i] = std::fmod(x[i] + dx[i] * kTimeStep + 1000, 1000.F);
}

void Bounce(Bodies all, Floats x, Floats dx) {
  for (std::size_t i = 0; i < all.size; ++i) {
    const float was = x[i];
    x[i] += dx[i] * kTimeStep;
    dx[i] = Either(was < 0, std::abs(dx[i]), Either(was > 1000, -std::abs(dx[i]), dx[i]));
  }
}

void Sleep(Bodies all, Flags asleep, Floats dx, Floats dy, Ints state) {
  for (std::size_t i = 0; i < all.size; ++i) {
    asleep[i] = (dx[i] * dx[i] + dy[i] * dy[i] < 16) & ((state[i] | 2) == 2);
  }
}

// g++ vectorises no floor while it has to keep floating-point traps.
void Grid(Bodies all, Ints cell, Floats x, Floats y) {
  const auto floor = [](float number) {
    const auto whole = static_cast<std::int32_t>(number);
    return whole - std::int32_t{static_cast<float>(whole) > number};
  };
  for (std::size_t i = 0; i < all.size; ++i) cell[i] = floor(x[i] / 16) + 64 * floor(y[i] / 16);
}

std::int64_t TeamHp(Bodies all, Ints hp, Ints team) {
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < all.size; ++i) sum += hp[i] & -std::int32_t{team[i] == 3};
  return sum;
}

// Separate sums, since the compiler may not reorder those of floats.
double Energy(Bodies all, Floats dx, Floats dy, Ints hp) {
  const auto term = [&](std::size_t i) {
    return Either(hp[i] >= 50, dx[i] * dx[i] + dy[i] * dy[i], 0);
  };
  std::array<double, 32> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= all.size; i += sums.size()) {
    for (std::size_t way = 0; way < sums.size(); ++way) sums[way] += term(i + way);
  }
  double sum = 0;
  for (; i < all.size; ++i) sum += term(i);
  for (const double way : sums) sum += way;
  return sum;
}

std::int64_t Threat(Bodies all, Ints damage, Ints armor, Ints hp) {
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < all.size; ++i) {
    sum += damage[i] * armor[i] & -(std::int32_t{hp[i] >= 20} & std::int32_t{hp[i] <= 80});
  }
  return sum;
}

std::int32_t CountNear(Bodies all, Floats x, Floats y, Ints hp) {
  std::int32_t count = 0;
  for (std::size_t i = 0; i < all.size; ++i) {
    count += ((x[i] - 500) * (x[i] - 500) + (y[i] - 500) * (y[i] - 500) < 90000) & (hp[i] > 10);
  }
  return count;
}

std::int32_t CountHurt(Bodies all, Ints hp, Ints max_hp, Ints team) {
  std::int32_t count = 0;
  for (std::size_t i = 0; i < all.size; ++i) count += (hp[i] * 2 < max_hp[i]) & (team[i] != 3);
  return count;
}

void Heading(Bodies all, Floats dx, Floats dy, Floats angle, Floats speed) {
  for (std::size_t i = 0; i < all.size; ++i) {
    dx[i] = std::cos(angle[i]) * speed[i];
    dy[i] = std::sin(angle[i]) * speed[i];
  }
}

void Aim(Bodies all, Floats angle, Floats x, Floats y, Floats tx, Floats ty) {
  for (std::size_t i = 0; i < all.size; ++i) angle[i] = std::atan2(ty[i] - y[i], tx[i] - x[i]);
}

void Fog(Bodies all, Floats light, Floats x) {
  for (std::size_t i = 0; i < all.size; ++i) light[i] = std::exp(-0.004F * x[i]);
}

void Falloff(Bodies all, Floats light, Floats x, Floats speed) {
  for (std::size_t i = 0; i < all.size; ++i) light[i] = std::pow(1 + x[i] / 256, -speed[i]);
}

void Tide(Bodies all, Doubles vy, Doubles px) {
  for (std::size_t i = 0; i < all.size; ++i) vy[i] = 2 * std::sin(px[i] * 0.25 + 1);
}

void Growth(Bodies all, Doubles vx, Doubles wage, Doubles gold) {
  for (std::size_t i = 0; i < all.size; ++i) vx[i] = std::pow(1 + gold[i] / 1024, wage[i] / 3);
}

void SixLoops(Bodies all, Floats x, Floats y, Floats dx, Floats dy, Ints hp) {
  const auto clamp = [](float number) {
    return Either(number < 0, 0, Either(number > 1000, 1000, number));
  };
  for (std::size_t i = 0; i < all.size; ++i) dy[i] -= 0.5F;
  for (std::size_t i = 0; i < all.size; ++i) {
    dx[i] = dx[i] * 0.875F + 0.25F;
    dy[i] *= 0.875F;
  }
  for (std::size_t i = 0; i < all.size; ++i) {
    x[i] += dx[i] * kTimeStep;
    y[i] += dy[i] * kTimeStep;
  }
  for (std::size_t i = 0; i < all.size; ++i) {
    hp[i] -= std::min(+hp[i], 5) & -std::int32_t{y[i] < 0};
    dy[i] = Either(y[i] < 0, std::abs(dy[i]), dy[i]);
  }
  for (std::size_t i = 0; i < all.size; ++i) {
    x[i] = clamp(x[i]);
    y[i] = clamp(y[i]);
  }
  for (std::size_t i = 0; i < all.size; ++i) hp[i] += (x[i] < 500) & (hp[i] < 100);
}

const Registration kBodyLoops({
    BodyLoop("regen", Regen),
    BodyLoop("cooldown", Cooldown),
    BodyLoop("age", Age),
    BodyLoop("animate", Animate),
    BodyLoop("animate_each", AnimateEach),
    BodyLoop("damage", Damage),
    BodyLoop("dice", Dice),
    BodyLoop("states", States),
    BodyLoop("where_1", MoveWhere<1>),
    BodyLoop("where_50", MoveWhere<50>),
    BodyLoop("where_99", MoveWhere<99>),
    BodyLoop("shield", Shield),
    BodyLoop("haste", Haste),
    BodyLoop("economy", Economy),
    BodyLoop("gravity", Gravity),
    BodyLoop("limit_speed", LimitSpeed),
    BodyLoop("seek", Seek),
    BodyLoop("spin", Spin),
    BodyLoop("wrap", Wrap),
    BodyLoop("bounce", Bounce),
    BodyLoop("sleep", Sleep),
    BodyLoop("grid", Grid),
    BodyLoop("team_hp", TeamHp),
    BodyLoop("energy", Energy),
    BodyLoop("threat", Threat),
    BodyLoop("count_near", CountNear),
    BodyLoop("count_hurt", CountHurt),
    BodyLoop("heading", Heading),
    BodyLoop("aim", Aim),
    BodyLoop("fog", Fog),
    BodyLoop("falloff", Falloff),
    BodyLoop("tide", Tide),
    BodyLoop("growth", Growth),
    BodyLoop("tick", SixLoops),
});

}  // namespace
}  // namespace entable::bench
