#include "engine/exec/host/host_function.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "common/object.h"
#include "common/strings.h"
#include "engine/exec/host/host_call.h"
#include "entable/function.h"

namespace entable::internal {
namespace {

void CallHostFunction(const KernelCall& call) {
  const auto& function = *static_cast<const HostFunction*>(call.state);
  absl::InlinedVector<HostInput, 4> arguments;
  for (const Vector& argument : call.args) arguments.push_back({argument.data, argument.nulls});
  HostRows rows{arguments.data(),
                call.wanted,
                {function.callable->result, call.out, call.out_nulls, call.arena}};
  const HostCall inside;
  DeferredRelease::DestroyWaiting();
  for (; rows.row < call.count; rows.row = rows.end) {
    rows.end = std::min(call.count, rows.row + function.callable->most_rows_per_call);
    try {
      function.callable->call(rows);
    } catch (...) {
      Failure failure = HostFailure(Concat("function ", function.name));
      failure.row = rows.row;
      throw Failure(std::move(failure));
    }
    CheckInterrupt();
  }
}

}  // namespace

ScalarFunction HostFunction::Describe() const {
  ScalarFunction function{{.name = name,
                           .parameters = callable->parameters,
                           .result = callable->result,
                           .can_fail = true,
                           .strict = !callable->takes_nulls,
                           .makes_nulls = true,
                           .is_volatile = !pure,
                           .is_host = true},
                          CallHostFunction};
  function.state = this;
  return function;
}

}  // namespace entable::internal
