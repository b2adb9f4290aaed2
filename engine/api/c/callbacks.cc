// The calls of entable_c.h that take callbacks.
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "engine/api/c/handles.h"
#include "engine/api/c/status.h"
#include "engine/api/c/values.h"
#include "engine/api/guard.h"
#include "engine/exec/host/host_function.h"
#include "entable/detail/host_callable.h"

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

Type FunctionType(entable_type type) {
  if (type <= ENTABLE_NULL || type > ENTABLE_BLOB || type == ENTABLE_OBJECT)
    Fail(ErrorCode::invalid_argument,
         Concat("a function in C cannot take or give the type ", type));
  return static_cast<Type>(type);
}

class CallableInC final : public HostCallable {
 public:
  CallableInC(const entable_function& function, std::shared_ptr<void> data)
      : call_(NotNull(function.call, "call")), data_(std::move(data)) {
    if (function.parameter_count > kMaxColumns)
      Fail(ErrorCode::limit, Concat("a function has at most ", kMaxColumns, " parameters"));
    for (std::size_t i = 0; i < function.parameter_count; ++i)
      parameters.push_back(FunctionType(NotNull(function.parameters, "parameters")[i]));
    result = FunctionType(function.result);
    takes_nulls = function.takes_nulls;
  }

  void call(HostRows& rows) override {
    absl::InlinedVector<entable_value, 4> arguments(parameters.size());
    for (; rows.row < rows.end; ++rows.row) {
      bool is_wanted = rows.wanted == nullptr || rows.wanted[rows.row] != 0;
      for (std::size_t i = 0; is_wanted && i < arguments.size(); ++i) {
        const HostInput& input = rows.arguments[i];
        arguments[i] = CellToC({input.cells, input.nulls, parameters[i]}, rows.row);
        is_wanted = takes_nulls || arguments[i].type != ENTABLE_NULL;
      }
      entable_value value = {};
      if (is_wanted) RequireCallback([&] { return call_(data_.get(), arguments.data(), &value); });
      Store(value, rows.result, rows.row);
    }
  }

 private:
  static void Store(const entable_value& value, const HostOutput& out, std::size_t row) {
    if (value.type == ENTABLE_NULL) return out.set_null(row);
    if (value.type != static_cast<entable_type>(out.type)) {
      Fail(ErrorCode::type_mismatch, Concat("its result has the type number ", value.type,
                                            ", and must be ", to_string(out.type)));
    }
    if (HasTextCells(out.type)) return out.set_text(row, BytesFromC(value.as.text, "its result"));
    const std::size_t bytes = CellBytes(out.type);
    std::memcpy(static_cast<std::byte*>(out.cells) + row * bytes, &value.as, bytes);
  }

  entable_function_callback call_;
  std::shared_ptr<void> data_;
};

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
                                        std::make_shared<CallableInC>(*function, data)});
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
  return StatusOf(
      [&] {
        const std::shared_ptr<void> owned = OwnData(data, release);
        *NotNull(subscription, "subscription") = nullptr;
        const WorldTurn turn(world);
        const auto tell = [owned, callback = NotNull(on_change, "on_change"),
                           session = &WorldAccess::SessionOf(turn.world())](
                              const QueryResult& entered, const QueryResult& left) {
          const LentHandle first(std::make_shared<CResult>(CResult{entered}));
          const LentHandle second(std::make_shared<CResult>(CResult{left}));
          const LentWorld lent(session);
          RequireCallback([&] { return callback(owned.get(), first.get(), second.get()); });
        };
        Subscription made =
            turn.world().subscribe(NotNull(sql, "sql"), tell, ValuesFromC(values, count)).value();
        *subscription = Handles<CSubscription>::Add(
            std::make_shared<CSubscription>(CSubscription{world, std::move(made)}));
      },
      sql);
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

}  // extern "C"

}  // namespace entable::internal
