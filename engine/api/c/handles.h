// What the handles of the C API stand for.
//
// A handle is a serial number in the shape of a pointer, and no number is given twice, so a stale
// one is always recognised. Using one costs a lock and a hash lookup. A call shares the ownership
// of its object, so another thread may free the handle meanwhile.
#ifndef ENTABLE_ENGINE_API_C_HANDLES_H_
#define ENTABLE_ENGINE_API_C_HANDLES_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "common/failure.h"
#include "common/strings.h"
#include "engine/api/world_access.h"
#include "entable/entable_c.h"
#include "entable/world.h"

namespace entable::internal {

struct CWorld {
  using Handle = entable_world;
  static constexpr std::string_view kName = "world";

  explicit CWorld(World made) : world(std::move(made)) {}

  World world;
  std::atomic<bool> busy = false;
};

struct CStatement {
  using Handle = entable_statement;
  static constexpr std::string_view kName = "statement";

  const entable_world* world;
  std::string sql;
  Statement statement;
};

struct CResult {
  using Handle = entable_result;
  static constexpr std::string_view kName = "result";

  QueryResult result;
  std::string bytes;  // of a saved world
};

struct CSubscription {
  using Handle = entable_subscription;
  static constexpr std::string_view kName = "subscription";

  const entable_world* world;
  Subscription subscription;
};

inline std::atomic<std::uintptr_t> last_c_handle = 0;

template <typename Object>
class Handles {
 public:
  using Handle = typename Object::Handle;

  static Handle* Add(std::shared_ptr<Object> object) {
    auto* handle = reinterpret_cast<Handle*>(++last_c_handle * alignof(std::max_align_t));
    const std::lock_guard lock(table().mutex);
    table().objects.emplace(handle, std::move(object));
    return handle;
  }

  static std::shared_ptr<Object> Get(const Handle* handle) {
    const std::lock_guard lock(table().mutex);
    const auto found = table().objects.find(handle);
    if (found != table().objects.end()) return found->second;
    Fail(ErrorCode::misuse, Concat("the ", Object::kName,
                                   handle == nullptr ? " is NULL" : " has been closed or freed"));
  }

  // Returns the object, so that it is destroyed outside the lock.
  static std::shared_ptr<Object> Remove(const Handle* handle) noexcept {
    const std::lock_guard lock(table().mutex);
    const auto node = table().objects.extract(handle);
    return node ? std::move(node.mapped()) : nullptr;
  }

 private:
  struct Table {
    std::mutex mutex;
    std::unordered_map<const Handle*, std::shared_ptr<Object>> objects;
  };

  // Never destroyed, since a host may free handles while it exits.
  static Table& table() noexcept {
    alignas(Table) static std::byte storage[sizeof(Table)];
    static auto* const table = new (storage) Table();
    return *table;
  }
};

// While it lives, the call that has the world lets this thread's callback use it.
class LentWorld {
 public:
  explicit LentWorld(const Session* session)
      : session_(session), outer_(std::exchange(innermost_, this)) {}
  LentWorld(const LentWorld&) = delete;
  LentWorld& operator=(const LentWorld&) = delete;
  ~LentWorld() { innermost_ = outer_; }

  static bool Includes(World& world) {
    for (const LentWorld* lent = innermost_; lent != nullptr; lent = lent->outer_) {
      if (lent->session_ == &WorldAccess::SessionOf(world)) return true;
    }
    return false;
  }

 private:
  static inline thread_local constinit const LentWorld* innermost_ = nullptr;
  const Session* session_;
  const LentWorld* outer_;
};

// Has a world to itself while it lives. Fails if another call does.
class WorldTurn {
 public:
  explicit WorldTurn(const entable_world* handle)
      : held_(Handles<CWorld>::Get(handle)), is_lent_(LentWorld::Includes(held_->world)) {
    if (!is_lent_ && held_->busy.exchange(true, std::memory_order_acquire)) {
      Fail(ErrorCode::misuse, "the world is in use by another call");
    }
  }
  WorldTurn(const WorldTurn&) = delete;
  WorldTurn& operator=(const WorldTurn&) = delete;
  ~WorldTurn() {
    if (!is_lent_) held_->busy.store(false, std::memory_order_release);
  }

  World& world() const { return held_->world; }

 private:
  std::shared_ptr<CWorld> held_;
  bool is_lent_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_C_HANDLES_H_
