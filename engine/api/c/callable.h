// A function written in C, for one row or for a batch, as one that SQL can call.
#ifndef ENTABLE_ENGINE_API_C_CALLABLE_H_
#define ENTABLE_ENGINE_API_C_CALLABLE_H_

#include <memory>

#include "entable/detail/host_callable.h"
#include "entable/entable_c.h"

namespace entable::internal {

// `data` owns that of the function.
std::shared_ptr<HostCallable> MakeCallable(const entable_function& function,
                                           std::shared_ptr<void> data);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_C_CALLABLE_H_
