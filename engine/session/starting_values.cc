#include "engine/session/starting_values.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "engine/session/session.h"
#include "planner/bind/starting_values.h"

namespace entable::internal {

StartingValues::StartingValues(Session& session, std::span<const ComponentId> components,
                               std::span<const FieldId> given, std::string_view bundle)
    : session_(session), basis_(session.plan_basis()) {
  BoundStartingValues bound = BindStartingValues(session.Binding(), components, given, bundle);
  components_ = std::move(bound.components);
  fields_ = std::move(bound.fields);
  if (!fields_.empty()) query_.emplace(session, std::move(bound.plan));
}

std::span<const ColumnBuffer> StartingValues::Compute(std::size_t rows) {
  if (!query_) return {};
  // A typed call has no scope, by which a host's function knows its world.
  if (InterruptScope::current() != &session_.interrupt()) session_.BeginCall();
  const InterruptScope interruptible(&session_.interrupt());
  // Its draws are those of a write, on which no query has any effect.
  Counters& counters = session_.store().counters();
  const absl::Cleanup recount = [&, read_draws = std::exchange(counters.read_draws, 0)] {
    counters.draws += std::exchange(counters.read_draws, read_draws);
  };
  last_ = nullptr;
  const Value count = rows;
  last_ = query_->Run(session_, {&count, 1});
  return last_->rows.columns;
}

}  // namespace entable::internal
