// Runs each and each_page, and keeps the world still while they do.
#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/object.h"
#include "common/strings.h"
#include "engine/api/typed/entry.h"
#include "engine/api/typed/loop_run.h"
#include "engine/api/typed/mapping.h"
#include "engine/api/typed/queued_changes.h"
#include "engine/api/typed/typed_state.h"

namespace entable {
namespace internal {
namespace {

// While this exists SQL may only read, and typed changes go to the outermost loop's queue.
class IterationScope {
 public:
  IterationScope(Session& session, QueuedChanges& queue)
      : typed_(TypedState::Of(session)),
        outer_queue_(typed_.queue),
        callback_(session, Session::Callback::kLoop) {
    if (!session.read_only_because().empty()) return;
    read_only_.emplace(session, "each is iterating over it");
    typed_.queue = &queue;
  }
  IterationScope(const IterationScope&) = delete;
  IterationScope& operator=(const IterationScope&) = delete;
  ~IterationScope() { typed_.queue = outer_queue_; }

 private:
  TypedState& typed_;
  QueuedChanges* outer_queue_;
  Session::CallbackScope callback_;
  std::optional<Session::ReadOnlyScope> read_only_;
};

std::unique_ptr<LoopPlan>& KeptPlanOf(Session& session, detail::LoopTerms& terms) {
  static constinit std::atomic<std::uint32_t> last_number = 0;
  const std::uint32_t number = AssignNumber(terms.number, last_number);
  std::vector<std::unique_ptr<LoopPlan>>& plans = TypedState::Of(session).loop_plans;
  if (number >= plans.size()) plans.resize(number + 1);
  return plans[number];
}

// Returns what the callback threw, which comes before any failure to keep what it wrote.
std::exception_ptr RunLoop(Session& session, LoopPlan& plan, detail::LoopBody body) {
  QueuedChanges queue(session);
  std::exception_ptr thrown;
  try {
    const IterationScope iterating(session, queue);
    LoopRun run(session, plan);
    thrown = run.Visit(body);
    run.Commit();
  } catch (...) {
    queue.Abandon();
    if (!thrown) throw;
    return thrown;
  }
  if (thrown) {
    queue.Abandon();
  } else {
    queue.Apply();
  }
  return thrown;
}

void RequireLoopMayWrite(Session& session) {
  if (TypedState::Of(session).queue != nullptr) {
    Fail(ErrorCode::not_allowed, "a loop inside another may only read", {},
         "make its components const, and write with set");
  }
  session.RequireWritable();
}

}  // namespace
}  // namespace internal

namespace detail {

void Iterate(internal::Session* session, LoopTerms& terms, LoopBody body) {
  const internal::DeferredRelease objects;
  const std::exception_ptr thrown = EnterOrThrow(session, [&](internal::Session& entered) {
    const auto keep_alive = entered.shared_from_this();  // the callback may do anything
    if (std::ranges::any_of(terms.terms, &LoopTerm::writes)) internal::RequireLoopMayWrite(entered);
    const absl::Cleanup notify = [&] { NotifyOfTypedWrite(entered); };
    std::unique_ptr<internal::LoopPlan> plan = std::move(internal::KeptPlanOf(entered, terms));
    if (plan == nullptr || plan->catalog_version() != entered.catalog().version())
      plan = std::make_unique<internal::LoopPlan>(entered, terms);
    const absl::Cleanup keep = [&] { internal::KeptPlanOf(entered, terms) = std::move(plan); };
    return plan->can_match() ? internal::RunLoop(entered, *plan, body) : nullptr;
  });
  if (thrown) std::rethrow_exception(thrown);
}

Result<void> TryIterate(internal::Session* session, LoopTerms& terms, LoopBody body) {
  const auto run = [](void* inner, const Chunk& chunk) {
    const LoopBody& host = *static_cast<LoopBody*>(inner);
    internal::BlameHost("the callback", [&] { host.run(host.function, chunk); });
  };
  return internal::Catching([&] { Iterate(session, terms, {&body, run}); });
}

void RefuseCell(internal::LoopRun& loop, std::size_t column, const Error& error) noexcept {
  loop.Refuse(column, error);
}

void StoreCell(internal::LoopRun& loop, std::size_t column, std::size_t row,
               const void* cell) noexcept {
  loop.Store(column, row, cell);
}

[[gnu::flatten]] const void* BorrowCell(internal::LoopRun& loop, std::size_t column,
                                        std::size_t row) noexcept {
  return loop.Borrow(column, row);
}

void EndLoan(internal::LoopRun& loop, std::size_t column, std::size_t row,
             bool is_returned) noexcept {
  loop.EndLoan(column, row, is_returned);
}

void SettleLoans(internal::LoopRun& loop) noexcept { loop.SettleLoans(); }

}  // namespace detail
}  // namespace entable
