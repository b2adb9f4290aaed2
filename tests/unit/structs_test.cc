// A game's own structs as components: nesting, enums, narrow integers, BLOBs and migration.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "entable/entable.h"
#include "tests/support/modes.h"
#include "tests/unit/answers.h"

namespace structs_test {

struct Word {
  friend bool operator==(const Word&, const Word&) = default;

  std::string letters;
};

}  // namespace structs_test

template <>
struct entable::Codec<structs_test::Word> {
  static Blob encode(const structs_test::Word& word) {
    if (word.letters == "throw") throw std::runtime_error("no such word");
    const auto bytes = std::as_bytes(std::span(word.letters));
    return {bytes.begin(), bytes.end()};
  }
  static std::optional<structs_test::Word> decode(std::span<const std::byte> bytes) {
    if (!bytes.empty() && bytes[0] == std::byte{0}) return std::nullopt;
    return structs_test::Word{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
  }
};

namespace structs_test {

using entable::Entity, entable::Result, entable::World;
using entable::test::AnswerOf, entable::test::ErrorNameOf;
using testing::AllOf, testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

struct Vec2 {
  friend bool operator==(const Vec2&, const Vec2&) = default;

  float x, y;
};
ENTABLE_STRUCT(Vec2, x, y);

enum class Mood : std::uint8_t { kIdle, kHunt, kFlee };
ENTABLE_ENUM(Mood, kIdle, kHunt, kFlee);
enum class Layer : std::int16_t { kSky = 100, kGround = -7 };
ENTABLE_ENUM(Layer, kGround, kSky);
enum class Unlabelled : std::uint8_t { kThree = 3 };

struct Leg {
  friend bool operator==(const Leg&, const Leg&) = default;

  Vec2 foot = {0, 1};
  std::optional<Layer> layer;
};
ENTABLE_STRUCT(Leg, foot, layer);

struct Beast {
  friend bool operator==(const Beast&, const Beast&) = default;

  Vec2 pos = {0.5F, 0};
  std::array<Leg, 2> legs;
  Mood mood = Mood::kHunt;
  Unlabelled kind = Unlabelled::kThree;
  std::int8_t tiny = -128;
  std::optional<std::uint16_t> small;
  std::uint32_t flags = UINT32_MAX;
  std::uint64_t bits = UINT64_MAX;
  std::vector<std::int16_t> bag = {1, 2};
  std::optional<Word> word;
  Entity prey;
};
ENTABLE_COMPONENT(Beast, pos, legs, mood, kind, tiny, small, flags, bits, bag, word, prey);

struct Count {
  int n = 1;
};
ENTABLE_COMPONENT(Count, n);
struct Likes {
  float how = 1;
};
ENTABLE_COMPONENT(Likes, how);
struct Weather {
  Vec2 wind = {1, 0};
  Mood mood = Mood::kFlee;
};
ENTABLE_COMPONENT(Weather, wind, mood);

Beast OddBeast() {
  return {{1, 2},
          {{{{3, 4}, Layer::kSky}, {{5, 6}, {}}}},
          Mood::kFlee,
          Unlabelled{255},
          127,
          65535,
          7,
          std::uint64_t{1} << 63,
          std::vector<std::int16_t>(40, -1),
          Word{"a word that is long"},
          Entity(9, 1)};
}

template <typename T>
std::string MessageOf(const Result<T>& result) {
  return result ? "no error" : result.error().describe();
}

class Structs : public testing::TestWithParam<entable::test::Mode> {
 protected:
  std::string Ask(const std::string& sql) { return AnswerOf(world_.query(sql)); }

