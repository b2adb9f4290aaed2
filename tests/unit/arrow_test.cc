// Arrow from C++. tests/python has the types and layouts, with real producers and consumers.
#include "entable/arrow.h"

#include <gtest/gtest.h>

#include <functional>
#include <utility>

#include "entable/entable.h"

namespace entable {
namespace {

ArrowArrayStream StreamOfTwoTexts() {
  ArrowArrayStream stream{};
  to_arrow(World().query("SELECT 'a' AS t UNION ALL SELECT 'b'").value(), &stream).value();
  return stream;
}

// A stream whose batch `spoil` has changed.
ArrowArrayStream SpoiledStream(std::function<void(ArrowArray&)> spoil) {
  static std::function<void(ArrowArray&)> change;
  static decltype(ArrowArrayStream::get_next) get_next = nullptr;
  change = std::move(spoil);
  ArrowArrayStream stream = StreamOfTwoTexts();
  get_next = std::exchange(stream.get_next, [](ArrowArrayStream* self, ArrowArray* out) {
    const int status = get_next(self, out);
    if (out->release != nullptr) change(*out);
    return status;
  });
  return stream;
}

TEST(Arrow, MalformedBatchesAreErrors) {
  static constexpr std::int64_t kBackwards[] = {0, 2, 1};
  const std::function<void(ArrowArray&)> faults[] = {
      [](ArrowArray& batch) { batch.n_children = 0; },
      [](ArrowArray& batch) { batch.length = -1; },
      [](ArrowArray& batch) { batch.offset = 1; },
      [](ArrowArray& batch) { batch.children[0]->offset = -1; },
      [](ArrowArray& batch) { batch.children[0]->n_buffers = 2; },
      [](ArrowArray& batch) { batch.children[0]->buffers[1] = nullptr; },
      [](ArrowArray& batch) { batch.children[0]->buffers[1] = kBackwards; },
  };
  World world;
  for (const auto& fault : faults) {
    ArrowArrayStream stream = SpoiledStream(fault);
    EXPECT_EQ(create_from_arrow(world, "C", &stream).error().code, ErrorCode::invalid_argument);
    EXPECT_EQ(stream.release, nullptr);
  }
  EXPECT_EQ(world.query("SELECT * FROM sys.components")->row_count(), 0U);
}

TEST(Arrow, AStreamMayNotChangeTheSchemaThatItFills) {
  World world;
  world.query("CREATE COMPONENT C (t TEXT)").value();
  ArrowArrayStream stream =
      SpoiledStream([&](ArrowArray&) { world.query("DROP COMPONENT C").value(); });
  EXPECT_EQ(insert_from_arrow(world, "C", &stream).error().code, ErrorCode::misuse);
}

TEST(Arrow, AnImportReachesSubscriptions) {
  World world;
  world.query("CREATE COMPONENT C (t TEXT)").value();
  std::size_t rows = 0;
  const Subscription watch =
      world
          .subscribe("SELECT t FROM C",
                     [&](const QueryResult& entered, const auto&) { rows += entered.row_count(); })
          .value();
  ArrowArrayStream stream = StreamOfTwoTexts();
  insert_from_arrow(world, "C", &stream).value();
  EXPECT_EQ(rows, 2U);
}

TEST(Arrow, SnapshotsAndMovedWorldsTakeNothing) {
  World world;
  world.query("CREATE COMPONENT C (t TEXT)").value();
  World snapshot = world.snapshot();
  ArrowArrayStream stream = StreamOfTwoTexts();
  EXPECT_EQ(insert_from_arrow(snapshot, "C", &stream).error().code, ErrorCode::not_allowed);
  stream = StreamOfTwoTexts();
  EXPECT_EQ(create_from_arrow(snapshot, "D", &stream).error().code, ErrorCode::not_allowed);
  EXPECT_FALSE(snapshot.query("SELECT * FROM D"));

  const World other = std::move(world);
  stream = StreamOfTwoTexts();
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_EQ(insert_from_arrow(world, "C", &stream).error().code, ErrorCode::misuse);
}

}  // namespace
}  // namespace entable
