// World and Statement.
#include "entable/world.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "engine/api/guard.h"
#include "engine/api/world_access.h"
#include "engine/features/features.h"
#include "engine/session/arguments.h"
#include "engine/session/session.h"
#include "entable/syntax.h"
#include "storage/write/integrity.h"

namespace entable {
namespace internal {

class PreparedStatement {
 public:
  std::weak_ptr<Session> session;
  std::string sql;
  PlacedCommand placed;
};

namespace {

std::optional<PlacedCommand> ReadInTime(Session& session, ScriptReader& reader) {
  session.StartClock();
  return session.plans().Read(reader);
}

QueryResult RunPlaced(Session& session, const PlacedCommand& placed,
                      std::span<const Value> parameters) {
  session.StartClock();
  // A TICK that fails may have changed the world too.
  const absl::Cleanup notify = [&] { session.subscriptions().Notify(); };
  return ResultAccess::Wrap(placed.Placing([&] {
    CheckInterrupt();
    session.KeepUpWithChanges();
    return placed.command->Run(session, parameters);
  }));
}

template <typename Values>
QueryResult RunAlone(Session& session, const PlacedCommand& placed, const Values& values) {
  return RunPlaced(session, placed, Arrange(placed.command->parameter_names(), values));
}

template <typename Values>
Result<QueryResult> RunText(Session* session, std::string_view sql, const Values& values) {
  return Guard(session, sql, [&] {
    session->BeginCall();
    if (const auto placed = session->plans().Find(sql)) return RunAlone(*session, *placed, values);
    ScriptReader reader(sql);
    std::optional<PlacedCommand> placed = ReadInTime(*session, reader);
    // A syntax error anywhere runs nothing. The trees are not kept, as a script may be very long.
    ScriptReader ahead = reader;
    while (ahead.Next()) {
      CheckInterrupt();
      session->StartClock();
    }
    const auto parameters = Arrange(ahead.parameter_names(), values);
    QueryResult result;
    for (; placed; placed = ReadInTime(*session, reader))
      result = RunPlaced(*session, *placed, parameters);
    return result;
  });
}

// An id that is a parameter is about to be looked up, and the way there can hide the wait.
void FetchEntitiesOf(const State& state, std::span<const Value> values) {
  for (const Value& value : values) {
    if (value.type() == Type::entity) state.directory().Prefetch(value.as<Entity>());
  }
}
void FetchEntitiesOf(const State& /*state*/, const NamedValues& /*values*/) {}

template <typename Values>
[[gnu::flatten]] Result<QueryResult> RunPrepared(const PreparedStatement* prepared,
                                                 const Values& values) {
  if (prepared == nullptr) return Error{ErrorCode::misuse, "the statement has been moved from"};
  std::shared_ptr<Session> held = prepared->session.lock();
  Session* const session = held.get();
  return Guard(std::move(held), prepared->sql, [&] {
    FetchEntitiesOf(session->state(), values);
    session->BeginCall();
    return RunAlone(*session, prepared->placed, values);
  });
}

PlacedCommand ReadLoneStatement(Session& session, std::string_view sql) {
  ScriptReader reader(sql);
  std::optional<PlacedCommand> placed = ReadInTime(session, reader);
  if (!placed) Fail(ErrorCode::invalid_statement, "there is no statement to prepare");
  if (const std::optional<ParsedStatement> second = reader.Next()) {
    Fail(ErrorCode::invalid_statement, "only one statement can be prepared at a time",
         (*second)->span, "prepare each on its own, or run them together with query");
  }
  return std::move(*placed);
}

}  // namespace

World WorldAccess::Make(const Options& options, const Tuning& tuning) {
  World world;
  world.session_ = std::make_shared<Session>(options, tuning, FeatureStatements());
  return world;
}

Session& WorldAccess::SessionOf(World& world) { return *world.session_; }

}  // namespace internal

World::World(const Options& options)
    : session_(std::make_shared<internal::Session>(options, internal::Tuning(),
                                                   internal::FeatureStatements())) {}
World::World(World&& other) noexcept = default;

World& World::operator=(World&& other) noexcept {
  const internal::DeferredRelease objects;
  session_ = std::move(other.session_);
  return *this;
}

// The destructors of its objects may still use it, and find it gone.
World::~World() {
  const internal::DeferredRelease objects;
  session_ = nullptr;
}

Result<QueryResult> World::query(std::string_view sql, std::span<const Value> values) {
  return internal::RunText(session_.get(), sql, values);
}

Result<QueryResult> World::query(std::string_view sql, const NamedValues& values) {
  return internal::RunText(session_.get(), sql, values);
}

Result<Statement> World::prepare(std::string_view sql) {
  return internal::Guard(session_.get(), sql, [&] {
    session_->BeginCall();
    internal::PlacedCommand placed = internal::ReadLoneStatement(*session_, sql);
    placed.Placing([&] { placed.command->Validate(*session_); });
    return Statement(std::make_shared<internal::PreparedStatement>(
        internal::PreparedStatement{session_, std::string(sql), std::move(placed)}));
  });
}

Result<void> World::run_script(std::string_view sql,
                               const std::function<void(const QueryResult&)>& on_result) {
  const std::shared_ptr<internal::Session> session = session_;  // on_result may do anything
  std::optional<internal::ScriptReader> reader;
  const auto run_next = [&]() -> std::optional<QueryResult> {
    if (!reader) {
      session->BeginCall();
      reader.emplace(sql);
    }
    const std::optional<internal::PlacedCommand> placed = internal::ReadInTime(*session, *reader);
    if (!placed) return std::nullopt;
    placed->Placing(
        [&] { internal::Arrange(reader->parameter_names(), std::span<const Value>()); });
    return internal::RunPlaced(*session, *placed, {});
  };
  while (true) {
    const auto result = internal::Guard(session.get(), sql, run_next);
    if (!result) return result.error();
    if (!result->has_value()) return {};
    if (on_result) on_result(**result);
  }
}

World World::fork() const {
  if (session_ == nullptr) return World(nullptr);
  if (internal::HostCall::IsFrom(session_->interrupt())) {
    throw Exception(
        {ErrorCode::misuse, "a function or an attached table cannot copy the world that calls it"});
  }
  return World(session_->Fork());
}

World World::snapshot() const {
  World copy = fork();
  if (copy.session_ != nullptr) copy.session_->Freeze();
  return copy;
}

Result<World> World::try_fork() const {
  return internal::Catching([&] { return fork(); });
}

Result<World> World::try_snapshot() const {
  return internal::Catching([&] { return snapshot(); });
}

Result<void> World::check() const {
  return internal::Guard(session_.get(), {}, [&] {
    session_->BeginCall();
    internal::CheckIntegrity(session_->state());
  });
}

void World::cancel() noexcept {
  if (session_ != nullptr) session_->interrupt().Cancel();
}

// These hold the prepared statement, since the host's code may destroy this handle while it runs.
Result<QueryResult> Statement::run(std::span<const Value> values) const {
  return internal::RunPrepared(std::shared_ptr(prepared_).get(), values);
}

Result<QueryResult> Statement::run(const NamedValues& values) const {
  return internal::RunPrepared(std::shared_ptr(prepared_).get(), values);
}

std::string_view version() { return ENTABLE_VERSION; }

}  // namespace entable
