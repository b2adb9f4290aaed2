#include "engine/exec/scan/id_finder.h"

#include <algorithm>

#include "common/interrupt.h"
#include "storage/state/state.h"

namespace entable::internal {

IdFinder::IdFinder(const Scan& scan, const Scope& scope)
    : scan_(scan), execution_(scope.execution()) {
  for (const ExprPtr& entity : scan.entities) values_.emplace_back(*entity, scope);
  for (const IndexRange& range : scan.ranges) {
    for (const ExprPtr& key : range.equal) values_.emplace_back(*key, scope);
    if (range.lower != nullptr) values_.emplace_back(*range.lower, scope);
    if (range.upper != nullptr) values_.emplace_back(*range.upper, scope);
  }
  evaluated_.resize(values_.size());
}

void IdFinder::Find(Array<Entity>& ids) {
  const auto drop_repeats = [&] {
    std::ranges::sort(ids);
    ids.resize(std::unique(ids.begin(), ids.end()) - ids.begin());
  };
  ids.clear();
  for (std::size_t i = 0; i < values_.size(); ++i) evaluated_[i] = values_[i].Evaluate();
  if (!scan_.index) {
    for (const Vector& entity : evaluated_) {
      if (!entity.is_null(0)) ids.push_back(entity.cells<Entity>()[0]);
    }
  }
  const Vector* next = evaluated_.data();
  for (const IndexRange& range : scan_.ranges) {
    KeyRange keys{
        {next, range.equal.size()}, nullptr, nullptr, range.lower_inclusive, range.upper_inclusive};
    next += range.equal.size();
    if (range.lower != nullptr) keys.lower = next++;
    if (range.upper != nullptr) keys.upper = next++;
    const Index& index = execution_.state->index(*scan_.index);
    execution_.state->Lookup(*scan_.index, keys, ids);
    CheckInterrupt();
    if (ids.size() > 2 * index.size()) drop_repeats();
  }
  if (scan_.entities.size() > 1 || scan_.ranges.size() > 1) drop_repeats();
}

}  // namespace entable::internal
