// The world that every contender builds. Each field is a formula of the entity's number, given
// once in C++ and once in SQL. The floats are multiples of 1/16, so their sums are exact.
#ifndef ENTABLE_BENCH_DATA_H_
#define ENTABLE_BENCH_DATA_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace entable::bench {

inline constexpr float kTimeStep = 0.0625F;
inline constexpr std::int64_t kPrime = 2'147'483'647;
// How many single reads make one run.
inline constexpr std::int64_t kReadsPerRun = 256;

struct Position {
  float x, y, z;
};
struct Velocity {
  float dx, dy, dz;
};
struct Health {
  std::int32_t hp, team;
};
struct Burning {
  float heat;
};

// A scattered number below `limit`. Each `stream` is unrelated to the others.
inline std::int64_t Draw(std::int64_t i, std::int64_t stream, std::int64_t limit) {
  const std::int64_t base = (i * (1'103'515'245 + stream * 97'654'321) + 987'654'321) % kPrime;
  return base * base % kPrime % limit;
}

inline std::string DrawInSql(std::int64_t stream, std::int64_t limit) {
  const std::string prime = std::to_string(kPrime);
  const std::string base = "((i * " + std::to_string(1'103'515'245 + stream * 97'654'321) +
                           " + 987654321) % " + prime + ")";
  return "(" + base + " * " + base + " % " + prime + " % " + std::to_string(limit) + ")";
}

inline Position PositionOf(std::int64_t i) {
  const auto axis = [i](int stream) {
    return static_cast<float>(Draw(i, stream, 2'000'001) - 1'000'000) / 16;
  };
  return {axis(0), axis(1), axis(2)};
}

inline Velocity VelocityOf(std::int64_t i) {
  const auto axis = [i](int stream) { return static_cast<float>(Draw(i, stream, 16) - 4); };
  return {axis(3), axis(4), axis(5)};
}

inline Health HealthOf(std::int64_t i) {
  return {static_cast<std::int32_t>(Draw(i, 6, 100)), static_cast<std::int32_t>(Draw(i, 7, 8))};
}

// The number of the entity that entity `i` is after.
inline std::int64_t TargetOf(std::int64_t i, std::int64_t entities) { return Draw(i, 8, entities); }

// A unique value that says nothing of where the entity is stored.
inline std::int32_t CodeOf(std::int64_t i) {
  return static_cast<std::int32_t>(i * 506'952'113 % kPrime);
}

// The select list, over a BIGINT column `i`, for fields written as "x, y, hp". `id` is the entity's
// number, `target` its target's number, and `wanted` its target's code.
inline std::string FieldsInSql(const std::string& fields, std::int64_t entities) {
  const auto position = [](int stream) {
    return "(" + DrawInSql(stream, 2'000'001) + " - 1000000) / 16.0";
  };
  const auto velocity = [](int stream) { return DrawInSql(stream, 16) + " - 4"; };
  const std::string to_code = " * 506952113 % " + std::to_string(kPrime);
  const std::map<std::string, std::string> formulas = {
      {"id", "i"},
      {"x", position(0)},
      {"y", position(1)},
      {"z", position(2)},
      {"dx", velocity(3)},
      {"dy", velocity(4)},
      {"dz", velocity(5)},
      {"hp", DrawInSql(6, 100)},
      {"team", DrawInSql(7, 8)},
      {"target", DrawInSql(8, entities)},
      {"code", "i" + to_code},
      {"wanted", DrawInSql(8, entities) + to_code}};
  std::string list;
  std::istringstream names(fields);
  for (std::string name; std::getline(names >> std::ws, name, ',');) {
    list += (list.empty() ? "" : ", ") + formulas.at(name);
  }
  return list;
}

// The keys of randomly chosen entities, over and over. Choosing them is not part of a run.
template <typename Key>
class Probes {
 public:
  template <typename KeyOfNumber>
  Probes(std::int64_t entities, const KeyOfNumber& key_of) {
    keys_.reserve(kCount);
    for (std::size_t i = 0; i < kCount; ++i) keys_.push_back(key_of(Draw(i, 9, entities)));
  }

  Key Next() { return keys_[next_++ % kCount]; }

 private:
  static constexpr std::size_t kCount = std::size_t{1} << 18;

  std::vector<Key> keys_;
  std::size_t next_ = 0;
};

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_DATA_H_