  World world_ = entable::test::MakeWorld(GetParam());
};
INSTANTIATE_TEST_SUITE_P(EveryMode, Structs, testing::ValuesIn(entable::test::kModes),
                         [](const auto& each) { return std::string(each.param.name); });

TEST_P(Structs, EveryKindOfMemberGoesInAndComesOut) {
  const Entity odd = world_.spawn(OddBeast());
  EXPECT_EQ(world_.get<Beast>(odd).value(), OddBeast());
  EXPECT_EQ(Ask("SELECT pos, legs._0, mood, kind, tiny, small, flags, bits, octet_length(bag) FROM "
                "Beast"),
            "1 | 2 | 3 | 4 | kSky | kFlee | 255 | 127 | 65535 | 7 | -9223372036854775808 | 80");
  const auto plain =
      world_.query("INSERT INTO Beast DEFAULT VALUES RETURNING entity")->at(0, 0).as<Entity>();
  EXPECT_EQ(world_.try_get<Beast>(plain), Beast());

  world_.each<Beast>([](Beast& beast) { beast = beast == Beast() ? OddBeast() : Beast(); });
  World loaded;
  loaded.load(world_.save()->bytes).value();
  EXPECT_EQ(loaded.try_get<Beast>(plain), OddBeast());
  EXPECT_EQ(loaded.try_get<Beast>(odd), Beast());
  loaded.each_page<Beast>([](entable::Page<Beast> page) {
    for (float& y : page.field(&Beast::pos, &Vec2::y)) y += 10;
  });
  EXPECT_EQ(AnswerOf(loaded.query("SELECT sum(pos) FROM Beast")), "1.5 | 22");
}

TEST_P(Structs, AValueThatDoesNotFitChangesNothing) {
  const Entity first = world_.spawn(Beast(), Count());
  const Entity last = world_.spawn(OddBeast(), Count());
  EXPECT_THAT(Ask("UPDATE Beast SET tiny = tiny + 1"), HasSubstr("tiny BETWEEN -128 AND 127"));
  EXPECT_THAT(Ask("UPDATE Beast SET flags = -1"), HasSubstr("flags"));
  const auto spoil_last = [&](auto spoil) {
    Beast spoilt = OddBeast();
    spoil(spoilt);
    return MessageOf(world_.set(first, spoilt)) + '\n' +
           MessageOf(world_.try_each<Count, Beast>([&](Entity id, Count& count, Beast& beast) {
             ++count.n;
             beast.pos.x = 99;
             if (id == last) spoil(beast);
           }));
  };
  EXPECT_THAT(spoil_last([](Beast& beast) { beast.mood = Mood{3}; }),
              AllOf(HasSubstr("member mood: this value of Mood has no label"),
                    HasSubstr("Beast.mood of entity #2")));
  EXPECT_THAT(spoil_last([](Beast& beast) { beast.legs[1].layer = Layer{0}; }),
              HasSubstr("legs._1.layer"));
  EXPECT_THAT(spoil_last([](Beast& beast) { beast.word = Word{"throw"}; }),
              AllOf(HasSubstr("member word: its codec failed: no such word"),
                    HasSubstr("Beast.word: its codec failed: no such word")));
  EXPECT_EQ(world_.get<Beast>(first).value(), Beast());
  EXPECT_EQ(world_.get<Beast>(last).value(), OddBeast());

  for (const char* bytes : {"word = x'00'", "word = NULL, bag = x'010203'"}) {
    world_.query(std::string("UPDATE Beast SET ") + bytes + " WHERE entity = #2").value();
    EXPECT_EQ(ErrorNameOf(world_.get<Beast>(last)), "invalid_cast");
    EXPECT_EQ(ErrorNameOf(world_.try_each<Count, const Beast>(
                  [](Count& count, const Beast&) { ++count.n; })),
              "invalid_cast");
  }
  EXPECT_EQ(Ask("SELECT sum(n) FROM Count"), "2");
}

struct Level {
  std::uint8_t level = 0;
  Mood mood = Mood::kIdle;
};
ENTABLE_COMPONENT(Level, level, mood);

TEST_P(Structs, AFieldThatSqlMadeIsCheckedWhenItIsRead) {
  world_
      .query(
          "CREATE TYPE M AS ENUM ('kIdle', 'kHunt', 'kFlee', 'kSleep'); CREATE COMPONENT Level "
          "(level INT, mood M);"
          "INSERT INTO Level VALUES (255, 'kFlee'), (256, 'kIdle'), (0, 'kSleep')")
      .value();
  EXPECT_EQ(world_.get<Level>(Entity(1, 0))->level, 255);
  EXPECT_THAT(MessageOf(world_.get<Level>(Entity(2, 0))),
              HasSubstr("Level.level of entity #2 is 256"));
  EXPECT_THAT(MessageOf(world_.get<Level>(Entity(3, 0))), HasSubstr("is 'kSleep'"));
  EXPECT_EQ(ErrorNameOf(world_.try_each<Level>([](Level& each) { each.level = 1; })),
            "out_of_range");
  EXPECT_EQ(Ask("SELECT sum(level) FROM Level"), "511");
}

TEST_P(Structs, AnEnumIsItsLabelInParametersResultsAndFunctions) {
  world_.spawn(Level{1, Mood::kHunt});
  world_
      .create_function("calmer",
                       [](Mood mood) { return mood == Mood::kFlee ? Mood::kHunt : Mood::kIdle; })
      .value();
  const auto result = world_.query(
      "UPDATE Level SET mood = calmer(mood) WHERE mood = ? RETURNING mood, 'x'", Mood::kHunt);
  EXPECT_EQ(result->at(0, 0).as<Mood>(), Mood::kIdle);
  EXPECT_EQ(ErrorNameOf(result->try_rows<Mood, Mood>()), "invalid_cast");
}

TEST_P(Structs, LinksSingletonsClonesAndBundles) {
  const Entity a = world_.spawn(Count{1});
  const Entity b = world_.spawn(Count{2}, Level());
  EXPECT_THAT(world_.targets<Likes>(a).value(), IsEmpty());
  world_.link<Likes>(a, b).value();
  world_.link(a, a, Likes{2}).value();
  world_.link(a, b, Likes{3}).value();
  EXPECT_EQ(Ask("SELECT * FROM Likes ORDER BY target"), "#1 | #1 | 2; #1 | #2 | 3");
  EXPECT_THAT(world_.targets<Likes>(a).value(), ElementsAre(a, b));
  EXPECT_EQ(ErrorNameOf(world_.link<Likes>(a, Entity())), "dead_entity");
  EXPECT_EQ(ErrorNameOf(world_.link<Count>(a, b)), "type_mismatch");

  EXPECT_EQ(ErrorNameOf(world_.singleton<Weather>()), "unknown_name");
  world_.set_singleton(Weather{{2, 3}, Mood::kIdle}).value();
  world_.query("CREATE BUNDLE Elite AS {Count(n = 50), Level(level = 9)}").value();
  EXPECT_EQ(ErrorNameOf(world_.spawn_bundle("Elit")), "unknown_name");
  EXPECT_EQ(world_.get<Count>(world_.spawn_bundle("Elite").value())->n, 50);
  world_.destroy(Entity(3, 0)).value();

  Entity copy, elite;
  world_.each<const Count, entable::Not<Level>>([&](Entity id, const Count&) {
    world_.unlink<Likes>(id, id).value();
    copy = world_.clone(id).value();
    elite = world_.spawn_bundle("Elite", Count{7}).value();
    world_.link<Likes>(elite, b).value();
    world_.set_singleton(Weather()).value();
    EXPECT_EQ(world_.singleton<Weather>()->wind, (Vec2{2, 3}));
    EXPECT_THAT(world_.components(copy).value(), IsEmpty());
  });
  EXPECT_THAT(world_.sources<Likes>(b).value(), ElementsAre(a, copy, elite));
  EXPECT_THAT(world_.components(elite).value(), ElementsAre("Count", "Level"));
  EXPECT_EQ(Ask("SELECT n, level, Weather.mood FROM {Count, OPTIONAL Level} WHERE entity > #2 "
                "ORDER BY n"),
            "1 | NULL | kFlee; 7 | 9 | kFlee");
  EXPECT_EQ(world_.try_get<Level>(a), std::nullopt);
  EXPECT_TRUE(world_.check());
}

namespace before {
enum class Job { kDig, kRest, kSing };
ENTABLE_ENUM(Job, kDig, kRest, kSing);
struct Spot {
  int x, y, floor;
};
ENTABLE_STRUCT(Spot, x, y, floor);
struct Worker {
  Spot spot;
  Job job;
  std::uint8_t skill;
  int rank;
  Entity boss;
  std::string name;
};
ENTABLE_COMPONENT(Worker, spot, job, skill, rank, boss, name);
}  // namespace before

namespace after {
enum class Job { kRest, kFarm, kDig };
ENTABLE_ENUM(Job, kRest, kFarm, kDig);
struct Spot {
  float x, y, z = 5;
};
ENTABLE_STRUCT(Spot, x, y, z);
struct Worker {
  Spot spot = {0, 0};
  Job job = Job::kFarm;
  std::uint16_t skill = 0;
  std::optional<int> rank;
  std::vector<std::uint8_t> tools = {4};
};
ENTABLE_COMPONENT(Worker, spot, job, skill, rank, tools);
}  // namespace after

namespace unfit {
struct Worker {
  bool extra = true;
  float name = 0;
};
ENTABLE_COMPONENT(Worker, extra, name);
}  // namespace unfit

TEST_P(Structs, MigrationKeepsAllThatWasStored) {
  const Entity digger =
      world_.spawn(before::Worker{{1, 2, 3}, before::Job::kDig, 255, 4, {}, "Ann"});
  world_
      .query(
          "CREATE INDEX by_job ON Worker (job, spot.x); INSERT INTO Worker (job) VALUES ('kSing')")
      .value();
  const std::string schema = Ask("SELECT sql FROM sys.schema");
  EXPECT_THAT(MessageOf(world_.declare<unfit::Worker>({.migrate = true})),
              HasSubstr("Worker.name is TEXT"));
  EXPECT_EQ(Ask("SELECT sql FROM sys.schema"), schema);

  EXPECT_THAT(world_.declare<after::Worker>({.migrate = true}).value(),
              testing::Contains("ALTER COMPONENT Worker ADD COLUMN tools BLOB DEFAULT x'04'"));
  EXPECT_THAT(world_.declare<after::Worker>({.migrate = true}).value(), IsEmpty());
  after::Worker worker = world_.get<after::Worker>(digger).value();
  EXPECT_EQ(worker.job, after::Job::kDig);
  worker.skill += 1;
  worker.rank.reset();
  World fork = world_.fork();
  fork.add(digger, worker).value();
  fork.spawn(after::Worker());
  EXPECT_EQ(AnswerOf(fork.query(
                "SELECT spot, job, skill, rank, name, tools FROM Worker ORDER BY entity")),
            "1 | 2 | 5 | 3 | kDig | 256 | NULL | Ann | \\x04; 0 | 0 | 5 | 0 | kSing | 0 | 0 | '' | "
            "\\x04; "
            "0 | 0 | 5 | 0 | kFarm | 0 | NULL | '' | \\x04");
  EXPECT_TRUE(fork.check());
}

namespace physics {
struct State {
  int n;
};
ENTABLE_COMPONENT(State, n);
}  // namespace physics
namespace ai {
struct State {
  int n;
};
ENTABLE_COMPONENT(State, n);
}  // namespace ai

TEST_P(Structs, TwoTypesOfOneNameAreAnError) {
  const Entity id = world_.spawn(physics::State{1});
  EXPECT_THAT(MessageOf(world_.add(id, ai::State{2})),
              AllOf(HasSubstr("physics::State"), HasSubstr("ai::State"), HasSubstr("alias")));
  EXPECT_EQ(world_.get<physics::State>(id)->n, 1);
}

}  // namespace structs_test
