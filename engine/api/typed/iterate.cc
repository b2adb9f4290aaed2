// Runs each and each_page, and keeps the world still while they do.
#include <algorithm>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/object.h"
#include "common/strings.h"
#include "engine/api/typed/chunks.h"
#include "engine/api/typed/entry.h"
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

// Returns what the callback threw, if it did.
std::exception_ptr VisitChunks(Chunks& chunks, detail::LoopBody body) {
  while (const detail::Chunk* chunk = chunks.Next()) {
    try {
      body.run(body.function, *chunk);
    } catch (...) {
      return std::current_exception();
    }
  }
  return nullptr;
}

// Likewise. The callback's exception comes before any failure to store what it wrote.
std::exception_ptr RunLoop(Session& session, Chunks& chunks, detail::LoopBody body) {
  QueuedChanges queue(session);
  std::exception_ptr thrown;
  try {
    {
      const IterationScope iterating(session, queue);
      thrown = VisitChunks(chunks, body);
    }
    chunks.Finish();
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

void Iterate(internal::Session* session, std::span<const LoopTerm> terms, LoopBody body) {
  const internal::DeferredRelease objects;
  const std::exception_ptr thrown = EnterOrThrow(session, [&](internal::Session& entered) {
    const auto keep_alive = entered.shared_from_this();  // the callback may do anything
    if (std::ranges::any_of(terms, &LoopTerm::writes)) internal::RequireLoopMayWrite(entered);
    const absl::Cleanup notify = [&] { NotifyOfTypedWrite(entered); };
    const std::unique_ptr<internal::Chunks> chunks = OpenChunks(entered, terms);
    return chunks == nullptr ? nullptr : internal::RunLoop(entered, *chunks, body);
  });
  if (thrown) std::rethrow_exception(thrown);
}

void StoreText(const Chunk& chunk, void* cells, std::size_t row, std::string_view text) {
  internal::Text& cell = static_cast<internal::Text*>(cells)[row];
  try {
    if (cell.view() != text) cell = chunk.texts->Copy(text);
  } catch (...) {
    throw Exception(internal::CurrentError({}));
  }
}

void StoreObject(const Chunk& chunk, void* cells, std::size_t row, const Value& object) {
  static_cast<internal::Text*>(cells)[row] = chunk.texts->Copy(internal::CellOfObject(object));
}

void ThrowUnlistedMember(const ComponentType& type) {
  throw Exception({ErrorCode::invalid_argument,
                   internal::Concat("ENTABLE_COMPONENT does not list that member of ", type.name)});
}

}  // namespace detail
}  // namespace entable
