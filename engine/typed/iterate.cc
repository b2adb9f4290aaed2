// Runs each and each_page, and keeps the world still while they do.
#include <algorithm>
#include <exception>
#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/object.h"
#include "common/strings.h"
#include "engine/typed/chunks.h"
#include "engine/typed/entry.h"
#include "engine/typed/mapping.h"
#include "engine/typed/queued_changes.h"

namespace entable {
namespace internal {
namespace {

// While this exists SQL may only read, and typed changes go to the outermost loop's queue. Results
// are not cached, because a lent page changes without taking a new version.
class Stillness {
 public:
  Stillness(Session& session, QueuedChanges& queue)
      : session_(session),
        callback_(std::exchange(session.callback, Session::Callback::kLoop)),
        read_only_because_(session.read_only_because),
        queue_(session.queued_changes),
        result_cache_(std::exchange(session.settings.result_cache, false)) {
    if (!read_only_because_.empty()) return;
    session.read_only_because = "each is iterating over it";
    session.queued_changes = &queue;
  }
  Stillness(const Stillness&) = delete;
  Stillness& operator=(const Stillness&) = delete;
  ~Stillness() {
    session_.callback = callback_;
    session_.read_only_because = read_only_because_;
    session_.queued_changes = queue_;
    session_.settings.result_cache = result_cache_;
  }

 private:
  Session& session_;
  Session::Callback callback_;
  std::string_view read_only_because_;
  QueuedChanges* queue_;
  bool result_cache_;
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
      const Stillness stillness(session, queue);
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

void RequireLoopMayWrite(const Session& session) {
  if (session.queued_changes != nullptr) {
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
