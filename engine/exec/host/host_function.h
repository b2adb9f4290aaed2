// The host's callable as a scalar function: one indirect call for every few hundred rows.
#ifndef ENTABLE_ENGINE_EXEC_HOST_HOST_FUNCTION_H_
#define ENTABLE_ENGINE_EXEC_HOST_HOST_FUNCTION_H_

#include <memory>
#include <string>

#include "engine/functions/function.h"

namespace entable::internal {

struct HostCallable;

struct HostFunction {
  // What a registry takes. It points to this, which must outlive its calls.
  ScalarFunction Describe() const;

  std::string name;
  std::string help;
  bool pure = false;
  std::shared_ptr<HostCallable> callable;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_HOST_HOST_FUNCTION_H_
