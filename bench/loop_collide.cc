// Collisions by hand: a counting-sort grid, rebuilt for each run, that knows the radius and that
// the world is bounded.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "bench/collide.h"

namespace entable::bench {
namespace {

class Grid {
 public:
  // Meets each pair once: within a cell and the next, then in the three cells below.
  std::int64_t CountPairs(const std::vector<Circle>& circles) {
    Sort(circles);
    std::int64_t pairs = 0;
    for (std::uint32_t i = 0; i < sorted_.size(); ++i) {
      const Circle a = sorted_[i];
      const auto count = [&](std::uint32_t begin, std::uint32_t end) {
        for (std::uint32_t j = begin; j < end; ++j) pairs += Touch(a, sorted_[j]) ? 1 : 0;
      };
      const std::size_t cell = CellOf(a);
      count(i + 1, starts_[cell + 2]);
      count(starts_[cell + width_ - 1], starts_[cell + width_ + 2]);
    }
    return pairs;
  }

  // A circle's gap to itself is 0, so it need not be left out.
  void PushApart(std::vector<Circle>& circles) {
    Sort(circles);
    for (std::size_t i = 0; i < sorted_.size(); ++i) {
      const Circle a = sorted_[i];
      const std::size_t cell = CellOf(a);
      float dx = 0;
      float dy = 0;
      for (const std::size_t middle : {cell - width_, cell, cell + width_}) {
        for (std::uint32_t j = starts_[middle - 1]; j < starts_[middle + 2]; ++j) {
          // Eighths add up exactly. With a share of 1, g++ would branch.
          const float share = Touch(a, sorted_[j]) ? 0.125F : 0.0F;
          dx += (a.x - sorted_[j].x) * share;
          dy += (a.y - sorted_[j].y) * share;
        }
      }
      circles[numbers_[i]] = {a.x + dx * 0.8F, a.y + dy * 0.8F, a.r};
    }
  }

 private:
  static bool Touch(Circle a, Circle b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) < (a.r + b.r) * (a.r + b.r);
  }

  // An empty cell lies beyond each edge.
  static std::size_t Step(float offset) { return static_cast<int>(offset / (2 * kRadius)) + 1; }
  std::size_t CellOf(Circle c) const { return Step(c.y - low_.y) * width_ + Step(c.x - low_.x); }

  void Sort(const std::vector<Circle>& circles) {
    Circle high = low_ = circles[0];
    for (const Circle& c : circles) {
      low_ = {std::min(low_.x, c.x), std::min(low_.y, c.y), 0};
      high = {std::max(high.x, c.x), std::max(high.y, c.y), 0};
    }
    width_ = Step(high.x - low_.x) + 2;
    starts_.assign(width_ * (Step(high.y - low_.y) + 2) + 2, 0);
    for (const Circle& c : circles) ++starts_[CellOf(c) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    sorted_.resize(circles.size());
    numbers_.resize(circles.size());
    for (std::uint32_t i = 0; i < circles.size(); ++i) {
      const std::uint32_t place = starts_[CellOf(circles[i]) + 1]++;
      sorted_[place] = circles[i];
      numbers_[place] = i;
    }
  }

  Circle low_{};
  std::size_t width_ = 0;
  std::vector<std::uint32_t> starts_;
  std::vector<Circle> sorted_;
  std::vector<std::uint32_t> numbers_;
};

struct Scene {
  std::vector<Circle> start;
  std::vector<Circle> circles;
  Grid grid;
  std::int64_t pairs = 0;
};

Trial CountPairs(std::int64_t count, Layout layout) {
  const auto scene = std::make_shared<Scene>(Scene{MakeCircles(count, layout)});
  return {[scene] { scene->pairs = scene->grid.CountPairs(scene->start); },
          [scene] { return static_cast<double>(scene->pairs); }};
}

Trial PushApart(std::int64_t count, Layout layout) {
  const auto scene = std::make_shared<Scene>(Scene{MakeCircles(count, layout)});
  const auto answer = [scene] {
    double sum = 0;
    for (std::size_t i = 0; i < scene->start.size(); ++i) {
      sum += std::round(std::abs(scene->circles[i].x - scene->start[i].x) * kPushUnits) +
             std::round(std::abs(scene->circles[i].y - scene->start[i].y) * kPushUnits);
    }
    return sum;
  };
  return {[scene] { scene->grid.PushApart(scene->circles); }, answer,
          [scene] { scene->circles = scene->start; }};
}

}  // namespace

std::vector<Workload> WithCollisions(std::vector<Workload> others) {
  for (const Layout layout : {Layout::kSpread, Layout::kCrowded}) {
    const std::string suffix = layout == Layout::kSpread ? "" : "_crowded";
    others.push_back(
        {"collide_count" + suffix, [=](std::int64_t n) { return CountPairs(n, layout); }});
    others.push_back(
        {"collide_update" + suffix, [=](std::int64_t n) { return PushApart(n, layout); }});
  }
  return others;
}

}  // namespace entable::bench
