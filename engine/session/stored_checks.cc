#include "engine/session/stored_checks.h"

#include <list>
#include <utility>
#include <vector>

#include "engine/exec/write/check_verifier.h"
#include "engine/session/session.h"

namespace entable::internal {

struct StoredChecks::Bound {
  Bound(Session& session, ComponentId component)
      : checks(BindChecks(session.Binding(), session.catalog().component(component), plan)),
        matches(session.match_counts()) {
    execution.state = &session.state();
    for (const Check& check : checks) verifiers.emplace_back(check, scope);
  }

  StatementPlan plan;
  std::vector<Check> checks;
  MatchCache matches;
  Execution execution{plan, matches};
  Scope scope{execution};
  std::list<CheckVerifier> verifiers;
};

StoredChecks::StoredChecks(Session& session) : session_(session) {}
StoredChecks::~StoredChecks() = default;

void StoredChecks::ForEachCheck(ComponentId component,
                                absl::FunctionRef<void(CheckVerifier&)> verify) {
  // A typed call has no scope, by which a host's function knows its world.
  if (InterruptScope::current() != &session_.interrupt()) session_.BeginCall();
  const InterruptScope interruptible(&session_.interrupt());
  const LayoutEpoch::Concealment concealment(session_.state().layout());
  if (basis_ != session_.plan_basis()) by_component_.clear();
  basis_ = session_.plan_basis();
  // As with a statement's operators, those that fail or meet objects are not kept.
  std::unique_ptr<Bound>& kept = by_component_[component];
  std::unique_ptr<Bound> bound =
      kept != nullptr ? std::move(kept) : std::make_unique<Bound>(session_, component);
  bound->execution.run_started = ++bound->execution.clock;
  for (CheckVerifier& verifier : bound->verifiers) verify(verifier);
  if (!bound->plan.carries_objects) kept = std::move(bound);
}

void StoredChecks::Verify(ComponentId component, std::span<const Entity> ids) {
  ForEachCheck(component, [&](CheckVerifier& check) { check.Verify(session_.state(), ids); });
}

void StoredChecks::VerifyRun(ComponentId component, std::span<const Entity> ids,
                             const PagedArray* columns, std::uint32_t first_row) {
  ForEachCheck(component, [&](CheckVerifier& check) {
    check.VerifyRun(session_.state(), ids, columns, first_row);
  });
}

}  // namespace entable::internal
