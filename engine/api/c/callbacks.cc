// The calls of entable_c.h that take callbacks.
#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "engine/api/c/callable.h"
#include "engine/api/c/handles.h"
#include "engine/api/c/status.h"
#include "engine/api/c/values.h"
#include "engine/api/guard.h"
#include "engine/exec/host/host_function.h"

namespace entable::internal {
namespace {

// Releases the data, even if making this fails.
std::shared_ptr<void> OwnData(void* data, void (*release)(void*)) {
  return {data, [release](void* owned) {
            if (release != nullptr) release(owned);
          }};
}

// A handle that is good for the time of a callback.
template <typename Object>
class LentHandle {
 public:
  explicit LentHandle(std::shared_ptr<Object> object)
      : handle_(Handles<Object>::Add(std::move(object))) {}
  LentHandle(const LentHandle&) = delete;
  LentHandle& operator=(const LentHandle&) = delete;
  ~LentHandle() { Handles<Object>::Remove(handle_); }

  typename Object::Handle* get() const { return handle_; }

 private:
  typename Object::Handle* handle_;
};

struct ChangeCallback {
  entable_change_callback call;
  void* data;
  void (*release)(void* data);
};

entable_status GiveSubscription(
    entable_world* world, const ChangeCallback& given, entable_subscription** subscription,
    const char* sql, absl::FunctionRef<Result<Subscription>(World&, const OnChange&)> make) {
  return StatusOf(
      [&] {
        const std::shared_ptr<void> owned = OwnData(given.data, given.release);
        *NotNull(subscription, "subscription") = nullptr;
        const WorldTurn turn(world);
        const auto tell = [owned, callback = NotNull(given.call, "on_change"),
                           session = &WorldAccess::SessionOf(turn.world())](
                              const QueryResult& entered, const QueryResult& left) {
          const LentHandle first(std::make_shared<CResult>(CResult{entered}));
          const LentHandle second(std::make_shared<CResult>(CResult{left}));
          const LentWorld lent(session);
          RequireCallback([&] { return callback(owned.get(), first.get(), second.get()); });
        };
        Subscription made = make(turn.world(), tell).value();
        *subscription = Handles<CSubscription>::Add(
            std::make_shared<CSubscription>(CSubscription{world, std::move(made)}));
      },
      sql);
}

std::string TextOrEmpty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

extern "C" {

entable_status entable_fail(const char* message) {
  return StatusOf([&] {
    const std::string text = TextOrEmpty(message);
    Fail(ErrorCode::host, text.substr(0, FindInvalidUtf8(text)));
  });
}

entable_status entable_create_function(entable_world* world, const entable_function* function) {
  return StatusOf([&] {
    const std::shared_ptr<void> data =
        OwnData(NotNull(function, "function")->data, function->release);
    const WorldTurn turn(world);
    Session& session = WorldAccess::SessionOf(turn.world());
    Guard(&session, {}, [&] {
      session.extensions().AddFunction({NotNull(function->name, "name"),
                                        TextOrEmpty(function->help), function->pure,
                                        MakeCallable(*function, data)});
    }).value();
  });
}

entable_status entable_add_system(entable_world* world, const entable_system* system) {
  return StatusOf([&] {
    const std::shared_ptr<void> data = OwnData(NotNull(system, "system")->data, system->release);
    const auto run = [data, callback = NotNull(system->run, "run")](World& running) {
      Session& session = WorldAccess::SessionOf(running);
      const auto second = std::make_shared<CWorld>(WorldAccess::Over(session.shared_from_this()));
      second->busy = true;  // to any other thread
      const LentHandle handle(second);
      const LentWorld lent(&session);
      RequireCallback([&] { return callback(data.get(), handle.get()); });
    };
    const SystemOptions options = {TextOrEmpty(system->before), TextOrEmpty(system->after),
                                   system->every == 0 ? 1 : system->every};
    WorldTurn(world).world().add_system(NotNull(system->name, "name"), run, options).value();
  });
}

entable_status entable_subscribe(entable_world* world, const char* sql, const entable_value* values,
                                 size_t count, entable_change_callback on_change, void* data,
                                 void (*release)(void* data), entable_subscription** subscription) {
  return GiveSubscription(
      world, {on_change, data, release}, subscription, sql, [&](World& open, const OnChange& tell) {
        return open.subscribe(NotNull(sql, "sql"), tell, ValuesFromC(values, count));
      });
}

entable_status entable_observe(entable_world* world, const char* component,
                               entable_change_callback on_change, void* data,
                               void (*release)(void* data), entable_subscription** subscription) {
  return GiveSubscription(world, {on_change, data, release}, subscription, nullptr,
                          [&](World& open, const OnChange& tell) {
                            return open.observe(NotNull(component, "component"), tell);
                          });
}

entable_status entable_subscription_is_incremental(const entable_subscription* subscription,
                                                   bool* answer) {
  return StatusOf([&] {
    const std::shared_ptr<CSubscription> held = Handles<CSubscription>::Get(subscription);
    const WorldTurn turn(held->world);
    *NotNull(answer, "answer") = held->subscription.is_incremental();
  });
}

entable_status entable_subscription_status(const entable_subscription* subscription) {
  return StatusOf([&] {
    const std::shared_ptr<CSubscription> held = Handles<CSubscription>::Get(subscription);
    const WorldTurn turn(held->world);
    held->subscription.status().value();
  });
}

void entable_subscription_free(entable_subscription* subscription) {
  Handles<CSubscription>::Remove(subscription);
}

entable_status entable_on_progress(entable_world* world, entable_progress_callback on_progress,
                                   void* data, void (*release)(void* data)) {
  return StatusOf([&] {
    using Clock = std::chrono::steady_clock;
    const auto tell = [owned = OwnData(data, release), on_progress,
                       due = Clock::time_point()](const Progress& progress) mutable {
      if (Clock::now() < due) return;
      const entable_text activity = {progress.activity.data(), progress.activity.size()};
      RequireCallback(
          [&] { return on_progress(owned.get(), activity, progress.done, progress.total); });
      due = Clock::now() + std::chrono::milliseconds(100);
    };
    const WorldTurn turn(world);
    Session& session = WorldAccess::SessionOf(turn.world());
    session.RequireNoCallback();
    session.OnProgress(on_progress != nullptr ? tell : std::function<void(const Progress&)>());
  });
}

}  // extern "C"

}  // namespace entable::internal
