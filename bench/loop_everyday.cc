// The statements of everyday.h as plain loops over arrays. They check for no overflow.
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bench/everyday.h"

namespace entable::bench {
namespace {

struct Units {
  explicit Units(std::int64_t entities) : size(entities) {
    for (std::int64_t i = 0; i < entities; ++i) {
      x.push_back(PositionOf(i).x);
      dx.push_back(VelocityOf(i).dx);
      dy.push_back(VelocityOf(i).dy);
      hp.push_back(HealthOf(i).hp);
      team.push_back(HealthOf(i).team);
      gold.push_back(GoldOf(i));
      wage.push_back(WageOf(i));
      shield.push_back(ShieldOf(i).value_or(0));
      has_shield.push_back(ShieldOf(i).has_value() ? 1 : 0);
      kind.push_back(CallingOf(i));
      title.push_back(TitleOf(i));
      guild.push_back(GuildOf(i, entities));
      if (const std::optional<float> its_heat = HeatOf(i)) {
        burning.push_back(static_cast<std::uint32_t>(i));
        heat.push_back(*its_heat);
      }
      burning_number.push_back(HeatOf(i) ? static_cast<std::uint32_t>(burning.size()) : 0);
    }
  }

  std::size_t size;
  std::vector<float> x, dx, dy;
  std::vector<std::int32_t> hp, team, shield, guild;
  std::vector<std::uint8_t> has_shield;
  std::vector<double> gold, wage;
  std::vector<std::string> kind, title;
  // A sparse set: its members, their field, and for each unit its place counted from 1, or 0.
  std::vector<std::uint32_t> burning;
  std::vector<float> heat;
  std::vector<std::uint32_t> burning_number;
};

// Sets field[i] to value(units, i).
template <typename T, typename Value>
Workload Assign(const std::string& name, std::vector<T> Units::* field, Value value) {
  return {name, [=](std::int64_t entities) {
            const auto units = std::make_shared<Units>(entities);
            std::vector<T>* cells = &(*units.*field);
            const auto run = [=, &all = *units] {
              for (std::size_t i = 0; i < all.size; ++i) (*cells)[i] = value(all, i);
            };
            return Trial{
                run, [units, cells] { return std::accumulate(cells->begin(), cells->end(), 0.0); }};
          }};
}

template <typename Compute>
Workload Ask(const std::string& name, Compute compute) {
  return {name, [=](std::int64_t entities) {
            const auto units = std::make_shared<Units>(entities);
            const auto result = std::make_shared<double>();
            return Trial{[=] { *result = compute(*units); }, [=] { return *result; }};
          }};
}

// Adds up term(units, i).
template <typename Total, typename Term>
Workload Sum(const std::string& name, Term term) {
  return Ask(name, [=](const Units& units) {
    Total total = 0;
    for (std::size_t i = 0; i < units.size; ++i) total += term(units, i);
    return static_cast<double>(total);
  });
}

Workload MoveSome(std::int32_t percent) {
  return Assign("everyday_where_" + std::to_string(percent), &Units::x,
                [percent](const Units& u, std::size_t i) {
                  // Masked as bits, since the compiler would otherwise branch.
                  const std::int32_t step =
                      std::bit_cast<std::int32_t>(u.dx[i]) & -std::int32_t{u.hp[i] < percent};
                  return u.x[i] + std::bit_cast<float>(step);
                });
}

template <typename Totals>
double SumOfSquares(const Totals& totals) {
  double sum = 0;
  for (const auto& [key, total] : totals) sum += static_cast<double>(total * total);
  return sum;
}

std::unordered_map<std::string_view, std::int64_t> HpBy(const std::vector<std::string>& keys,
                                                        const Units& units) {
  std::unordered_map<std::string_view, std::int64_t> totals;
  for (std::size_t i = 0; i < units.size; ++i) totals[keys[i]] += units.hp[i];
  return totals;
}

double HpByKind(const Units& units) {
  const auto totals = HpBy(units.kind, units);
  Digest digest;
  for (const auto& [kind, total] : std::map(totals.begin(), totals.end())) {
    digest.Add(static_cast<double>(total));
  }
  return digest.value();
}

double GoldByGuild(const Units& units) {
  std::unordered_map<std::int32_t, double> totals(GuildsAmong(std::ssize(units.guild)));
  for (std::size_t i = 0; i < units.size; ++i) totals[units.guild[i]] += units.gold[i];
  return SumOfSquares(totals);
}

double HpTimesHeat(const Units& units) {
  double sum = 0;
  for (std::size_t i = 0; i < units.burning.size(); ++i) {
    sum += static_cast<float>(units.hp[units.burning[i]]) * units.heat[i];
  }
  return sum;
}

Trial MoveBurning(std::int64_t entities) {
  const auto units = std::make_shared<Units>(entities);
  return {[units, &u = *units] {
            for (std::size_t i = 0; i < u.burning.size(); ++i) u.x[u.burning[i]] += u.heat[i];
          },
          [units] { return std::accumulate(units->x.begin(), units->x.end(), 0.0); }};
}

using Row = std::size_t;
using std::string_view_literals::operator""sv;

const Registration kEveryday({
    Assign("everyday_double", &Units::gold,
           [](const Units& u, Row i) { return u.gold[i] + u.wage[i] * 0.25; }),
    Assign("everyday_integer", &Units::hp,
           [](const Units& u, Row i) { return u.team[i] * 3 - u.hp[i] + 1; }),
    Assign("everyday_case", &Units::hp,
           [](const Units& u, Row i) {
             return u.hp[i] + (u.hp[i] < 10 ? 90 : u.hp[i] < 50 ? -10 : -7);
           }),
    Assign("everyday_clamp", &Units::x,
           [](const Units& u, Row i) { return std::clamp(u.x[i] + u.dx[i], -50000.F, 50000.F); }),
    Assign("everyday_sqrt", &Units::x,
           [](const Units& u, Row i) { return std::sqrt(u.dx[i] * u.dx[i] + u.dy[i] * u.dy[i]); }),
    MoveSome(1),
    MoveSome(50),
    MoveSome(99),
    Assign("everyday_null_update", &Units::shield,
           [](const Units& u, Row i) { return (u.team[i] - u.shield[i]) * u.has_shield[i]; }),
    Sum<std::int64_t>("everyday_null_sum",
                      [](const Units& u, Row i) {
                        const std::int32_t shield = u.shield[i];
                        return u.hp[i] + (u.has_shield[i] != 0 ? shield : 5);
                      }),
    Sum<std::int32_t>("everyday_null_filter",
                      [](const Units& u, Row i) { return u.has_shield[i] & (u.shield[i] > 20); }),
    Sum<std::int32_t>("everyday_text_equal",
                      [](const Units& u, Row i) { return u.kind[i] == "knight"sv; }),
    Sum<std::int32_t>("everyday_text_less",
                      [](const Units& u, Row i) { return u.title[i] < "knight 5"sv; }),
    Ask("everyday_text_group", HpByKind),
    Ask("everyday_long_text_group", [](const Units& u) { return SumOfSquares(HpBy(u.title, u)); }),
    Ask("everyday_many_groups", GoldByGuild),
    Sum<std::int32_t>("everyday_like_prefix",
                      [](const Units& u, Row i) { return u.title[i].starts_with("knight 1"); }),
    Sum<std::int32_t>("everyday_like_part",
                      [](const Units& u, Row i) {
                        return u.title[i].find("north") != std::string::npos;
                      }),
    Ask("everyday_sparse_with", HpTimesHeat),
    Sum<std::int64_t>("everyday_sparse_without",
                      [](const Units& u, Row i) { return u.hp[i] * (u.burning_number[i] == 0); }),
    {"everyday_sparse_update", MoveBurning},
});

}  // namespace
}  // namespace entable::bench
